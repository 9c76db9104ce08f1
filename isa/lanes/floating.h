/* Exactly rounded floating-point arithmetic in one lane. */
#pragma once

#include "isa/lanes/formats.h"

ALWAYS_INLINE uint64_t soft_fused(struct operation o, word a, word b, word c)
{
    struct real product = real_multiply(real_unpack(o.type, a), real_unpack(o.type, b));
    return real_round(o.type, real_add(product, real_unpack(o.type, c), o.round), o.round, o.flags);
}

/* Add, multiply and fma are all a * b + c; these pick the host's own where it is the same. */
ALWAYS_INLINE word f64_fused(struct operation o, word a, word b, word c)
{
    if (is_directed(o.round))
        return (word)soft_fused(o, a, b, c);
    double x = f64_value(a), y = f64_value(b), z = f64_value(c);
    return (word)f64_bits(o.op == OP_FMA ? fma(x, y, z) : o.op == OP_MUL ? x * y : x + z);
}

ALWAYS_INLINE float f32_fused(struct operation o, float a, float b, float c)
{
    if (!is_directed(o.round))
        return o.op == OP_FMA ? fmaf(a, b, c) : o.op == OP_MUL ? a * b : a + c;
    double product = (double)a * b;
    if (o.op == OP_MUL)
        return narrow(product, o.round);
    /* Rounding down, terms that cancel give -0. */
    return narrow(o.round == ROUND_RM ? -f64_sum_to_odd(-product, -c) : f64_sum_to_odd(product, c),
                  o.round);
}

/* A float that rounds to the right f16 or bf16. It has over twice their precision, which is
 * enough for a lone sum or product. */
ALWAYS_INLINE float half_fused(struct operation o, float a, float b, float c)
{
    if (o.type == TYPE_F16 && o.op == OP_FMA)
        return f32_sum_to_odd(a * b, c);
    if (o.op == OP_FMA)
        return narrow_to_odd(f64_sum_to_odd((double)a * b, c));
    return o.op == OP_MUL ? a * b : a + c;
}

/* A result is flushed if it is tiny when rounded at full precision, as twice its value is. */
ALWAYS_INLINE word flush_result(enum type type, word bits, word twice)
{
    bool tiny = float_magnitude(type, twice) < (signed_word)(2 * float_least_normal(type));
    return bits & (top_bit(type) | -(word)!tiny);
}

ALWAYS_INLINE word float_fused(struct operation o, word a, word b, word c)
{
    if (o.type == TYPE_F64)
        return f64_result(f64_fused(o, a, b, c), b, c, a);
    if (o.type != TYPE_F32 && is_directed(o.round))
        return clamp_if_asked(o, (word)soft_fused(o, a, b, c));
    float x = to_float(o.type, flush_if_asked(o, a)), y = to_float(o.type, flush_if_asked(o, b));
    float z = to_float(o.type, flush_if_asked(o, c));
    float result = o.type == TYPE_F32 ? f32_fused(o, x, y, z) : half_fused(o, x, y, z);
    word bits = from_float(o.type, result);
    if (o.flags & FLAG_FTZ)
        bits = flush_result(o.type, bits,
                            o.type == TYPE_F32 ? f32_bits(f32_fused(o, x + x, y, z + z))
                                               : from_float(o.type, result + result));
    return clamp_if_asked(o, bits);
}

ALWAYS_INLINE word float_add(struct operation o, word a, word b)
{
    return float_fused(o, a, float_one(o.type), b);
}

/* An f64 NaN keeps its sign. */
ALWAYS_INLINE word float_negated(enum type type, word bits)
{
    return type == TYPE_F64 && float_is_nan(type, bits) ? bits : bits ^ top_bit(type);
}

ALWAYS_INLINE word float_multiply(struct operation o, word a, word b)
{
    /* The zero that leaves the sign of a zero product alone. */
    return float_fused(o, a, b, o.round == ROUND_RM ? 0 : top_bit(o.type));
}

ALWAYS_INLINE word float_divide(struct operation o, word a, word b)
{
    a = flush_if_asked(o, a);
    b = flush_if_asked(o, b);
    word result;
    if (is_directed(o.round))
        result = (word)real_round(
            o.type, real_divide(real_unpack(o.type, a), real_unpack(o.type, b)), o.round, o.flags);
    else if (o.type == TYPE_F64)
        result = (word)f64_bits(f64_value(a) / f64_value(b));
    else
        result = from_float(o.type, f32_value(a) / f32_value(b));
    if (o.type == TYPE_F32 && o.flags & FLAG_FTZ && !is_directed(o.round) && o.op == OP_DIV)
        return flush_result(o.type, result, f32_bits(2 * f32_value(a) / f32_value(b)));
    return o.type == TYPE_F64 ? f64_result(result, a, b, b) : flush_if_asked(o, result);
}

ALWAYS_INLINE word float_square_root(struct operation o, word a)
{
    a = flush_if_asked(o, a);
    word result;
    if (is_directed(o.round))
        result = (word)real_round(o.type, real_square_root(real_unpack(o.type, a)), o.round, 0);
    else if (o.type == TYPE_F64)
        result = (word)f64_bits(sqrt(f64_value(a)));
    else
        result = from_float(o.type, sqrtf(f32_value(a)));
    return o.type == TYPE_F64 ? f64_result(result, a, a, a) : result;
}

/* The result of abs or neg, which are arithmetic and so treat a NaN as an addition does. */
ALWAYS_INLINE word float_with_sign(struct operation o, word a, word sign)
{
    word result = flush_if_asked(o, (word)float_magnitude(o.type, a) | (sign & top_bit(o.type)));
    if (o.type == TYPE_F64)
        return f64_result(result, a, a, a);
    return float_is_nan(o.type, a) ? float_nan(o.type) : result;
}

/* An integer that sorts as the float does, with -0 below +0. */
ALWAYS_INLINE signed_word float_rank(enum type type, word bits)
{
    return bits & top_bit(type) ? ~float_magnitude(type, bits) : float_magnitude(type, bits);
}

ALWAYS_INLINE word float_extreme(struct operation o, word a, word b)
{
    word sign = o.flags & FLAG_XORSIGN ? (a ^ b) & top_bit(o.type) : 0;
    a = flush_if_asked(o, o.flags & FLAG_ABS ? (word)float_magnitude(o.type, a) : a);
    b = flush_if_asked(o, o.flags & FLAG_ABS ? (word)float_magnitude(o.type, b) : b);
    bool a_nan = float_is_nan(o.type, a), b_nan = float_is_nan(o.type, b);
    signed_word a_rank = float_rank(o.type, a), b_rank = float_rank(o.type, b);
    word chosen = (o.op == OP_MIN ? a_rank < b_rank : a_rank > b_rank) ? a : b;
    chosen = a_nan ? b : chosen;
    chosen = b_nan ? a : chosen;
    if (o.type == TYPE_F64)
        return f64_result(chosen, b, a, a);
    bool nan = o.flags & FLAG_KEEP_NAN ? a_nan | b_nan : a_nan & b_nan;
    return nan ? float_nan(o.type) : chosen | sign;
}

LANE_FUNCTION(FMA)
{
    return float_fused(o, x->a, x->b, x->c);
}

LANE_FUNCTION(COPYSIGN)
{
    return (x->a & top_bit(o.type)) | (word)float_magnitude(o.type, x->b);
}
