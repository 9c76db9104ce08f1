/* Vector handlers for the common operations that need 64 bits. */
#include "isa/lanes/hot.h"

// clang-format off
#define HOT(X)                                                                              \
    X(addc, ADDC, U64) X(neg, NEG, U64) X(mul_hi, MUL, U64, .variant = VARIANT_HI)          \
    X(div_u64, DIV, U64) X(rem_u64, REM, U64)                                               \
    X(div_s64, DIV, S64) X(rem_s64, REM, S64) X(clz, CLZ, U64) X(brev, BREV, U64)           \
    X(min_u64, MIN, U64) X(min_s64, MIN, S64) X(max_u64, MAX, U64) X(max_s64, MAX, S64)     \
    X(and, AND, U64) X(or, OR, U64) X(xor, XOR, U64) X(not, NOT, U64) X(selp, SELP, U64)    \
    X(shl, SHL, U64) X(shr_u64, SHR, U64) X(shr_s64, SHR, S64)                              \
    X(bfi, BFI, U64) X(popc, POPC, U64)                                                     \
    EQUALITIES(X, U64) ORDERINGS(X, U64) ORDERINGS(X, S64)                                  \
                                                                                            \
    X(add_f64, ADD, F64) X(sub_f64, SUB, F64) X(mul_f64, MUL, F64) X(fma_f64, FMA, F64)     \
    X(div_f64, DIV, F64) X(sqrt_f64, SQRT, F64) X(rcp_f64, RCP, F64)                        \
    X(min_f64, MIN, F64) X(max_f64, MAX, F64) X(abs_f64, ABS, F64) X(neg_f64, NEG, F64)     \
    X(rcp_coarse, RCP, F64, .round = ROUND_APPROX, .flags = FLAG_FTZ)                       \
    X(rsqrt_coarse, RSQRT, F64, .flags = FLAG_FTZ)                                          \
    FLOAT_COMPARISONS(X, F64, 0)                                                            \
    COMPARISON(X, NAN, F64, 0) X(copysign, COPYSIGN, F64) X(rsqrt_f64, RSQRT, F64)          \
    CONVERSION(X, F64, F32, NONE) CONVERSION(X, F32, F64, NONE)                             \
    CONVERSION(X, F64, S32, NONE) CONVERSION(X, F64, U32, NONE) CONVERSION(X, F64, U64, NONE) \
    CONVERSION(X, F64, S64, NONE) CONVERSION(X, S32, F64, RZI) CONVERSION(X, S32, F64, RNI) \
    CONVERSION(X, F64, F64, RNI) CONVERSION(X, F64, F64, RZI) CONVERSION(X, F64, F64, RMI)  \
    CONVERSION(X, S64, F64, RNI) CONVERSION(X, S64, F64, RZI) CONVERSION(X, U32, F64, RZI)  \
    CONVERSION(X, F32, U64, NONE) CONVERSION(X, F32, S64, NONE)                             \
    CONVERSION(X, F32, U64, RP) CONVERSION(X, U64, F32, RZI)
// clang-format on

DEFINE_HOT_LIST(hot_wide, HOT, AS_TEMPLATE)
