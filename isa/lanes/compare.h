/* Comparisons and tests in one lane. */
#pragma once

#include "isa/lanes/formats.h"

/* Each unordered comparison is the opposite of an ordered one. */
#define COMPARED(comparison, a, b)                         \
    switch (comparison) {                                  \
    case COMPARE_EQ: return (a) == (b);                    \
    case COMPARE_NE: return ((a) < (b)) | ((a) > (b));     \
    case COMPARE_LT: return (a) < (b);                     \
    case COMPARE_LE: return (a) <= (b);                    \
    case COMPARE_GT: return (a) > (b);                     \
    case COMPARE_GE: return (a) >= (b);                    \
    case COMPARE_EQU: return !(((a) < (b)) | ((a) > (b))); \
    case COMPARE_NEU: return (a) != (b);                   \
    case COMPARE_LTU: return !((a) >= (b));                \
    case COMPARE_LEU: return !((a) > (b));                 \
    case COMPARE_GTU: return !((a) <= (b));                \
    case COMPARE_GEU: return !((a) < (b));                 \
    case COMPARE_NUM: return ((a) < (b)) | ((a) >= (b));   \
    default: return !(((a) < (b)) | ((a) >= (b)));         \
    }

ALWAYS_INLINE bool comparison_holds(struct operation o, word a, word b)
{
    if (o.type == TYPE_F64) {
        double left = f64_value(a), right = f64_value(b);
        COMPARED(o.compare, left, right)
    }
    if (is_float(o.type)) {
        float left = to_float(o.type, flush_if_asked(o, a));
        float right = to_float(o.type, flush_if_asked(o, b));
        COMPARED(o.compare, left, right)
    }
    word bias = is_signed(o.type) ? 0 : ~(~(word)0 >> 1);
    signed_word left = (signed_word)(a ^ bias), right = (signed_word)(b ^ bias);
    COMPARED(o.compare, left, right)
}

/* Joins one predicate, or a warp's, with another. Without a variant, the other is false. */
ALWAYS_INLINE uint32_t predicates_joined(enum variant variant, uint32_t a, uint32_t b)
{
    return (a & b & -(uint32_t)(variant != VARIANT_XOR)) |
           ((a ^ b) & -(uint32_t)(variant != VARIANT_AND));
}

/* Only the comparison: predicates are joined for the whole warp at once. */
LANE_FUNCTION(SETP)
{
    return comparison_holds(o, x->a, x->b);
}

LANE_FUNCTION(SET)
{
    word truth = is_float(o.type) ? float_one(o.type) : ~(word)0;
    o.type = o.second_type;
    return predicates_joined(o.variant, comparison_holds(o, x->a, x->b), (uint32_t)x->c) ? truth
                                                                                         : 0;
}

LANE_FUNCTION(TESTP)
{
    word size = (word)float_magnitude(o.type, x->a), infinity = float_infinity(o.type);
    bool subnormal = size && float_is_tiny(o.type, x->a);
    switch (o.variant) {
    case VARIANT_FINITE: return size < infinity;
    case VARIANT_INFINITE: return size == infinity;
    case VARIANT_NUMBER: return size <= infinity;
    case VARIANT_NOTANUMBER: return size > infinity;
    case VARIANT_NORMAL: return size < infinity && !subnormal; /* PTX counts zeros as normal. */
    default: return subnormal;
    }
}
