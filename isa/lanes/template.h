/* The one loop that applies a lane function to a warp. It steps through rows a word at a time: a
 * 64-bit word covers two lanes, which shifts and masks take apart with no shuffle
 * between vectors. */
#pragma once

#include "isa/lanes/masks.h"
#include "isa/lanes/operations.h"
#include "isa/mnemonic.h"

enum { WORD_LANES = WORD_BITS / 32, ROW_WORDS = WARP_LANES / WORD_LANES };

typedef word __attribute__((may_alias)) row_word;

#define AS_OPERANDS(id, name, operands, ...) operands,
static const char operand_letters[OP_COUNT][12] = {OPS(AS_OPERANDS)};

struct input {
    enum type type;
    bool same_everywhere;
    const row_word *words;
    uint32_t predicate;
};

ALWAYS_INLINE struct input input_of(const struct row_op *op, const struct frame *frame,
                                    struct operation o, unsigned index)
{
    const char *letters = operand_letters[o.op];
    char letter = letters[(letters[1] == '=' ? 2 : 4) + index];
    struct input input = {operand_letter_type(o, letter), letter == 'i'};
    if (input.type == TYPE_PRED)
        input.predicate = source_predicate(op, frame, index);
    else if (input.type != TYPE_NONE)
        input.words = (const row_word *)source_row(op, frame, index);
    return input;
}

/* Which part of the rows is being computed: a word, a lane in it, and an element of a pair. */
struct position {
    unsigned step, lane, element;
};

ALWAYS_INLINE word lane_in_word(word both, unsigned lane)
{
    return both >> 32 * lane & UINT32_MAX;
}

ALWAYS_INLINE word lane_bit(struct position at)
{
    return lane_in_word(((const row_word *)&lane_bits)[at.step], at.lane);
}

ALWAYS_INLINE word input_read(struct input input, struct position at)
{
    if (input.type == TYPE_NONE)
        return 0;
    if (input.type == TYPE_PRED)
        return (input.predicate & lane_bit(at)) != 0;
    word value = lane_in_word(input.words[input.same_everywhere ? 0 : at.step], at.lane);
    if (bits_of(input.type) == 64)
        return value |
               (word)((uint64_t)lane_in_word(input.words[ROW_WORDS + at.step], at.lane) << 32);
    if (is_pair(input.type))
        value >>= at.element * bits_of(input.type) / 2;
    return extend(element_of(input.type), value);
}

struct plan {
    struct operation element; /* the operation on one element */
    struct input a, b, c, d;
    enum type result;
    unsigned elements;
};

ALWAYS_INLINE struct plan plan_of(const struct row_op *op, const struct frame *frame,
                                  struct operation o)
{
    struct plan plan = {o,
                        input_of(op, frame, o, 0),
                        input_of(op, frame, o, 1),
                        input_of(op, frame, o, 2),
                        input_of(op, frame, o, 3),
                        operand_letter_type(o, operand_letters[o.op][0]),
                        is_pair(o.type) || is_pair(o.second_type) ? 2 : 1};
    plan.element.type = element_of(o.type);
    plan.element.second_type = element_of(o.second_type);
    return plan;
}

ALWAYS_INLINE struct lane plan_read(struct plan plan, struct position at)
{
    /* Of two values converted to a pair, the second makes the low element. */
    if (plan.element.op == OP_CVT && plan.elements == 2 && !is_pair(plan.a.type) && at.element == 0)
        return (struct lane){input_read(plan.b, at)};
    return (struct lane){input_read(plan.a, at), input_read(plan.b, at), input_read(plan.c, at),
                         input_read(plan.d, at)};
}

struct results {
    word low, high; /* a predicate is all ones or zero */
    word second;    /* a second predicate, likewise */
};

ALWAYS_INLINE struct results results_add(struct results results, struct plan plan,
                                         struct position at, word value, word carry)
{
    if (plan.result == TYPE_PRED && at.element == 0) {
        results.low |= lane_in_word(-value, 0) << 32 * at.lane;
        return results;
    }
    results.second |= lane_in_word(-(plan.result == TYPE_PRED ? value : carry), 0) << 32 * at.lane;
    if (plan.result == TYPE_PRED)
        return results;
    unsigned half = bits_of(plan.result) / 2;
    value = plan.elements == 2 ? (value & (word)low_bits(half)) << at.element * half
                               : extend(plan.result, value);
    results.low |= lane_in_word(value, 0) << 32 * at.lane;
    results.high |= (word)((uint64_t)value >> 32) << 32 * at.lane;
    return results;
}

ALWAYS_INLINE void results_write(const struct row_op *op, const struct frame *frame,
                                 uint32_t active, struct plan plan, const row *low, const row *high,
                                 const row *seconds)
{
    uint32_t first = lanes_with_top_bit(low), second = lanes_with_top_bit(seconds);
    if (plan.element.op == OP_SETP) {
        enum variant join = op->operation.variant;
        second = predicates_joined(join, plan.elements == 2 ? second : ~first, plan.c.predicate);
        first = predicates_joined(join, first, plan.c.predicate);
    }
    void *destination = place_in(frame, op->dst[0]);
    if (plan.result == TYPE_PRED)
        write_predicate(destination, first, active);
    else
        write_row(destination, low, active);
    if (bits_of(plan.result) == 64)
        write_row((row *)destination + 1, high, active);
    if (operand_letters[plan.element.op][1] == 'p')
        write_predicate(place_in(frame, op->dst[1]), second, active);
}

/* Defines a row_handler. `operation` and `function` may be constants, or depend on `op`. */
#define ROW_HANDLER(name, operation, function)                                                 \
    static void name(const struct row_op *op, const struct frame *frame, uint32_t active)      \
    {                                                                                          \
        struct plan plan = plan_of(op, frame, operation);                                      \
        row low, high, seconds;                                                                \
        for (unsigned step = 0; step < ROW_WORDS; step++) {                                    \
            struct results results = {0};                                                      \
            _Pragma("GCC unroll 4") for (unsigned part = 0; part < WORD_LANES * plan.elements; \
                                         part++)                                               \
            {                                                                                  \
                struct position at = {step, part % WORD_LANES, part / WORD_LANES};             \
                struct lane x = plan_read(plan, at);                                           \
                word value = function(plan.element, &x);                                       \
                results = results_add(results, plan, at, value, x.carry);                      \
            }                                                                                  \
            ((row_word *)&low)[step] = results.low;                                            \
            ((row_word *)&seconds)[step] = results.second;                                     \
            if (bits_of(plan.result) == 64)                                                    \
                ((row_word *)&high)[step] = results.high;                                      \
        }                                                                                      \
        results_write(op, frame, active, plan, &low, &high, &seconds);                         \
    }
