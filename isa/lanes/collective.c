/* Operations in which lanes read each other: shuffles, votes, matches and reductions. */
#define LANES_NARROW
#include "isa/lanes/handlers.h"
#include "isa/lanes/integer.h"
#include "isa/lanes/masks.h"

/* Active lanes may name different member masks, as the tiles of a warp do, and then each group
 * works by itself. This is the group of the lowest lane in `left`; the mask is source 1. */
ALWAYS_INLINE uint32_t next_group(const struct row_op *op, const struct frame *frame, uint32_t left)
{
    if (op->sources < 2)
        return left;
    return (source_row(op, frame, 1)->lane[lowest_bit(left)] & left) | (left & -left);
}

#define EACH_GROUP(group, op, frame, active)                                                    \
    for (uint32_t left = (active), group = 0; left && (group = next_group(op, frame, left), 1); \
         left &= ~group)

static void active_mask(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    write_everywhere(place_in(frame, op->dst[0]), active, active);
}

ALWAYS_INLINE void shuffle(const struct row_op *op, const struct frame *frame, uint32_t active,
                           enum variant mode)
{
    const row *values = source_row(op, frame, 0), *operand = source_row(op, frame, 1);
    const row *control = source_row(op, frame, 2);
    row sources, in_range;
    for (int32_t lane = 0; lane < WARP_LANES; lane++) {
        int32_t b = operand->lane[lane] % WARP_LANES,
                segment = (control->lane[lane] >> 8) % WARP_LANES;
        int32_t first = lane & segment,
                bound = first | (control->lane[lane] % WARP_LANES & ~segment);
        int32_t source = mode == VARIANT_UP     ? lane - b
                         : mode == VARIANT_DOWN ? lane + b
                         : mode == VARIANT_BFLY ? lane ^ b
                                                : first | (b & ~segment);
        bool valid = mode == VARIANT_UP ? source >= bound : source <= bound;
        sources.lane[lane] = valid ? source : lane;
        in_range.lane[lane] = -(uint32_t)valid;
    }
    /* PTX leaves open what an absent lane supplies. Hardware gives 0, and programs count on it. */
    row present, result;
    if (unlikely(active != UINT32_MAX)) {
        write_everywhere(&present, 0, UINT32_MAX);
        write_row(&present, values, active);
        values = &present;
    }
    result = lanes_from(values, &sources);
    write_row(place_in(frame, op->dst[0]), &result, active);
    write_predicate(place_in(frame, op->dst[1]), lanes_with_top_bit(&in_range), active);
}

static void vote(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    uint32_t votes = source_predicate(op, frame, 0);
    enum variant mode = op->operation.variant;
    void *destination = place_in(frame, op->dst[0]);
    EACH_GROUP (group, op, frame, active) {
        bool any = votes & group, all = (votes & group) == group;
        bool verdict = mode == VARIANT_ALL ? all : mode == VARIANT_ANY ? any : all == any;
        if (mode == VARIANT_BALLOT)
            write_everywhere(destination, votes & group, group);
        else
            write_predicate(destination, -(uint32_t)verdict, group);
    }
}

static void match(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    const row *values = source_row(op, frame, 0);
    row result = {0};
    uint32_t unanimous = 0;
    EACH_GROUP (group, op, frame, active) {
        for (uint32_t unmatched = group, same; unmatched; unmatched &= ~same) {
            same = unmatched;
            for (unsigned i = 0; i < type_words(op->operation.type); i++) {
                uint32_t value = values[i].lane[lowest_bit(unmatched)];
                same &= LANES_WHERE(lane, values[i].lane[lane] == value);
            }
            unanimous |= same == group ? group : 0;
            if (same == group || op->operation.variant == VARIANT_ANY)
                write_everywhere(&result, same, same);
        }
    }
    write_row(place_in(frame, op->dst[0]), &result, active);
    write_predicate(place_in(frame, op->dst[1]), unanimous, active);
}

ALWAYS_INLINE void reduce(const struct row_op *op, const struct frame *frame, uint32_t active,
                          enum variant mode)
{
    const row *values = source_row(op, frame, 0);
    /* Flipping bits turns and into or, and every minimum and maximum into the unsigned maximum. */
    uint32_t flip = mode == VARIANT_AND || mode == VARIANT_MIN ? UINT32_MAX : 0;
    if ((mode == VARIANT_MIN || mode == VARIANT_MAX) && is_signed(op->operation.type))
        flip ^= top_bit(TYPE_S32);
    EACH_GROUP (group, op, frame, active) {
        uint32_t total = 0;
        EACH_LANE (lane) {
            uint32_t value =
                (values->lane[lane] ^ flip) & -(uint32_t) !!(group & lane_bits.lane[lane]);
            total = mode == VARIANT_ADD                         ? total + value
                    : mode == VARIANT_XOR                       ? total ^ value
                    : mode == VARIANT_AND || mode == VARIANT_OR ? total | value
                    : total > value                             ? total
                                                                : value;
        }
        write_everywhere(place_in(frame, op->dst[0]), total ^ flip, group);
    }
}

/* Transposes 8 x 8 halves, of which each lane holds two from a row. */
static void move_matrix(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    const row *matrix = source_row(op, frame, 0);
    row result;
    EACH_LANE (lane) {
        unsigned column = lane / 4, first = lane % 4 * 8 + column / 2, shift = column % 2 * 16;
        result.lane[lane] =
            (matrix->lane[first] >> shift & 0xffff) | matrix->lane[first + 4] >> shift << 16;
    }
    write_row(place_in(frame, op->dst[0]), &result, active);
}

// clang-format off
#define MODES(X) X(shuffle, UP) X(shuffle, DOWN) X(shuffle, BFLY) X(shuffle, IDX) X(reduce, ADD) \
    X(reduce, MIN) X(reduce, MAX) X(reduce, AND) X(reduce, OR) X(reduce, XOR)
// clang-format on
#define AS_MODE_HANDLER(function, mode)                                               \
    static void function##_##mode(const struct row_op *op, const struct frame *frame, \
                                  uint32_t active)                                    \
    {                                                                                 \
        function(op, frame, active, VARIANT_##mode);                                  \
    }
MODES(AS_MODE_HANDLER)

#define AS_MODE_ENTRY(function, mode) [VARIANT_##mode] = function##_##mode,
static row_handler *const mode_handlers[VARIANT_COUNT] = {MODES(AS_MODE_ENTRY)};

row_handler *VECTOR_NAME(collective_handler)(struct operation o)
{
    switch (o.op) {
    case OP_ACTIVEMASK: return active_mask;
    case OP_SHFL:
    case OP_REDUX: return mode_handlers[o.variant];
    case OP_VOTE: return vote;
    case OP_MATCH: return match;
    case OP_MOVMATRIX: return move_matrix;
    default: return NULL;
    }
}
