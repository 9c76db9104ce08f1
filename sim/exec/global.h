/* Accesses to global memory, which go by way of the SM's journal. Only access.c includes this. */
#pragma once

#include "sim/exec/gather.h"
#include "sim/exec/hints.h"
#include "sim/exec/locate.h"
#include "sim/exec/toggles.h"

/* A touch for each line. A write's words are those that it changes. */
ALWAYS_INLINE struct touch *add_touches(struct core *core, const struct access *access,
                                        enum touch_kind kind, bool answered)
{
    uint32_t line = access->line;
    LIST_RESERVE(core->demand.touches, WARP_LANES);
    struct touch *first = core->demand.touches.items + core->demand.touches.count, *touch = first;
    core->demand.touches.count += access->shape->group_count;
    EACH_LINE(group, access->shape)
    *touch++ = (struct touch){line + group->offset / LINE_BYTES, group->words, group->sectors, kind,
                              answered};
    return first;
}

static struct deferred *defer_access(struct core *core, const struct step *step, enum use use,
                                     const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    struct deferred *deferred =
        core_defer(core, step, access->shape->lanes, use == USE_LOAD || transfer->keeps_result);
    deferred->operation.space = access->space;
    deferred->unit = transfer->unit;
    deferred->sign_extends = transfer->sign_extends;
    deferred->result_count = transfer->units;
    memcpy(deferred->results, transfer->data, sizeof transfer->data);
    VECTOR_LANES (lane)
        deferred->offsets.lane[lane] = (uint32_t)access->shape->offsets[lane] % LINE_BYTES;
    if (use == USE_ATOMIC)
        copy_operands(core, step, deferred->words);
    EACH_LINE(group, access->shape)
    {
        char *line = access->memory + group->offset;
        journal_open(&core->journal, line, epoch_cycle(core), deferred)->lanes = group->lanes;
    }
    return deferred;
}

static __attribute__((noinline)) void defer_global(struct core *core, const struct step *step,
                                                   enum use use, const struct access *access)
{
    const struct deferred *deferred = defer_access(core, step, use, access);
    if (!core->grid->timed)
        return;
    struct touch *touch = add_touches(
        core, access, use == USE_LOAD ? TOUCH_READ_UNCACHED : TOUCH_ATOMIC, deferred->awaited);
    bool on_floats = type_table[step->op.operation.type].kind == KIND_FLOAT;
    if (use == USE_ATOMIC)
        EACH_LINE(group, access->shape)
    count_passes(access->shape, group->lanes, on_floats, touch++);
}

/* Reads again the lanes on a line to which this SM has stored during the epoch. */
static void reload(const struct core *core, const struct transfer *transfer,
                   const struct access *access, const struct line_group *group,
                   const struct journal_entry *entry)
{
    EACH_BIT (lane, group->lanes) {
        char bytes[MAX_UNITS * sizeof(uint32_t)];
        int32_t offset = access->shape->offsets[lane];
        memcpy(bytes, access->memory + offset, transfer->width);
        journal_overlay(entry, offset - group->offset, transfer->width, bytes);
        for (unsigned i = 0; i < transfer->units; i++)
            lanes_at(core, transfer->data[i])[lane] =
                unit_read(bytes + i * transfer->unit, transfer->unit, transfer->sign_extends);
    }
}

/* For a load near this SM's stores or atomics of the epoch. False if it must wait for one. */
static __attribute__((noinline)) bool load_past_journal(struct core *core, const struct step *step,
                                                        const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    const struct shape *shape = access->shape;
    const struct journal_entry *entries[WARP_LANES];
    uint32_t stored = 0;
    for (unsigned g = 0; g < shape->group_count; g++) {
        entries[g] = journal_find(&core->journal, access->memory + shape->groups[g].offset);
        if (entries[g] && entries[g]->behind_atomic) {
            defer_global(core, step, USE_LOAD, access);
            return false;
        }
        stored |= (uint32_t)(entries[g] != NULL) << g;
    }
    gather(core, transfer, transfer->data, transfer->units, access->memory, shape);
    EACH_BIT (g, stored)
        reload(core, transfer, access, &shape->groups[g], entries[g]);
    return true;
}

ALWAYS_INLINE void load_global(struct core *core, const struct step *step,
                               const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    const struct shape *shape = access->shape;
    const char *memory = access->memory;
    core->counters.global_load_sectors += shape->sectors;
    if (!journal_may_hold(&core->journal, memory + shape->lowest - LINE_BYTES,
                          memory + shape->highest))
        gather(core, transfer, transfer->data, transfer->units, memory, shape);
    else if (!load_past_journal(core, step, access))
        return;
    if (!core->grid->timed) {
        /* The warps after the next probably go on where this one ends. */
        prefetch(memory + shape->groups[shape->group_count - 1].offset + 2 * LINE_BYTES,
                 LINE_BYTES);
        return;
    }
    enum touch_kind kind = !(step->op.operation.flags & (FLAG_VOLATILE | FLAG_CG)) ? TOUCH_READ
                           : transfer->passes_on                                   ? TOUCH_COPY
                                                 : TOUCH_READ_UNCACHED;
    add_touches(core, access, kind, true);
}

ALWAYS_INLINE void journal_store(struct core *core, const struct transfer *transfer,
                                 const struct access *access)
{
    const struct shape *shape = access->shape;
    const unsigned word = sizeof(uint32_t), width = transfer->width;
    struct stored stored;
    collect(core, transfer->data, transfer->unit, transfer->units, &stored);
    EACH_LINE(group, shape)
    {
        struct journal_entry *entry =
            journal_open(&core->journal, access->memory + group->offset, epoch_cycle(core), NULL);
        bool fills = shape->layout == LAYOUT_DENSE && bit_count(group->lanes) * width == LINE_BYTES;
        if (fills)
            memcpy(entry->data, stored.bytes + (group->offset - shape->start), LINE_BYTES);
        else
            scatter(entry->data - group->offset, shape, group->lanes, &stored);
        if (fills || width >= word) {
            for (unsigned byte = 0; byte < word; byte++)
                entry->written[byte] |= group->words;
            continue;
        }
        EACH_BIT (lane, group->lanes) {
            uint32_t offset = shape->offsets[lane], own = 1u << word_in_line(shape->offsets[lane]);
            entry->written[offset % word] |= own;
            entry->written[(offset + width - 1) % word] |= own;
        }
    }
}

ALWAYS_INLINE void store_global(struct core *core, const struct step *step,
                                const struct access *access)
{
    journal_store(core, &step->transfer, access);
    core->counters.global_store_sectors += access->shape->sectors;
    if (core->grid->timed)
        add_touches(core, access, TOUCH_WRITE, false);
}

/* The last `count` touches are the access's. */
static __attribute__((noinline)) void add_hints(struct core *core, const struct step *step,
                                                const struct access *access, uint32_t policy,
                                                unsigned count)
{
    struct touch *end = core->demand.touches.items + core->demand.touches.count;
    for (struct touch *touch = end - count; touch < end; touch++) {
        uint64_t address =
            access->address + (int64_t)(int32_t)(touch->line - access->line) * LINE_BYTES;
        touch->hint = step->op.operation.hint;
        touch->hint.eviction =
            eviction_of(core, touch->hint.eviction, policy, address, touch->line);
    }
}

ALWAYS_INLINE void access_global(struct core *core, const struct step *step, enum use use,
                                 const struct access *access)
{
    const struct shape *shape = access->shape;
    if (use != USE_ATOMIC)
        core->counters
            .of[use == USE_LOAD ? COUNTER_global_load_requests : COUNTER_global_store_requests]++;
    if (use == USE_LOAD)
        load_global(core, step, access);
    else if (use == USE_STORE)
        store_global(core, step, access);
    else
        defer_global(core, step, USE_ATOMIC, access);
    if (!core->grid->timed)
        return;
    unsigned first = lowest_bit(access->shape->lanes), width = step->transfer.width;
    if (use != USE_ATOMIC) {
        core->demand.wavefronts += shape->needs.banks ? shape->wavefronts : 0;
        core->demand.global_bytes += bit_count(access->shape->lanes) * width;
        core->demand.first_element = shape->offsets[first] >> lowest_bit(width);
    }
    if (unlikely(++core->accesses_unsampled == ACCESSES_IN_A_SAMPLE)) {
        core->accesses_unsampled = 0;
        if (use != USE_ATOMIC)
            sample_data(core, &step->transfer, access->shape->lanes);
    }
    struct cache_hint hint = step->op.operation.hint;
    uint32_t policy = lanes_at(core, step->transfer.policy)[first];
    if (unlikely(policy | hint.eviction | hint.fetch | core->grid->launch->window.bytes))
        add_hints(core, step, access, policy, shape->group_count);
}
