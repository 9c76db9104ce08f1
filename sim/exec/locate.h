/* From the operands of a warp's access to places in memory that are known to be in bounds. */
#pragma once

#include "sim/exec/coalesce.h"
#include "sim/exec/region.h"
#include "sim/memory/spread.h"

/* The lanes of an access that lie in one region. */
struct access {
    const struct shape *shape; /* good until the next is looked up */
    char *memory;              /* these four are of its anchor */
    uint64_t address;
    uint32_t offset; /* in the region */
    uint32_t line;   /* as timing numbers those of global memory */
    enum space space;
    struct block *owner; /* as a region has it */
};

/* A lane's address is its value plus the offset. Most often the values are simply a register. */
struct addresses {
    const row *values; /* the low words and then, if `wide`, the high ones */
    uint64_t offset;
    bool wide;
};

ALWAYS_INLINE struct addresses find_addresses(const struct core *core,
                                              const struct transfer *transfer, bool wide,
                                              row sums[restrict 2])
{
    const uint32_t *base = lanes_at(core, transfer->base.at);
    uint32_t scale = transfer->scale;
    if (likely(!scale && (!wide || transfer->base.words == 2)))
        return (struct addresses){(const row *)base, transfer->offset, wide};
    if (!wide) {
        const uint32_t *index = lanes_at(core, transfer->index.at);
        VECTOR_LANES (lane)
            sums->lane[lane] = base[lane] + index[lane] * scale;
        return (struct addresses){sums, transfer->offset, wide};
    }
    EACH_LANE (lane) {
        uint64_t address = lane_address(core, transfer, lane);
        sums[0].lane[lane] = (uint32_t)address;
        sums[1].lane[lane] = (uint32_t)(address >> 32);
    }
    return (struct addresses){sums, 0, wide};
}

ALWAYS_INLINE uint64_t address_of_lane(struct addresses addresses, unsigned lane)
{
    uint64_t low = addresses.values->lane[lane] + addresses.offset;
    return addresses.wide ? low + ((uint64_t)addresses.values[1].lane[lane] << 32) : (uint32_t)low;
}

/* How far the first lane is past the anchor. A shape is the same in any line or, where lines do not
 * matter, from any bank on. */
ALWAYS_INLINE uint32_t phase_of(uint64_t address, struct shape_needs needs)
{
    return address % (needs.lines ? LINE_BYTES : sizeof(uint32_t));
}

/* Only the differences among the addresses count. */
ALWAYS_INLINE bool shape_matches(const struct shape *shape, const row *addresses, uint32_t lanes,
                                 uint32_t phase, struct shape_needs needs)
{
    uint32_t anchor = addresses->lane[lowest_bit(lanes)] - phase;
    return shape->lanes == lanes && !memcmp(&shape->needs, &needs, sizeof needs) &&
           !(lanes & LANES_NOT_ZERO(lane, (addresses->lane[lane] - anchor) ^ shape->offsets[lane]));
}

ALWAYS_INLINE const struct shape *find_shape(struct access_memo *memo, const row *addresses,
                                             uint32_t lanes, uint32_t phase,
                                             struct shape_needs needs)
{
    const uint32_t *values = addresses->lane;
    uint32_t first = values[lowest_bit(lanes)], kind;
    uint32_t second = values[lowest_bit(lanes & (lanes - 1) ?: lanes)] - first,
             middle = values[highest_bit(lanes & 0x7ff ?: lanes)] - first,
             last = values[highest_bit(lanes)] - first;
    memcpy(&kind, &needs, sizeof kind);
    uint32_t hash = (kind + lanes) * 257 + phase + 129 * (second + 9 * middle) + 4099 * last;
    uint32_t place = spread(hash, REMEMBERED_SHAPES);
    /* Only one that comes twice is kept, so that random ones do not sweep the host's cache. */
    bool is_new = memo->hashes[place] != hash;
    struct shape *shape = &memo->shapes[is_new ? PASSING_SHAPE : place];
    memo->hashes[place] = hash;
    if (is_new || !shape_matches(shape, addresses, lanes, phase, needs))
        work_out(shape, addresses, lanes, phase, needs);
    return shape;
}

ALWAYS_INLINE struct shape_needs needs_of(const struct core *core, const struct transfer *transfer,
                                          enum use use, const struct region *region)
{
    bool uses_banks = core->grid->timed && use != USE_ATOMIC;
    struct shape_needs needs = {transfer->width};
    if (region->space == SPACE_GLOBAL || region->owner) {
        needs.lines = use == USE_STORE ? NEEDS_WORDS : NEEDS_LINES;
        needs.banks = uses_banks && !transfer->passes_on ? WARP_LANES : 0;
    } else if (region->space == SPACE_SHARED && uses_banks) {
        needs.banks = core->grid->settings->shared_banks;
        needs.pairs_merge = use == USE_LOAD && !transfer->of_matrices;
    }
    return needs;
}

/* Whether the lanes' addresses differ by just what their shape says, which sees only 32 bits. */
ALWAYS_INLINE bool shape_is_whole(struct addresses addresses, const struct shape *shape,
                                  uint32_t lanes, uint32_t phase)
{
    if (!addresses.wide)
        return true;
    unsigned first = lowest_bit(lanes);
    uint32_t high = addresses.values[1].lane[first];
    uint64_t anchor = (uint64_t)addresses.values->lane[first] - phase;
    return !(LANES_NOT_ZERO(lane, addresses.values[1].lane[lane] ^ high) & lanes) &&
           !(((anchor + shape->lowest) | (anchor + shape->highest)) >> 32);
}

static __attribute__((noinline)) uint32_t lanes_within(struct addresses addresses, uint32_t lanes,
                                                       uint64_t start, uint64_t room,
                                                       unsigned width)
{
    EACH_BIT (lane, lanes) {
        uint64_t address = address_of_lane(addresses, lane);
        lanes &= ~((uint32_t)(address - start > room || address % width) << lane);
    }
    return lanes;
}

/* Takes the lanes that lie in the same region as the first one. False if that one has none. With
 * `guesses`, also false unless that is all lanes, in the shape that the step had before. */
ALWAYS_INLINE bool locate(struct core *core, const struct step *step, enum use use,
                          enum space space, struct addresses addresses, uint32_t lanes,
                          bool guesses, struct access *access)
{
    const struct transfer *transfer = &step->transfer;
    unsigned first = lowest_bit(lanes);
    uint64_t address = address_of_lane(addresses, first);
    struct region region = region_of_access(core, step, space, address);
    region.space = space == SPACE_GENERIC ? region.space : space;
    uint32_t checked =
        region.space == SPACE_SHARED ? transfer->shared_bytes_checked : transfer->bytes_checked;
    if (unlikely(region.end - region.first < checked || (guesses && region.owner) ||
                 (region.space == SPACE_CONST && use != USE_LOAD) ||
                 (region.space == SPACE_LOCAL && use == USE_ATOMIC)))
        return false;

    struct access_memo *memo = core->memo;
    struct shape_needs needs = needs_of(core, transfer, use, &region);
    uint32_t phase = phase_of(address, needs);
    const struct shape **guess = &memo->guesses[(step->insn + phase * 67) % GUESSES];
    const struct shape *shape =
        guesses ? *guess : find_shape(memo, addresses.values, lanes, phase, needs);
    uint64_t anchor = address - phase, start = region.origin + region.first;
    uint64_t room = region.end - region.first - checked;
    if (unlikely(
            (guesses && !(shape && shape_matches(shape, addresses.values, lanes, phase, needs))) ||
            anchor + shape->lowest - start > room || anchor + shape->highest - start > room ||
            (anchor | shape->any_bits) & (transfer->width - 1) ||
            !shape_is_whole(addresses, shape, lanes, phase))) {
        if (guesses)
            return false;
        lanes = lanes_within(addresses, lanes, start, room, transfer->width);
        if (!(lanes >> first & 1))
            return false;
        shape = find_shape(memo, addresses.values, lanes, phase, needs);
    }
    if (!guesses)
        *guess = shape;
    uint32_t offset = anchor - region.origin;
    *access = (struct access){shape,
                              region.memory + offset,
                              anchor,
                              offset,
                              region.first_line + offset / LINE_BYTES,
                              region.space,
                              region.owner};
    return true;
}
