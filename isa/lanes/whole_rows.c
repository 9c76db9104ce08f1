/* Operations that need no loop over lanes: copies of rows, and logic on predicates. */
#define LANES_NARROW
#include "isa/lanes/bitwise.h"
#include "isa/lanes/handlers.h"
#include "isa/lanes/rows.h"

static void move_one(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    write_row(place_in(frame, op->dst[0]), source_row(op, frame, 0), active);
}

static void move_two(row *to_low, row *to_high, const row *low, const row *high, uint32_t active)
{
    row saved;
    write_row(&saved, high, UINT32_MAX);
    write_row(to_low, low, active);
    write_row(to_high, &saved, active);
}

static void move_wide(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    row *to = place_in(frame, op->dst[0]);
    move_two(to, to + 1, source_row(op, frame, 0), source_row(op, frame, 0) + 1, active);
}

static void pack(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    row *to = place_in(frame, op->dst[0]);
    move_two(to, to + 1, source_row(op, frame, 0), source_row(op, frame, 1), active);
}

static void unpack(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    const row *from = source_row(op, frame, 0);
    move_two(place_in(frame, op->dst[0]), place_in(frame, op->dst[1]), from, from + 1, active);
}

/* A warp's predicates are the bits of one word, so a lane function does them all at once. */
#define PREDICATE_OPS(X) X(MOV, 1) X(NOT, 1) X(AND, 2) X(OR, 2) X(XOR, 2) X(LOP3, 4)
#define AS_PREDICATE_HANDLER(name, sources)                                                   \
    static void predicate_##name(const struct row_op *op, const struct frame *frame,          \
                                 uint32_t active)                                             \
    {                                                                                         \
        struct lane x = {source_predicate(op, frame, 0),                                      \
                         sources > 1 ? source_predicate(op, frame, 1) : 0,                    \
                         sources > 2 ? source_predicate(op, frame, 2) : 0,                    \
                         sources > 3 ? source_row(op, frame, 3)->lane[0] : 0};                \
        write_predicate(place_in(frame, op->dst[0]), lane_##name(op->operation, &x), active); \
    }
PREDICATE_OPS(AS_PREDICATE_HANDLER)

#define AS_PREDICATE_ENTRY(name, sources) [OP_##name] = predicate_##name,
static row_handler *const predicate_handlers[OP_COUNT] = {PREDICATE_OPS(AS_PREDICATE_ENTRY)};

row_handler *VECTOR_NAME(whole_row_handler)(struct operation o)
{
    if (o.type == TYPE_PRED)
        return predicate_handlers[o.op];
    switch (o.op) {
    case OP_PACK: return pack;
    case OP_UNPACK: return unpack;
    case OP_MOV: return o.type == TYPE_U64 ? move_wide : o.type == TYPE_U32 ? move_one : NULL;
    default: return NULL;
    }
}
