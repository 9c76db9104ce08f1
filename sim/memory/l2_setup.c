/* Making, emptying and copying L2. */
#include <string.h>

#include "sim/memory/l2.h"

static size_t open_read_bytes(const struct l2 *l2)
{
    return (size_t)l2->unit_count * l2->gpcs * sizeof *l2->open_reads;
}

bool l2_create(struct l2 *l2, const struct settings *settings, struct error *error)
{
    uint32_t slices = settings->l2_slices, partitions = settings->l2_partitions;
    *l2 = (struct l2){
        .settings = settings,
        .dram = dram_of(settings),
        .unit_count = slices / partitions,
        .shape =
            cache_shape_of(settings->l2_bytes / slices, settings->l2_ways, settings->l2_line_bytes,
                           settings->l2_sector_bytes, settings->l2_index),
        .sector_cycles = SECTOR_BYTES / settings->l2_slice_bytes,
        .link_cycles = SECTOR_BYTES * (double)slices / partitions / settings->l2_link_bytes,
        .even_shift = highest_bit(settings->l2_even_bytes / LINE_BYTES | 1),
        .even_chunk_mask = low_bits(
            highest_bit(settings->l2_even_bytes / LINE_BYTES / CHUNK_LINES / partitions | 1)),
        .dirty_ways = (unsigned)(settings->l2_dirty_fraction * (double)settings->l2_ways),
        .partial_ways = (unsigned)(settings->l2_partial_fraction * (double)settings->l2_ways),
        .persisting_ways = USUAL_PERSISTING_WAYS,
    };
    l2->shape.sets = max_u64(l2->shape.sets, 1);
    l2->unit_reciprocal = UINT64_MAX / l2->unit_count;
    l2->gpcs = min_u64(divide_up(settings->sm_count, settings->gpc_sms), MOST_GPCS);
    l2->open_reads = alloc_zeroed(1, open_read_bytes(l2));
    l2->units = alloc_aligned(l2->unit_count * sizeof(struct l2_unit));
    if (!slab_reset(&l2->all_sets, (uint64_t)slices * l2->shape.sets * sizeof(struct l2_set),
                    error))
        return false;
    for (uint32_t i = 0; i < slices; i++) {
        struct slice *slice = &l2->units[i / partitions].slices[i % partitions];
        double interval = (double)settings->dram_refresh_interval;
        slice->sets = SLAB_TAKE(&l2->all_sets, struct l2_set, l2->shape.sets);
        slice->channel.next_refresh = interval ? interval * (i + 1) / slices : INFINITY;
    }
    return true;
}

void l2_destroy(struct l2 *l2)
{
    slab_destroy(&l2->all_sets);
    free(l2->units);
    free(l2->open_reads);
}

void l2_pause(struct l2 *l2, double cycles)
{
    for (uint32_t unit = 0; unit < l2->unit_count; unit++) {
        for (unsigned side = 0; side < l2->settings->l2_partitions; side++) {
            struct channel *channel = &l2->units[unit].slices[side].channel;
            channel->next_refresh += cycles;
            channel->free.bus += cycles;
            channel->free.opening += cycles;
        }
    }
}

void l2_empty(struct l2 *l2)
{
    memset(l2->open_reads, 0, open_read_bytes(l2));
    memset(l2->all_sets.base, 0, l2->all_sets.used);
}

void l2_flush_as_profiler(struct l2 *l2)
{
    enum { UNUSED_LINE = 1 }; /* nothing is allocated so low */
    l2_empty(l2);
    struct l2_set *sets = (struct l2_set *)l2->all_sets.base;
    size_t count = l2->all_sets.used / sizeof *sets;
    size_t lines = (size_t)(l2->settings->l2_cold_dirty_fraction * (double)count * l2->shape.ways);
    for (size_t i = 0; i < lines; i++) {
        struct cache_set *tags = &sets[i * count / lines].tags;
        tags->lines[0] = UNUSED_LINE;
        tags->valid[0] = tags->dirty[0] = cache_sectors_of(&l2->shape, 0);
        set_use(tags, 0);
    }
}

void l2_end_persistence(struct l2 *l2)
{
    struct l2_set *sets = (struct l2_set *)l2->all_sets.base;
    for (struct l2_set *set = sets; set < sets + l2->all_sets.used / sizeof *sets; set++)
        for (unsigned way = 0; way < WAYS; way++)
            if (set->tags.valid[way] & PERSISTS)
                set->tags.valid[way] &= ~PERSISTS;
}

void l2_copy(struct l2 *to, const struct l2 *from)
{
    to->persisting_ways = from->persisting_ways;
    memcpy(to->open_reads, from->open_reads, open_read_bytes(to));
    memcpy(to->all_sets.base, from->all_sets.base, to->all_sets.used);
    for (uint32_t unit = 0; unit < to->unit_count; unit++) {
        struct l2_unit own = to->units[unit];
        to->units[unit] = from->units[unit];
        for (unsigned side = 0; side < MOST_PARTITIONS; side++)
            to->units[unit].slices[side].sets = own.slices[side].sets;
    }
}
