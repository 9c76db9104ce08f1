/* Loads, stores and atomics in every space. Compiled for each vector width. */
#include "sim/exec/coalesce.h"
#include "sim/exec/handlers.h"

enum action { LOAD, STORE, MODIFY };

/* Timing sees local memory in the upper half of the line numbers. */
#define FIRST_LOCAL_LINE (UINT32_C(1) << 31)

struct addresses {
    row low, high;
};

ALWAYS_INLINE void find_addresses(const struct core *core, const struct transfer *transfer,
                                  bool wide, struct addresses *restrict out)
{
    const uint32_t *base = lanes_at(core, transfer->base.at),
                   *index = lanes_at(core, transfer->index.at);
    uint32_t offset = (uint32_t)transfer->offset, offset_high = (uint64_t)transfer->offset >> 32;
    uint32_t scale = transfer->scale;
    if (!wide) {
        VECTOR_LANES (lane)
            out->low.lane[lane] = base[lane] + index[lane] * scale + offset;
    } else if (!scale && transfer->base.words == 2) {
        VECTOR_LANES (lane) {
            uint32_t low = base[lane] + offset;
            out->low.lane[lane] = low;
            out->high.lane[lane] = base[WARP_LANES + lane] + offset_high + (low < offset);
        }
    } else {
        EACH_LANE (lane) {
            uint64_t address = lane_value(core, transfer->base, lane) +
                               lane_value(core, transfer->index, lane) * scale + transfer->offset;
            out->low.lane[lane] = (uint32_t)address;
            out->high.lane[lane] = (uint32_t)(address >> 32);
        }
    }
}

/* Takes the lanes that lie in the same region as the first one. False after a fault. */
ALWAYS_INLINE bool locate(struct core *core, const struct step *step, enum action action,
                          enum space space, const struct addresses *addresses, uint32_t lanes,
                          struct access *access)
{
    bool wide = space == SPACE_GENERIC || space == SPACE_GLOBAL;
    unsigned first = lowest_bit(lanes), width = access->width;
    uint64_t address =
        addresses->low.lane[first] | (wide ? (uint64_t)addresses->high.lane[first] << 32 : 0);
    struct region region = access->region = region_at(core, space, address);

    /* ptxas widens shared loads past the end of an array, so only their first element counts. */
    bool widened = action == LOAD && region.space == SPACE_SHARED &&
                   core->grid->program->kernel->isa == ISA_SASS;
    uint32_t checked = widened ? min_u64(width, step->transfer.unit) : width;
    /* It also makes a 16-bit atomic of a load and a swap of the whole word, half of which may be
     * past the end. */
    if (unlikely(region.end % sizeof(uint32_t)) && width == sizeof(uint32_t) && action != STORE &&
        core->grid->program->kernel->isa == ISA_SASS)
        checked = sizeof(uint16_t);
    bool allowed = region.end - region.first >= checked &&
                   (region.space != SPACE_CONST || action == LOAD) &&
                   (region.space != SPACE_LOCAL || action != MODIFY);
    uint32_t start = (uint32_t)(region.origin + region.first),
             start_high = (region.origin + region.first) >> 32;
    uint32_t last = region.end - region.first - checked;
    const uint32_t *low = addresses->low.lane, *high = addresses->high.lane;
    lanes &= LANES_WHERE(lane, (low[lane] - start <= last) & ((low[lane] & (width - 1)) == 0) &
                                   (!wide || high[lane] - (low[lane] < start) == start_high));
    if (unlikely(!allowed || !(lanes >> first & 1))) {
        region_fault(core, step, first, address, width);
        return false;
    }
    uint32_t origin = (uint32_t)region.origin, first_low = low[first];
    VECTOR_LANES (lane)
        access->offsets.lane[lane] =
            (first_low ^ ((low[lane] ^ first_low) & lane_selected(lanes, lane))) - origin;
    access->lanes = lanes;
    return true;
}

/* Every lane has an offset that is in bounds, so all can be read, and the active ones kept. */
ALWAYS_INLINE void gather_words(uint32_t *const *to, unsigned units, const char *memory,
                                const row *offsets, uint32_t lanes)
{
    uint32_t words[WARP_LANES * 4];
    if (units == 1) {
        VECTOR_LANES (lane)
            words[lane] = *(const uint32_t *)(memory + offsets->lane[lane]);
    } else {
        EACH_LANE (lane)
            memcpy(&words[lane * units], memory + offsets->lane[lane], units * sizeof *words);
    }
    row rows[4];
    VECTOR_LANES (lane)
        for (unsigned i = 0; i < units; i++)
            rows[i].lane[lane] = words[lane * units + i];
    for (unsigned i = 0; i < units; i++) {
        uint32_t *own = to[i];
        if (lanes == UINT32_MAX) {
            memcpy(own, &rows[i], sizeof(row));
            continue;
        }
        VECTOR_LANES (lane)
            own[lane] ^= (own[lane] ^ rows[i].lane[lane]) & lane_selected(lanes, lane);
    }
}

/* Reads `units` values for each lane into the rows that `data` names. */
ALWAYS_INLINE void gather(const struct core *core, const struct transfer *transfer,
                          const place *data, unsigned units, const char *memory, const row *offsets,
                          uint32_t lanes)
{
    unsigned unit = transfer->unit;
    uint32_t *to[MAX_UNITS];
    for (unsigned i = 0; i < units; i++)
        to[i] = lanes_at(core, data[i]);
    /* For a few lanes, a loop over just those is quicker. */
    bool words = unit == sizeof(uint32_t) && bit_count(lanes) > 8;
    if (is_strided(offsets, lanes, 0)) {
        for (unsigned i = 0; i < units; i++) {
            const char *from = memory + offsets->lane[lowest_bit(lanes)] + i * unit;
            uint32_t value = unit == 4 ? unit_read(from, 4, false)
                                       : unit_read(from, unit, transfer->sign_extends);
            uint32_t *own = to[i];
            VECTOR_LANES (lane)
                own[lane] ^= (own[lane] ^ value) & lane_selected(lanes, lane);
        }
    } else if (words && units == 1 && lanes == UINT32_MAX &&
               is_strided(offsets, lanes, sizeof(uint32_t))) {
        memcpy(to[0], memory + offsets->lane[0], sizeof(row));
    } else if (words && units == 1) {
        gather_words(to, 1, memory, offsets, lanes);
    } else if (words && units == 2) {
        gather_words(to, 2, memory, offsets, lanes);
    } else if (words && units == 4) {
        gather_words(to, 4, memory, offsets, lanes);
    } else {
        for (unsigned i = 0; i < units; i++, memory += unit) {
            EACH_BIT (lane, lanes) {
                const char *from = memory + offsets->lane[lane];
                to[i][lane] = unit == 4   ? unit_read(from, 4, false)
                              : unit == 2 ? unit_read(from, 2, transfer->sign_extends)
                                          : unit_read(from, 1, transfer->sign_extends);
            }
        }
    }
}

ALWAYS_INLINE void scatter(const struct core *core, const struct transfer *transfer,
                           const place *data, unsigned units, char *memory, const row *offsets,
                           uint32_t lanes)
{
    unsigned unit = transfer->unit;
    if (lanes == UINT32_MAX && unit == sizeof(uint32_t) && units == 1 &&
        is_strided(offsets, lanes, unit)) {
        memcpy(memory + offsets->lane[0], lanes_at(core, data[0]), sizeof(row));
        return;
    }
    for (unsigned i = 0; i < units; i++, memory += unit) {
        const uint32_t *from = lanes_at(core, data[i]);
        EACH_BIT (lane, lanes) {
            char *to = memory + offsets->lane[lane];
            if (unit == 4)
                memcpy(to, &from[lane], 4);
            else if (unit == 2)
                memcpy(to, &from[lane], 2);
            else
                *to = (char)from[lane];
        }
    }
}

static void copy_operands(const struct core *core, const struct step *step, row words[4])
{
    for (unsigned operand = 0; operand < step->op.sources; operand++)
        memcpy(&words[2 * operand], lanes_at(core, step->op.src[operand]),
               step->transfer.units * sizeof(row));
}

static void shared_atomic(struct core *core, const struct step *step, const struct access *access)
{
    row words[4] = {0};
    copy_operands(core, step, words);
    struct operation operation = step->op.operation;
    operation.space = SPACE_SHARED;
    EACH_BIT (lane, access->lanes) {
        atomic_apply(operation, access->region.memory + access->offsets.lane[lane], words, lane);
        for (unsigned i = 0; step->transfer.keeps_result && i < step->transfer.units; i++)
            lanes_at(core, step->transfer.data[i])[lane] = words[i].lane[lane];
    }
    if (core->grid->timed)
        core->demand.shared_atomics += busiest_bank(access, core->grid->settings->shared_banks, 0,
                                                    WARP_LANES, !step->transfer.counts_lanes);
}

ALWAYS_INLINE void access_shared(struct core *core, const struct step *step, enum action action,
                                 const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    if (action == MODIFY) {
        shared_atomic(core, step, access);
        return;
    }
    if (action == LOAD)
        gather(core, transfer, transfer->data, transfer->units, access->region.memory,
               &access->offsets, access->lanes);
    else
        scatter(core, transfer, transfer->data, transfer->units, access->region.memory,
                &access->offsets, access->lanes);
    if (core->grid->timed)
        core->demand.shared_wavefronts +=
            bank_wavefronts(core, access, core->grid->settings->shared_banks, action == LOAD);
}

ALWAYS_INLINE void add_touch(struct core *core, uint32_t first_line, const struct line_group *group,
                             enum touch_kind kind, uint32_t words, bool answered)
{
    if (core->grid->timed)
        *LIST_ADD(core->demand.touches) = (struct touch){first_line + group->offset / LINE_BYTES,
                                                         words, group->sectors, kind, answered};
}

static void access_local(struct core *core, const struct step *step, enum action action,
                         const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    const struct grid *grid = core->grid;
    uint32_t warp = core->index * grid->settings->sm_warps + core->warp->slot;
    uint32_t first_line =
        FIRST_LOCAL_LINE | warp * (grid->local_bytes / (uint32_t)sizeof(uint32_t));
    for (unsigned i = 0; i < transfer->units; i++) {
        row offsets;
        VECTOR_LANES (lane)
            offsets.lane[lane] = local_byte(access->offsets.lane[lane] + i * transfer->unit, lane);
        if (action == LOAD)
            gather(core, transfer, &transfer->data[i], 1, access->region.memory, &offsets,
                   access->lanes);
        else
            scatter(core, transfer, &transfer->data[i], 1, access->region.memory, &offsets,
                    access->lanes);
        struct line_group groups[WARP_LANES];
        unsigned count = grid->timed ? group_by_line(&offsets, access->lanes, groups) : 0;
        core->demand.wavefronts++;
        for (unsigned g = 0; g < count; g++)
            add_touch(core, first_line, &groups[g], action == LOAD ? TOUCH_READ : TOUCH_WRITE,
                      groups[g].lanes, action == LOAD);
    }
}

static void access_constant(struct core *core, const struct step *step, const struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    gather(core, transfer, transfer->data, transfer->units, access->region.memory, &access->offsets,
           access->lanes);
    core->demand.distinct += distinct_offsets(access);
    core->demand.constant_address = access->offsets.lane[0];
}

ALWAYS_INLINE uint32_t epoch_cycle(const struct core *core)
{
    return core->grid->timed ? core->now - core->grid->epoch_start : 0;
}

static void defer_global(struct core *core, const struct step *step, enum action action,
                         const struct access *access, const struct line_group *groups,
                         unsigned count)
{
    const struct transfer *transfer = &step->transfer;
    bool awaited = action == LOAD || transfer->keeps_result;
    struct deferred *deferred = core_defer(core, step, access->lanes, awaited);
    deferred->operation.space = SPACE_GLOBAL;
    deferred->result_count = transfer->units;
    memcpy(deferred->results, transfer->data, sizeof transfer->data);
    VECTOR_LANES (lane)
        deferred->offsets.lane[lane] = access->offsets.lane[lane] % LINE_BYTES;
    if (action == MODIFY)
        copy_operands(core, step, deferred->words);
    for (const struct line_group *group = groups; group < groups + count; group++) {
        char *line = access->region.memory + group->offset;
        journal_open(&core->journal, line, epoch_cycle(core), deferred)->lanes = group->lanes;
        add_touch(core, access->region.first_line, group,
                  action == LOAD ? TOUCH_READ_UNCACHED : TOUCH_ATOMIC, 0, awaited);
        if (action == MODIFY && core->grid->timed)
            count_passes(&deferred->offsets, group->lanes,
                         type_table[step->op.operation.type].kind == KIND_FLOAT,
                         &core->demand.touches.items[core->demand.touches.count - 1]);
    }
}

/* Reads again the lanes on a line to which this SM has stored during the epoch. */
static void reload(const struct core *core, const struct transfer *transfer,
                   const struct access *access, const struct line_group *group,
                   const struct journal_entry *entry)
{
    EACH_BIT (lane, group->lanes) {
        char bytes[MAX_UNITS * sizeof(uint32_t)];
        uint32_t offset = access->offsets.lane[lane];
        memcpy(bytes, access->region.memory + offset, access->width);
        journal_overlay(entry, offset % LINE_BYTES, access->width, bytes);
        for (unsigned i = 0; i < transfer->units; i++)
            lanes_at(core, transfer->data[i])[lane] =
                unit_read(bytes + i * transfer->unit, transfer->unit, transfer->sign_extends);
    }
}

ALWAYS_INLINE void load_global(struct core *core, const struct step *step,
                               const struct access *access, const struct line_group *groups,
                               unsigned count)
{
    const struct transfer *transfer = &step->transfer;
    const struct region *region = &access->region;
    const struct journal_entry *entries[WARP_LANES];
    uint32_t stored = 0;
    bool behind_atomic = false;
    bool may_overlap =
        journal_may_hold(&core->journal, region->memory, region->memory + region->end);
    for (unsigned g = 0; g < count; g++) {
        core->counters.global_load_sectors += bit_count(groups[g].sectors);
        if (may_overlap &&
            (entries[g] = journal_find(&core->journal, region->memory + groups[g].offset))) {
            stored |= 1u << g;
            behind_atomic |= entries[g]->behind_atomic;
        }
    }
    if (behind_atomic) {
        defer_global(core, step, LOAD, access, groups, count);
        return;
    }
    gather(core, transfer, transfer->data, transfer->units, region->memory, &access->offsets,
           access->lanes);
    EACH_BIT (g, stored)
        reload(core, transfer, access, &groups[g], entries[g]);
    enum touch_kind kind =
        step->op.operation.flags & (FLAG_VOLATILE | FLAG_CG) ? TOUCH_READ_UNCACHED : TOUCH_READ;
    for (unsigned g = 0; g < count; g++)
        add_touch(core, region->first_line, &groups[g], kind, 0, true);
}

ALWAYS_INLINE void store_global(struct core *core, const struct step *step,
                                const struct access *access, const struct line_group *groups,
                                unsigned count)
{
    const struct transfer *transfer = &step->transfer;
    row within;
    VECTOR_LANES (lane)
        within.lane[lane] = access->offsets.lane[lane] % LINE_BYTES;
    uint32_t lane_words = low_bits(divide_up(access->width, sizeof(uint32_t)));
    for (const struct line_group *group = groups; group < groups + count; group++) {
        struct journal_entry *entry = journal_open(
            &core->journal, access->region.memory + group->offset, epoch_cycle(core), NULL);
        scatter(core, transfer, transfer->data, transfer->units, entry->data, &within,
                group->lanes);
        uint32_t words = 0;
        EACH_BIT (lane, group->lanes) {
            uint32_t own = lane_words << within.lane[lane] / sizeof(uint32_t);
            words |= own;
            for (unsigned byte = 0; access->width < sizeof(uint32_t) && byte < access->width;
                 byte++)
                entry->written[(within.lane[lane] + byte) % sizeof(uint32_t)] |= own;
        }
        for (unsigned byte = 0; access->width >= sizeof(uint32_t) && byte < sizeof(uint32_t);
             byte++)
            entry->written[byte] |= words;
        core->counters.global_store_sectors += bit_count(group->sectors);
        add_touch(core, access->region.first_line, group, TOUCH_WRITE, words, false);
    }
}

ALWAYS_INLINE void access_global(struct core *core, const struct step *step, enum action action,
                                 const struct access *access)
{
    struct line_group groups[WARP_LANES];
    unsigned count = group_by_line(&access->offsets, access->lanes, groups);
    if (core->grid->timed && action != MODIFY && !step->transfer.passes_on)
        core->demand.wavefronts += bank_wavefronts(core, access, WARP_LANES, false);
    if (action == LOAD)
        load_global(core, step, access, groups, count);
    else if (action == STORE)
        store_global(core, step, access, groups, count);
    else
        defer_global(core, step, MODIFY, access, groups, count);
}

/* Usually all lanes lie in one region, and the loop runs once. */
ALWAYS_INLINE void run_access(struct core *core, const struct step *step, uint32_t lanes,
                              enum action action, enum space space)
{
    struct addresses addresses;
    find_addresses(core, &step->transfer, space == SPACE_GENERIC || space == SPACE_GLOBAL,
                   &addresses);
    struct access access;
    access.width = step->transfer.unit * step->transfer.units;
    for (; lanes && locate(core, step, action, space, &addresses, lanes, &access);
         lanes &= ~access.lanes) {
        enum space found = space == SPACE_GENERIC ? access.region.space : space;
        if (found == SPACE_GLOBAL)
            access_global(core, step, action, &access);
        else if (found == SPACE_SHARED)
            access_shared(core, step, action, &access);
        else if (found == SPACE_LOCAL)
            access_local(core, step, action, &access);
        else
            access_constant(core, step, &access);
    }
}

// clang-format off
#define ACCESSES(X)                                                                     \
    X(LOAD, GENERIC) X(LOAD, GLOBAL) X(LOAD, SHARED) X(LOAD, LOCAL) X(LOAD, CONST)      \
    X(STORE, GENERIC) X(STORE, GLOBAL) X(STORE, SHARED) X(STORE, LOCAL)                 \
    X(MODIFY, GENERIC) X(MODIFY, GLOBAL) X(MODIFY, SHARED)
// clang-format on

#define AS_HANDLER(action, space)                                                    \
    static void action##_##space(const struct row_op *op, const struct frame *frame, \
                                 uint32_t active)                                    \
    {                                                                                \
        run_access(core_of(frame), step_of(op), active, action, SPACE_##space);      \
    }
ACCESSES(AS_HANDLER)

/* An asynchronous copy that reads fewer bytes than it writes. */
static void load_limited(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct core *core = core_of(frame);
    const struct transfer *transfer = &step_of(op)->transfer;
    const uint32_t *limits = lanes_at(core, op->src[0]);
    uint32_t width = transfer->unit * transfer->units;
    uint32_t whole = active & LANES_WHERE(lane, limits[lane] >= width);
    EACH_BIT (lane, active & ~whole) {
        uint32_t words[MAX_UNITS] = {0};
        uint64_t address = lane_value(core, transfer->base, lane) +
                           lane_value(core, transfer->index, lane) * transfer->scale +
                           transfer->offset;
        region_read(core, step_of(op), lane, address, words, limits[lane]);
        for (unsigned i = 0; i < transfer->units; i++)
            lanes_at(core, transfer->data[i])[lane] = words[i];
    }
    LOAD_GLOBAL(op, frame, whole);
}

/* Each eight lanes give the rows of one 8x8 matrix of 16-bit elements. */
static void move_matrices(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    enum { SIDE = 8, ELEMENT = 2 };
    struct core *core = core_of(frame);
    const struct transfer *transfer = &step_of(op)->transfer;
    bool loads = op->operation.op == OP_LDMATRIX;
    struct addresses addresses;
    find_addresses(core, transfer, false, &addresses);
    struct access access;
    access.width = SIDE * ELEMENT;
    for (uint32_t rows = active & low_bits(SIDE * transfer->units); rows; rows &= ~access.lanes)
        if (!locate(core, step_of(op), STORE, SPACE_SHARED, &addresses, rows, &access))
            return;
    if (!(active & low_bits(SIDE * transfer->units)))
        return;

    for (unsigned matrix = 0; matrix < transfer->units; matrix++) {
        uint16_t fragment[SIDE][SIDE], rows[SIDE][SIDE];
        uint16_t(*in_memory)[SIDE] = op->operation.flags & FLAG_TRANS ? rows : fragment;
        uint16_t(*from)[SIDE] = loads ? rows : fragment, (*to)[SIDE] = loads ? fragment : rows;
        const uint32_t *offsets = &access.offsets.lane[matrix * SIDE];
        if (!loads)
            memcpy(fragment, lanes_at(core, transfer->data[matrix]), sizeof fragment);
        for (unsigned r = 0; loads && r < SIDE; r++)
            memcpy(in_memory[r], access.region.memory + offsets[r], sizeof rows[r]);
        for (unsigned r = 0; in_memory == rows && r < SIDE; r++)
            for (unsigned c = 0; c < SIDE; c++)
                to[r][c] = from[c][r];
        for (unsigned r = 0; !loads && r < SIDE; r++)
            memcpy(access.region.memory + offsets[r], in_memory[r], sizeof rows[r]);
        if (loads)
            memcpy(lanes_at(core, transfer->data[matrix]), fragment, sizeof fragment);
    }
    if (core->grid->timed)
        core->demand.shared_wavefronts +=
            bank_wavefronts(core, &access, core->grid->settings->shared_banks, false);
}

row_handler *VECTOR_NAME(access_handler)(const struct step *step)
{
#define AS_ENTRY(action, space) [action][SPACE_##space] = action##_##space,
    static row_handler *const handlers[MODIFY + 1][SPACE_COUNT] = {ACCESSES(AS_ENTRY)};
    enum op op = step->op.operation.op;
    if (op == OP_LDMATRIX || op == OP_STMATRIX)
        return move_matrices;
    if (step->transfer.limited)
        return load_limited;
    return handlers[!op_has(op, STORES) ? LOAD
                    : op_has(op, LOADS) ? MODIFY
                                        : STORE][step->op.operation.space];
}
