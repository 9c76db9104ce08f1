/* What a warp's access costs: its lines and sectors, or its passes through the banks. */
#pragma once

#include "isa/lanes/masks.h"
#include "sim/exec/core.h"

/* If the lanes are neighbours and their offsets never fall, the first lane in each line.
 * Otherwise 0. */
ALWAYS_INLINE uint32_t line_starts(const int32_t *offsets, uint32_t lanes)
{
    uint32_t first = lanes & -lanes;
    row before = lanes_before((const row *)offsets);
    uint32_t falls = LANES_WHERE(lane, offsets[lane] < (int32_t)before.lane[lane]);
    uint32_t moves = LANES_WHERE(lane, (offsets[lane] ^ before.lane[lane]) >= LINE_BYTES);
    return (falls & ~first & lanes) | ((lanes + first) & lanes) ? 0 : (moves & lanes) | first;
}

ALWAYS_INLINE void group_by_line(struct shape *shape)
{
    const int32_t *offsets = shape->offsets;
    uint32_t odd = LANES_WHERE(lane, (offsets[lane] & SECTOR_BYTES) != 0);
    uint32_t upper = LANES_WHERE(lane, (offsets[lane] & 2 * SECTOR_BYTES) != 0);
    unsigned count = 0, all_sectors = 0;
    for (uint32_t lanes = shape->lanes, starts = 0; lanes;) {
        int32_t line = offsets[lowest_bit(lanes)] & -LINE_BYTES;
        uint32_t same = lanes;
        starts &= starts - 1;
        if (starts) /* with many lines, this is quicker than a search for each */
            same &= (starts & -starts) - 1;
        else
            same &= LANES_WHERE(lane, (offsets[lane] & -LINE_BYTES) == line);
        uint8_t sectors = ((same & ~odd & ~upper) != 0) | ((same & odd & ~upper) != 0) << 1 |
                          ((same & ~odd & upper) != 0) << 2 | ((same & odd & upper) != 0) << 3;
        shape->groups[count++] = (struct line_group){line, same, 0, sectors};
        all_sectors += bit_count(sectors);
        lanes &= ~same;
        if (count == 2 && lanes)
            starts = line_starts(offsets, lanes);
    }
    shape->group_count = count;
    shape->sectors = all_sectors;
}

#define EACH_LINE(group, shape)                                               \
    for (const struct line_group *group = (shape)->groups,                    \
                                 *group##_end = group + (shape)->group_count; \
         group < group##_end; group++)

ALWAYS_INLINE unsigned word_in_line(int32_t offset)
{
    return (uint32_t)offset % LINE_BYTES / sizeof(uint32_t);
}

ALWAYS_INLINE void find_words(struct shape *shape)
{
    uint32_t lane_words = low_bits(divide_up(shape->needs.width, sizeof(uint32_t)));
    for (struct line_group *group = shape->groups; group < shape->groups + shape->group_count;
         group++)
        EACH_BIT (lane, group->lanes)
            group->words |= lane_words << word_in_line(shape->offsets[lane]);
}

/* The most words that some lanes ask of one bank; with `repeats`, equal ones too. */
static inline unsigned busiest_bank(const struct shape *shape, unsigned banks, uint32_t lanes,
                                    bool repeats)
{
    unsigned shift = lowest_bit(max_u64(shape->needs.width, sizeof(uint32_t)));
    /* A wide access takes a run of banks, which then act as one. */
    unsigned runs = max_u64(banks * sizeof(uint32_t) >> shift, 1), most = 0;
    uint8_t depth[WARP_LANES] = {0};
    lanes &= shape->lanes;
    EACH_BIT (lane, repeats ? lanes : first_of_equals((const row *)shape->offsets, shift, lanes))
        most = max_u64(most, ++depth[shape->offsets[lane] >> shift & (runs - 1)]);
    return most;
}

/* Wide loads go half or a quarter of a warp at a time, or twice that when lanes come in pairs that
 * read the same place. */
ALWAYS_INLINE unsigned lanes_in_a_pass(const struct shape *shape)
{
    if (shape->needs.width <= sizeof(uint32_t))
        return WARP_LANES;
    const int32_t *offsets = shape->offsets;
    bool merge = shape->needs.pairs_merge;
    int32_t neighbours = 0, next_but_one = 0;
    for (unsigned quad = 0; merge && quad < WARP_LANES; quad += 4) {
        neighbours |= (offsets[quad] ^ offsets[quad + 1]) | (offsets[quad + 2] ^ offsets[quad + 3]);
        next_but_one |=
            (offsets[quad] ^ offsets[quad + 2]) | (offsets[quad + 1] ^ offsets[quad + 3]);
    }
    return (merge && (!neighbours || !next_but_one) ? 2 : 1) * LINE_BYTES / shape->needs.width;
}

ALWAYS_INLINE void count_wavefronts(struct shape *shape)
{
    unsigned pass = lanes_in_a_pass(shape);
    shape->wavefronts = shape->conflicts = 0;
    for (unsigned first = 0; first < WARP_LANES; first += pass) {
        unsigned own = busiest_bank(shape, shape->needs.banks, low_bits(pass) << first, false);
        shape->wavefronts += own;
        shape->conflicts += own - (own > 0);
    }
}

ALWAYS_INLINE void find_layout(struct shape *shape)
{
    const int32_t *offsets = shape->offsets, width = shape->needs.width;
    int32_t first = (int32_t)lowest_bit(shape->lanes), lowest = INT32_MAX, highest = INT32_MIN,
            any_bits = 0;
    EACH_LANE (lane) {
        any_bits |= offsets[lane];
        lowest = offsets[lane] < lowest ? offsets[lane] : lowest;
        highest = offsets[lane] > highest ? offsets[lane] : highest;
    }
    shape->lowest = lowest;
    shape->highest = highest;
    shape->any_bits = any_bits;
    int32_t start = offsets[first] - first * width;
    bool dense =
        !(shape->lanes & ~LANES_WHERE(lane, offsets[lane] == start + (int32_t)lane * width));
    shape->start = dense ? start : lowest & -(int32_t)sizeof(uint32_t);
    uint32_t span = (uint32_t)highest + width - shape->start;
    shape->words = low_bits(divide_up(span, sizeof(uint32_t)));
    shape->layout = lowest == highest     ? LAYOUT_ONE_PLACE
                    : dense               ? LAYOUT_DENSE
                    : span <= sizeof(row) ? LAYOUT_NEAR
                                          : LAYOUT_SCATTERED;
}

static __attribute__((noinline)) void work_out(struct shape *shape, const row *addresses,
                                               uint32_t lanes, uint32_t phase,
                                               struct shape_needs needs)
{
    uint32_t first = addresses->lane[lowest_bit(lanes)];
    VECTOR_LANES (lane)
        shape->offsets[lane] =
            (int32_t)(((addresses->lane[lane] - first) & lane_selected(lanes, lane)) + phase);
    shape->lanes = lanes;
    shape->needs = needs;
    find_layout(shape);
    if (needs.lines)
        group_by_line(shape);
    if (needs.lines == NEEDS_WORDS)
        find_words(shape);
    if (needs.banks)
        count_wavefronts(shape);
}

ALWAYS_INLINE void demand_shared(struct core *core, const struct shape *shape)
{
    core->demand.shared_wavefronts += shape->wavefronts;
    core->demand.conflicts += shape->conflicts;
}

static inline void count_passes(const struct shape *shape, uint32_t lanes, bool on_floats,
                                struct touch *touch)
{
    uint8_t uses[LINE_WORDS] = {0}, passes[LINE_SECTORS] = {0};
    EACH_BIT (lane, lanes) {
        uint32_t word = word_in_line(shape->offsets[lane]),
                 sector = word * sizeof(uint32_t) / SECTOR_BYTES;
        touch->words |= 1u << word;
        if (++uses[word] > passes[sector]) {
            passes[sector]++;
            touch->sector_passes++;
            touch->passes = max_u64(touch->passes, passes[sector]);
        }
    }
    touch->on_floats = on_floats;
}
