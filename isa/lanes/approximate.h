/* The special-function unit in one lane. Each function is a series of our own, so that every host
 * gives the same bits; they are closer to the truth than the hardware's, and not the same. */
#pragma once

#include "isa/lanes/floating.h"
#include "util/alloc.h"

/* Coefficients from the highest power down. */
ALWAYS_INLINE float polynomial(float x, const float *coefficients, size_t count)
{
    float sum = coefficients[0];
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++)
        sum = fmaf(sum, x, coefficients[i]);
    return sum;
}

#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, COUNT_OF(coefficients))

ALWAYS_INLINE float approximate_exp2(float x)
{
    /* (ln 2)^n / n! */
    static const float series[] = {1.52527338e-5f, 1.54035304e-4f, 1.33335581e-3f, 9.61812911e-3f,
                                   5.55041087e-2f, 0.240226507f,   0.693147181f,   1};
    float bounded = x > -160 ? x : -160;
    bounded = bounded < 160 ? bounded : 160;
    float whole = rintf(bounded);
    int32_t exponent = (int32_t)whole, half = exponent >> 1;
    float result = POLYNOMIAL(bounded - whole, series) * power_of_two(half);
    return isnan(x) ? x : result * power_of_two(exponent - half);
}

ALWAYS_INLINE float approximate_log2(float x)
{
    /* 2 / (n ln 2) for odd n: the series of log2((1 + s) / (1 - s)). */
    static const float series[] = {0.320598898f, 0.412198583f, 0.577078016f, 0.961796694f,
                                   2.88539008f};
    bool tiny = x < 0x1p-126f;
    uint32_t bits = f32_bits(tiny ? x * 0x1p24f : x);
    int32_t exponent = (int32_t)(bits - f32_bits((float)M_SQRT1_2)) >> 23;
    float near_one = f32_value(bits - ((uint32_t)exponent << 23));
    float s = (near_one - 1) / (near_one + 1);
    float result = fmaf(s, POLYNOMIAL(s * s, series), (float)(exponent - (tiny ? 24 : 0)));
    result = x == INFINITY ? x : result;
    result = x == 0 ? -INFINITY : result;
    return x >= 0 ? result : NAN;
}

/* For angles of up to a quarter turn either way. */
ALWAYS_INLINE float quarter_sine(float turns)
{
    /* (2 pi)^n / n! for odd n, with alternating signs. */
    static const float series[] = {3.81995258f, -15.0946426f, 42.0586939f, -76.7058598f,
                                   81.6052493f, -41.3417022f, 6.28318531f};
    float sine = fabsf(turns) * POLYNOMIAL(turns * turns, series);
    return copysignf(((sine > 1) | (fabsf(turns) == 0.25f)) ? 1 : sine, turns);
}

LANE_FUNCTION(SIN_TURNS)
{
    float angle = f32_value(float_flush(TYPE_F32, x->a)), size = fabsf(angle);
    float turns = size - rintf(size);
    float sine = quarter_sine(fabsf(turns) > 0.25f ? copysignf(0.5f, turns) - turns : turns);
    return from_float(TYPE_F32, sine * copysignf(1, angle));
}

LANE_FUNCTION(COS_TURNS)
{
    float angle = f32_value(x->a);
    return from_float(TYPE_F32, quarter_sine(0.25f - fabsf(angle - rintf(angle))));
}

/* As the compiler's own code does it, so that PTX and machine code agree. */
ALWAYS_INLINE word radians_to_turns(word radians)
{
    return f32_bits(narrow((double)f32_value(radians) * (float)(0.5 / M_PI), ROUND_RZ));
}

LANE_FUNCTION(SIN)
{
    return lane_SIN_TURNS(o, &(struct lane){radians_to_turns(x->a)});
}

LANE_FUNCTION(COS)
{
    return lane_COS_TURNS(o, &(struct lane){radians_to_turns(x->a)});
}

LANE_FUNCTION(EX2)
{
    return flush_if_asked(o, from_float(o.type, approximate_exp2(to_float(o.type, x->a))));
}

LANE_FUNCTION(LG2)
{
    return from_float(TYPE_F32, approximate_log2(f32_value(flush_if_asked(o, x->a))));
}

LANE_FUNCTION(TANH)
{
    static const float series[] = {62.0f / 2835, -17.0f / 315, 2.0f / 15, -1.0f / 3, 1};
    float value = to_float(o.type, x->a), size = fabsf(value);
    float large = 1 - 2 / (approximate_exp2(size * (float)(2 * M_LOG2E)) + 1);
    float small = size * POLYNOMIAL(size * size, series);
    return from_float(o.type, copysignf(size < 0.25f ? small : large, value));
}

/* The approximate, flushing f64 forms of rcp and rsqrt read and write only the high word. */
ALWAYS_INLINE bool is_coarse(struct operation o)
{
    return o.type == TYPE_F64 && o.flags & FLAG_FTZ &&
           (o.op == OP_RSQRT || o.round == ROUND_APPROX);
}

ALWAYS_INLINE double coarse_operand(word bits)
{
    return f64_value(float_flush(TYPE_F64, bits & ~(word)UINT32_MAX));
}

ALWAYS_INLINE word coarse_result(double value)
{
    word rounded = float_flush(TYPE_F64, (word)f64_bits(value) + 0x80000000);
    return (isnan(value) ? float_nan(TYPE_F64) : rounded) & ~(word)UINT32_MAX;
}

LANE_FUNCTION(RCP)
{
    if (is_coarse(o))
        return coarse_result(1 / coarse_operand(x->a));
    if (o.type == TYPE_F64)
        o.flags = 0;
    return float_divide(o, float_one(o.type), x->a);
}

LANE_FUNCTION(SQRT)
{
    return float_square_root(o, x->a);
}

LANE_FUNCTION(RSQRT)
{
    if (is_coarse(o))
        return coarse_result(1 / sqrt(coarse_operand(x->a)));
    if (o.type == TYPE_F64)
        return f64_result((word)f64_bits(1 / sqrt(f64_value(x->a))), x->a, x->a, x->a);
    return from_float(TYPE_F32, 1 / sqrtf(f32_value(flush_if_asked(o, x->a))));
}

/* a * (1 / b), whose reciprocal is flushed when b is past 2^126. */
ALWAYS_INLINE word approximate_divide(struct operation o, word a, word b)
{
    return float_divide(o, a,
                        fabsf(f32_value(b)) > 0x1p126f ? f32_bits(f32_value(b) * INFINITY) : b);
}

/* The quick division sequence is right when no step of it can leave the normal range. */
LANE_FUNCTION(FCHK)
{
    int32_t a = (int32_t)(x->a >> 23 & 0xff) - 127, b = (int32_t)(x->b >> 23 & 0xff) - 127;
    return (a <= -103) | (a >= 128) | (b <= -127) | (b >= 125) | (a - b <= -125) | (a - b >= 127);
}
