/* Vector handlers for the common floating-point operations of up to 32 bits. */
#define LANES_NARROW
#include "isa/lanes/hot.h"

// clang-format off
#define WITH_FTZ(X, name, op, ...) \
    X(name, op, F32, __VA_ARGS__) X(name##_ftz, op, F32, .flags = FLAG_FTZ, __VA_ARGS__)
#define ARITHMETIC(X, type) \
    X(add_##type, ADD, type) X(mul_##type, MUL, type) X(fma_##type, FMA, type)
#define DIRECTED(X, mode)                               \
    X(add_##mode, ADD, F32, .round = ROUND_##mode)      \
    X(fma_##mode, FMA, F32, .round = ROUND_##mode)
#define ONE_IF(X, how) X(set_##how, SET, F32, TYPE_F32, .compare = COMPARE_##how)

#define HOT(X)                                                                             \
    WITH_FTZ(X, add, ADD) WITH_FTZ(X, sub, SUB) WITH_FTZ(X, mul, MUL) WITH_FTZ(X, fma, FMA) \
    WITH_FTZ(X, min, MIN) WITH_FTZ(X, max, MAX) WITH_FTZ(X, abs, ABS) WITH_FTZ(X, neg, NEG) \
    X(add_sat, ADD, F32, .flags = FLAG_SAT) X(fma_sat, FMA, F32, .flags = FLAG_SAT)        \
    DIRECTED(X, RZ) DIRECTED(X, RM) DIRECTED(X, RP) X(mul_rz, MUL, F32, .round = ROUND_RZ) \
    X(copysign, COPYSIGN, F32) X(fchk, FCHK, F32)                                          \
    WITH_FTZ(X, div, DIV) WITH_FTZ(X, div_approx, DIV, .round = ROUND_APPROX)              \
    WITH_FTZ(X, rcp, RCP) WITH_FTZ(X, sqrt, SQRT) WITH_FTZ(X, rsqrt, RSQRT)                \
    WITH_FTZ(X, ex2, EX2) WITH_FTZ(X, lg2, LG2) X(tanh, TANH, F32)                         \
    X(sin, SIN, F32) X(cos, COS, F32) X(sin_turns, SIN_TURNS, F32) X(cos_turns, COS_TURNS, F32) \
    FLOAT_COMPARISONS(X, F32, 0) FLOAT_COMPARISONS(X, F32, FLAG_FTZ)                       \
    COMPARISON(X, NAN, F32, 0)                                                             \
    ONE_IF(X, EQ) ONE_IF(X, NEU) ONE_IF(X, LT) ONE_IF(X, LE) ONE_IF(X, GT) ONE_IF(X, GE)   \
                                                                                           \
    ARITHMETIC(X, F16) ARITHMETIC(X, F16X2) ARITHMETIC(X, BF16X2) X(fma_bf16, FMA, BF16)   \
    X(sub_f16, SUB, F16) X(sub_f16x2, SUB, F16X2)                                          \
    X(min_f16x2, MIN, F16X2) X(max_f16x2, MAX, F16X2)                                      \
    X(abs_f16x2, ABS, F16X2) X(neg_f16x2, NEG, F16X2) X(add_bf16, ADD, BF16)               \
                                                                                           \
    CONVERSION(X, F32, S32, NONE) CONVERSION(X, F32, U32, NONE) CONVERSION(X, F32, U16, NONE) \
    CONVERSION(X, F32, S32, RP) CONVERSION(X, F32, U32, RP) CONVERSION(X, F32, U32, RZ)    \
    CONVERSION(X, S32, F32, RZI) CONVERSION(X, U32, F32, RZI) CONVERSION(X, S32, F32, RNI) \
    CONVERSION(X, S32, F32, RMI) CONVERSION(X, U32, F32, RNI)                              \
    CONVERSION(X, F32, F32, RNI) CONVERSION(X, F32, F32, RZI) CONVERSION(X, F32, F32, RMI) \
    CONVERSION(X, F32, F32, RPI) X(saturate, CVT, F32, TYPE_F32, .flags = FLAG_SAT)        \
    CONVERSION(X, F32, F16, NONE) CONVERSION(X, F16, F32, NONE) CONVERSION(X, F16X2, F32, NONE) \
    CONVERSION(X, F16, S32, NONE) CONVERSION(X, TF32, F32, RNA)                                 \
    CONVERSION(X, F32, BF16, NONE) CONVERSION(X, BF16, F32, NONE) CONVERSION(X, BF16X2, F32, NONE)
// clang-format on

DEFINE_HOT_LIST(hot_floats, HOT, AS_TEMPLATE)
