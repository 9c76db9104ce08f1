/* Integer arithmetic in one lane. */
#pragma once

#include "isa/lanes/lane.h"

ALWAYS_INLINE word integer_highest(enum type type)
{
    return all_bits(type) >> is_signed(type);
}

ALWAYS_INLINE word integer_lowest(enum type type)
{
    return is_signed(type) ? ~integer_highest(type) : 0;
}

ALWAYS_INLINE bool integer_is_negative(enum type type, word value)
{
    return is_below(type, value, 0);
}

ALWAYS_INLINE word saturate_s32(int64_t value)
{
    return (word)(value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value);
}

ALWAYS_INLINE word integer_add(struct operation o, word a, word b)
{
    return o.flags & FLAG_SAT ? saturate_s32((int64_t)(int32_t)a + (int32_t)b) : a + b;
}

ALWAYS_INLINE word integer_subtract(struct operation o, word a, word b)
{
    return o.flags & FLAG_SAT ? saturate_s32((int64_t)(int32_t)a - (int32_t)b) : a - b;
}

/* Needs 64-bit words for the hi and wide forms. */
ALWAYS_INLINE word integer_multiply(struct operation o, word a, word b)
{
    if (o.variant != VARIANT_HI)
        return a * b;
    if (bits_of(o.type) < 64)
        return a * b >> bits_of(o.type);
    if (is_signed(o.type))
        return (word)((__int128)(signed_word)a * (signed_word)b >> 64);
    return (word)((unsigned __int128)a * b >> 64);
}

ALWAYS_INLINE word integer_absolute(enum type type, word value)
{
    return integer_is_negative(type, value) ? -value : value;
}

ALWAYS_INLINE word integer_quotient(enum type type, word a, word b)
{
    word dividend = integer_absolute(type, a), divisor = integer_absolute(type, b) | (b == 0);
    /* A double holds enough of a 32-bit quotient, and hosts divide doubles in vectors. */
    word quotient = bits_of(type) <= 32
                        ? (uint32_t)((double)(uint32_t)dividend / (double)(uint32_t)divisor)
                        : dividend / divisor;
    return integer_is_negative(type, a ^ b) ? -quotient : quotient;
}

/* PTX leaves a zero divisor's result open; the hardware's sequences give all ones. */
ALWAYS_INLINE word integer_divide(enum type type, word a, word b)
{
    return integer_quotient(type, a, b) | -(word)(b == 0);
}

ALWAYS_INLINE word integer_extreme(struct operation o, word a, word b)
{
    word chosen = (o.op == OP_MIN ? is_below(o.type, a, b) : is_below(o.type, b, a)) ? a : b;
    return o.flags & FLAG_RELU && integer_is_negative(o.type, chosen) ? 0 : chosen;
}

LANE_FUNCTION(ADDC)
{
    word partial = extend(o.type, x->a + x->b), sum = extend(o.type, partial + x->c);
    x->carry = (partial < x->a) | (sum < partial);
    return sum;
}

LANE_FUNCTION(MAD)
{
    return integer_add(o, integer_multiply(o, x->a, x->b), x->c);
}

/* The `bits` bits from `position` up, extended by the sign of `type`. */
ALWAYS_INLINE word integer_field(enum type type, word value, unsigned position, unsigned bits)
{
    word sign = is_signed(type) ? (word)1 << (bits - 1) : 0;
    return ((value >> position & (word)low_bits(bits)) ^ sign) - sign;
}

LANE_FUNCTION(MUL24)
{
    word product = integer_field(o.type, x->a, 0, 24) * integer_field(o.type, x->b, 0, 24);
    return o.variant == VARIANT_HI ? product >> 16 : product;
}

LANE_FUNCTION(SAD)
{
    return x->c + (is_below(o.type, x->a, x->b) ? x->b - x->a : x->a - x->b);
}

LANE_FUNCTION(REM)
{
    return (x->a - integer_quotient(o.type, x->a, x->b) * x->b) | -(word)(x->b == 0);
}

LANE_FUNCTION(DP4A)
{
    word sum = x->c;
    for (unsigned at = 0; at < 32; at += 8)
        sum += integer_field(o.type, x->a, at, 8) * integer_field(o.second_type, x->b, at, 8);
    return sum;
}

LANE_FUNCTION(DP2A)
{
    word sum = x->c, bytes = o.variant == VARIANT_HI ? x->b >> 16 : x->b;
    for (unsigned at = 0; at < 16; at += 8)
        sum += integer_field(o.type, x->a, 2 * at, 16) * integer_field(o.second_type, bytes, at, 8);
    return sum;
}
