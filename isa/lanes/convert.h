/* cvt in one lane. */
#pragma once

#include "isa/lanes/floating.h"
#include "isa/lanes/integer.h"

ALWAYS_INLINE word integer_to_integer(struct operation o, word value)
{
    if (!(o.flags & FLAG_SAT))
        return value;
    if (integer_is_negative(o.second_type, value))
        return is_below(TYPE_S64, value, integer_lowest(o.type)) ? integer_lowest(o.type) : value;
    return smaller(value, integer_highest(o.type));
}

/* Exact up to 53 bits, and rounded to odd beyond. */
ALWAYS_INLINE double integer_as_double(enum type type, word value)
{
    if (bits_of(type) <= 32)
        return is_signed(type) ? (double)(int32_t)value : (double)(uint32_t)value;
    uint32_t high = (uint32_t)((uint64_t)value >> 32);
    return f64_sum_to_odd((is_signed(type) ? (double)(int32_t)high : (double)high) * 0x1p32,
                          (uint32_t)value);
}

ALWAYS_INLINE word integer_to_float(struct operation o, word value)
{
    bool negatives = is_signed(o.second_type), short_enough = bits_of(o.second_type) <= 32;
    if (o.type == TYPE_F64 && short_enough)
        return (word)f64_bits(integer_as_double(o.second_type, value));
    if (o.type == TYPE_F64 && !is_directed(o.round))
        return (word)f64_bits(negatives ? (double)(signed_word)value : (double)value);
    if (short_enough && o.type != TYPE_BF16 && !is_directed(o.round)) {
        /* An integer that a float cannot hold is past the range of f16 anyway. */
        float nearest = negatives ? (float)(int32_t)value : (float)(uint32_t)value;
        return o.type == TYPE_F32 ? f32_bits(nearest) : f16_bits(nearest);
    }
    if (o.type == TYPE_F32)
        return f32_bits(narrow(integer_as_double(o.second_type, value), o.round));
    uint64_t whole = negatives ? (uint64_t)(signed_word)value : value;
    return (word)real_round(o.type, real_from_integer(whole, negatives), o.round, 0);
}

ALWAYS_INLINE bool is_integral(enum rounding mode)
{
    return mode == ROUND_RNI || mode == ROUND_RZI || mode == ROUND_RMI || mode == ROUND_RPI;
}

ALWAYS_INLINE float f32_whole(float x, enum rounding mode)
{
    return mode == ROUND_RNI   ? rintf(x)
           : mode == ROUND_RMI ? floorf(x)
           : mode == ROUND_RPI ? ceilf(x)
                               : truncf(x);
}

ALWAYS_INLINE double f64_whole(double x, enum rounding mode)
{
    return mode == ROUND_RNI   ? rint(x)
           : mode == ROUND_RMI ? floor(x)
           : mode == ROUND_RPI ? ceil(x)
                               : trunc(x);
}

/* Saturates. A NaN gives 0, or the top bit alone when either type has 64 bits. */
ALWAYS_INLINE word float_to_integer(struct operation o, word bits)
{
    word highest = integer_highest(o.type), lowest = integer_lowest(o.type);
    double past = 2 * (double)((highest >> 1) + 1), least = (double)(signed_word)lowest;
    if (o.second_type != TYPE_F64 && bits_of(o.type) <= 32) {
        float whole = f32_whole(to_float(o.second_type, bits), o.round);
        float inside = ((whole >= (float)least) & (whole < (float)past)) ? whole : 0;
        word result = is_signed(o.type) ? (word)(int32_t)inside : (uint32_t)inside;
        result = whole < (float)least ? lowest : result;
        return whole >= (float)past ? highest : result;
    }
    double whole = f64_whole(to_double(o.second_type, bits), o.round);
    double inside = ((whole >= least) & (whole < past)) ? whole : 0;
    word result = o.type == TYPE_S32  ? (word)(int32_t)inside
                  : is_signed(o.type) ? (word)(int64_t)inside
                                      : (word)inside;
    result = whole < least ? lowest : result;
    result = whole >= past ? highest : result;
    return isnan(whole) ? top_bit(o.type) : result;
}

/* Conversions to and from f64 keep a NaN's sign and the top of its payload. */
ALWAYS_INLINE word nan_converted(enum type to, enum type from, word bits)
{
    uint64_t payload = (uint64_t)bits << (64 - format_of(from).fraction_bits) | UINT64_C(1) << 63;
    return (bits & top_bit(from) ? top_bit(to) : 0) | float_infinity(to) |
           (word)(payload >> (64 - format_of(to).fraction_bits));
}

ALWAYS_INLINE bool is_eight_bit(enum type type)
{
    return type == TYPE_E4M3X2 || type == TYPE_E5M2X2;
}

ALWAYS_INLINE word float_rounded(struct operation o, word bits)
{
    enum type from = o.second_type;
    if (is_integral(o.round))
        return from == TYPE_F64 ? (word)f64_bits(f64_whole(f64_value(bits), o.round))
                                : from_float(o.type, f32_whole(to_float(from, bits), o.round));
    if (o.type == TYPE_F64)
        return (word)f64_bits(to_double(from, bits));
    if (o.type == TYPE_F32)
        return from_float(o.type, from == TYPE_F64 ? narrow(f64_value(bits), o.round)
                                                   : to_float(from, bits));
    if (o.round == ROUND_RNA && !(o.flags & FLAG_SATFINITE))
        return (bits + (1 << (TF32_PADDING - 1))) >> TF32_PADDING;
    if ((o.type == TYPE_F16 || o.type == TYPE_BF16) && from != TYPE_F64 && !is_eight_bit(from) &&
        !is_directed(o.round) && !(o.flags & FLAG_SATFINITE))
        return from_float(o.type, to_float(from, bits));
    return (word)real_round(o.type, real_unpack(from, bits), o.round, o.flags & FLAG_SATFINITE);
}

/* Conversions that compile to integer instructions, and so leave a NaN's bits alone. */
ALWAYS_INLINE bool is_copy(struct operation o)
{
    return !o.flags && !is_integral(o.round) &&
           ((o.type == o.second_type && bits_of(o.type) >= 32) ||
            (o.type == TYPE_F32 && o.second_type == TYPE_BF16));
}

ALWAYS_INLINE word float_to_float(struct operation o, word bits)
{
    if (is_copy(o))
        return bits << (bits_of(o.type) - bits_of(o.second_type));
    word result = float_rounded(o, bits);
    if (is_eight_bit(o.type))
        return o.flags & FLAG_RELU && result & 0x80 ? 0 : result;
    /* rna is a short integer sequence too, in which satfinite steps back from all that is not
     * finite. */
    if (o.round == ROUND_RNA && float_is_nan(TYPE_F32, bits))
        result = (bits >> TF32_PADDING) - ((o.flags & FLAG_SATFINITE) != 0);
    if (o.type == TYPE_TF32)
        result <<= TF32_PADDING;
    if (o.type == TYPE_F32 && o.second_type == TYPE_F64 && o.flags & FLAG_FTZ)
        result = flush_result(o.type, result, f32_bits(narrow(2 * f64_value(bits), o.round)));
    else if (o.type == TYPE_F32)
        result = flush_if_asked(o, result);
    if (o.type == TYPE_F64 || o.second_type == TYPE_F64)
        result =
            float_is_nan(o.second_type, bits) ? nan_converted(o.type, o.second_type, bits) : result;
    return clamp_if_asked(o, result);
}

LANE_FUNCTION(CVT)
{
    if (!is_float(o.second_type))
        return is_float(o.type) ? clamp_if_asked(o, integer_to_float(o, x->a))
                                : integer_to_integer(o, x->a);
    /* Hardware flushes by an f32 operation, which it leaves out on the way to f16. */
    bool flush = o.flags & FLAG_FTZ && o.second_type == TYPE_F32 && o.type != TYPE_F16;
    word bits = flush ? from_float(TYPE_F32, f32_value(float_flush(TYPE_F32, x->a))) : x->a;
    return is_float(o.type) ? float_to_float(o, bits) : float_to_integer(o, bits);
}
