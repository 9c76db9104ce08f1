/* What a lane function sees. Operation NAME means what `lane_NAME` computes for one lane. Inlined
 * with a constant operation, it folds to a few instructions that the compiler vectorises. */
#pragma once

#include "isa/ops.h"
#include "util/bits.h"

/* A file whose operands all fit 32 bits says so, and gets twice the lanes in a host vector. */
#ifdef LANES_NARROW
typedef uint32_t word;
typedef int32_t signed_word;
#else
typedef uint64_t word;
typedef int64_t signed_word;
#endif

enum { WORD_BITS = 8 * sizeof(word), WORD_BITS_LOG2 = WORD_BITS == 32 ? 5 : 6 };

/* Sources are extended by their types, and a predicate is 0 or 1. An operation on pairs is given
 * one element at a time. Bits of a result beyond its type are ignored. */
struct lane {
    word a, b, c, d;
    word carry; /* a second result */
};

#define LANE_FUNCTION(name)                                                    \
    ALWAYS_INLINE word lane_##name(struct operation o __attribute__((unused)), \
                                   struct lane *x __attribute__((unused)))

ALWAYS_INLINE unsigned bits_of(enum type type)
{
    return type_table[type].bits;
}

ALWAYS_INLINE bool is_signed(enum type type)
{
    return type_table[type].kind == KIND_SIGNED;
}

ALWAYS_INLINE bool is_float(enum type type)
{
    return type_table[type].kind == KIND_FLOAT;
}

ALWAYS_INLINE bool is_pair(enum type type)
{
    return type_table[type].elements == 2;
}

/* The 8-bit floats have no type of their own, so their pairs stand for them. */
ALWAYS_INLINE enum type element_of(enum type type)
{
    switch (type) {
    case TYPE_U16X2: return TYPE_U16;
    case TYPE_S16X2: return TYPE_S16;
    case TYPE_F16X2: return TYPE_F16;
    case TYPE_BF16X2: return TYPE_BF16;
    default: return type;
    }
}

ALWAYS_INLINE word all_bits(enum type type)
{
    return (word)low_bits(bits_of(type));
}

ALWAYS_INLINE word top_bit(enum type type)
{
    return all_bits(type) ^ all_bits(type) >> 1;
}

ALWAYS_INLINE word extend(enum type type, word value)
{
    word sign = is_signed(type) ? top_bit(type) : 0;
    return bits_of(type) >= WORD_BITS ? value : ((value & all_bits(type)) ^ sign) - sign;
}

ALWAYS_INLINE bool is_below(enum type type, word a, word b)
{
    return is_signed(type) ? (signed_word)a < (signed_word)b : a < b;
}

ALWAYS_INLINE word smaller(word a, word b)
{
    return a < b ? a : b;
}

/* Shifts by any amount. */
ALWAYS_INLINE word shift_left(word value, word amount)
{
    return amount < WORD_BITS ? value << amount % WORD_BITS : 0;
}

ALWAYS_INLINE word shift_right(word value, word amount)
{
    return amount < WORD_BITS ? value >> amount % WORD_BITS : 0;
}

ALWAYS_INLINE word ones(word count)
{
    return ~shift_left(~(word)0, count);
}
