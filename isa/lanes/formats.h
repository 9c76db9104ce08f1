/* Floats as bits: their classes, and the ways to and from the host's float and double. The host
 * only ever rounds to nearest. */
#pragma once

#include <math.h>
#include <string.h>

#include "isa/lanes/lane.h"
#include "isa/lanes/softfloat.h"

ALWAYS_INLINE float power_of_two(int32_t exponent)
{
    return f32_value((uint32_t)(exponent + 127) << 23);
}

ALWAYS_INLINE word float_least_normal(enum type type)
{
    return (word)(UINT64_C(1) << format_of(type).fraction_bits);
}

ALWAYS_INLINE word float_infinity(enum type type)
{
    return top_bit(type) - float_least_normal(type);
}

ALWAYS_INLINE word float_one(enum type type)
{
    return float_infinity(type) >> 1 & float_infinity(type);
}

/* The only NaN that arithmetic on 32 bits or fewer gives. */
ALWAYS_INLINE word float_nan(enum type type)
{
    return top_bit(type) - 1;
}

/* Signed, because vectors compare signed integers more cheaply. */
ALWAYS_INLINE signed_word float_magnitude(enum type type, word bits)
{
    return (signed_word)(bits & (top_bit(type) - 1));
}

ALWAYS_INLINE bool float_is_nan(enum type type, word bits)
{
    return float_magnitude(type, bits) > (signed_word)float_infinity(type);
}

ALWAYS_INLINE bool float_is_tiny(enum type type, word bits)
{
    return float_magnitude(type, bits) < (signed_word)float_least_normal(type);
}

ALWAYS_INLINE word float_flush(enum type type, word bits)
{
    return bits & (top_bit(type) | -(word)((bits & float_infinity(type)) != 0));
}

ALWAYS_INLINE word flush_if_asked(struct operation o, word bits)
{
    return o.flags & FLAG_FTZ ? float_flush(o.type, bits) : bits;
}

/* Applies sat and relu to a result. */
ALWAYS_INLINE word clamp_if_asked(struct operation o, word bits)
{
    if (o.flags & FLAG_SAT) /* NaNs and negative numbers all lie above infinity. */
        return bits > float_infinity(o.type) ? 0 : smaller(bits, float_one(o.type));
    return o.flags & FLAG_RELU && bits & top_bit(o.type) ? 0 : bits;
}

ALWAYS_INLINE bool is_directed(enum rounding mode)
{
    return mode == ROUND_RZ || mode == ROUND_RM || mode == ROUND_RP;
}

ALWAYS_INLINE float f16_value(uint32_t bits)
{
    uint32_t moved = (bits & 0x7fff) << 13;
    uint32_t special = (int32_t)moved >= 0x7c00 << 13 ? 0x7f800000 : 0;
    return f32_value(f32_bits(f32_value(moved) * 0x1p112f) | special | (bits & 0x8000) << 16);
}

/* Rounds to nearest. Adding a power of two 13 places up makes the host drop the right bits. */
ALWAYS_INLINE uint32_t f16_bits(float value)
{
    float magnitude = fabsf(value) < 0x1p16f ? fabsf(value) : 0x1p16f;
    uint32_t power = f32_bits(magnitude > 0x1p-14f ? magnitude : 0x1p-14f) & 0x7f800000;
    uint32_t units = f32_bits(magnitude + f32_value(power + (13 << 23))) & 0xfff;
    uint32_t bits = ((power - f32_bits(0x1p-14f)) >> 13) + units;
    return isnan(value) ? 0x7fff : bits | (f32_bits(value) >> 16 & 0x8000);
}

ALWAYS_INLINE uint32_t bf16_bits(float value)
{
    uint32_t bits = f32_bits(value);
    return isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Exact, for f16, bf16, tf32 and f32. */
ALWAYS_INLINE float to_float(enum type type, word bits)
{
    return type == TYPE_F16    ? f16_value((uint32_t)bits)
           : type == TYPE_BF16 ? f32_value(bits << 16)
           : type == TYPE_TF32 ? f32_value(bits >> TF32_PADDING << TF32_PADDING)
                               : f32_value(bits);
}

ALWAYS_INLINE double to_double(enum type type, word bits)
{
    return type == TYPE_F64 ? f64_value(bits) : to_float(type, bits);
}

/* The nearest f16, bf16 or f32. */
ALWAYS_INLINE word from_float(enum type type, float value)
{
    return type == TYPE_F16    ? f16_bits(value)
           : type == TYPE_BF16 ? bf16_bits(value)
           : isnan(value)      ? (uint32_t)float_nan(TYPE_F32)
                               : f32_bits(value);
}

/* Rounds to f32 in any mode, by stepping back from the nearest where that is on the wrong side. */
ALWAYS_INLINE float narrow(double value, enum rounding mode)
{
    float nearest = (float)value;
    uint32_t bits = f32_bits(nearest), upward = (int32_t)bits < 0 ? -1 : 1;
    switch (mode) {
    case ROUND_RZ: return f32_value(bits - (fabs((double)nearest) > fabs(value)));
    case ROUND_RM: return f32_value(bits - (nearest > value ? upward : 0));
    case ROUND_RP: return f32_value(bits + (nearest < value ? upward : 0));
    default: return nearest;
    }
}

/* Sums rounded to odd: inexact ones end in a 1, so that a later, coarser rounding is right. The
 * error term is Knuth's two-sum, and is a NaN when the sum is not finite. */
#define DEFINE_SUM_TO_ODD(name, real, integer, to_bits, to_value)                       \
    ALWAYS_INLINE real name(real a, real b)                                             \
    {                                                                                   \
        real sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);      \
        integer overshot = (to_bits(sum) ^ to_bits(error)) >> (8 * sizeof sum - 1);     \
        return islessgreater(error, 0) ? to_value((to_bits(sum) - overshot) | 1) : sum; \
    }
DEFINE_SUM_TO_ODD(f32_sum_to_odd, float, uint32_t, f32_bits, f32_value)
DEFINE_SUM_TO_ODD(f64_sum_to_odd, double, uint64_t, f64_bits, f64_value)

ALWAYS_INLINE float narrow_to_odd(double value)
{
    float truncated = narrow(value, ROUND_RZ);
    return f32_value(f32_bits(truncated) | (truncated != value));
}

/* f64 arithmetic passes on its first NaN operand, made quiet, and has its own NaN otherwise. */
ALWAYS_INLINE word f64_result(word result, word first, word second, word third)
{
    word nan = (word)UINT64_C(0xfff8000000000000);
    nan = isnan(f64_value(third)) ? third : nan;
    nan = isnan(f64_value(second)) ? second : nan;
    nan = isnan(f64_value(first)) ? first : nan;
    return isnan(f64_value(result)) ? nan | float_least_normal(TYPE_F64) >> 1 : result;
}
