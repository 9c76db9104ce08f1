/* Vector handlers for the common integer operations of up to 32 bits. */
#define LANES_NARROW
#include "isa/lanes/hot.h"

// clang-format off
#define HOT(X)                                                                     \
    X(add, ADD, U32) X(sub, SUB, U32) X(addc, ADDC, U32) X(neg, NEG, U32)          \
    X(mul, MUL, U32) X(mad, MAD, U32) X(abs, ABS, S32)                             \
    X(div_u32, DIV, U32) X(div_s32, DIV, S32) X(rem_u32, REM, U32) X(rem_s32, REM, S32) \
    X(min_u32, MIN, U32) X(min_s32, MIN, S32) X(max_u32, MAX, U32) X(max_s32, MAX, S32) \
    X(sad_u32, SAD, U32) X(sad_s32, SAD, S32)                                      \
    X(dp4a_u32, DP4A, U32, TYPE_U32) X(dp4a_s32, DP4A, S32, TYPE_S32)              \
    X(and, AND, U32) X(or, OR, U32) X(xor, XOR, U32) X(not, NOT, U32)              \
    X(lop3, LOP3, U32) X(selp, SELP, U32) X(prmt, PRMT, U32)                       \
    X(shl, SHL, U32) X(shr_u32, SHR, U32) X(shr_s32, SHR, S32)                     \
    X(shf_l_wrap, SHF, U32, .variant = VARIANT_LEFT, .flags = FLAG_WRAP)           \
    X(shf_r_wrap, SHF, U32, .variant = VARIANT_RIGHT, .flags = FLAG_WRAP)          \
    X(shf_l, SHF, U32, .variant = VARIANT_LEFT)                                    \
    X(shf_r, SHF, U32, .variant = VARIANT_RIGHT)                                   \
    X(bfe_u32, BFE, U32) X(bfe_s32, BFE, S32) X(bfi, BFI, U32) X(bmsk, BMSK, U32)  \
    X(szext_u32, SZEXT, U32) X(szext_s32, SZEXT, S32)                              \
    X(popc, POPC, U32) X(clz, CLZ, U32) X(brev, BREV, U32) X(bfind, BFIND, U32)    \
    X(bfind_shift, BFIND, U32, .flags = FLAG_SHIFTAMT)                             \
    EQUALITIES(X, U32) ORDERINGS(X, U32) ORDERINGS(X, S32)                         \
                                                                                   \
    X(mov_u16, MOV, U16) X(add_s16, ADD, S16) X(sub_s16, SUB, S16) X(mul_s16, MUL, S16) \
    X(and_u16, AND, U16) X(or_u16, OR, U16) X(xor_u16, XOR, U16) X(selp_u16, SELP, U16) \
    X(shl_u16, SHL, U16) X(shr_u16, SHR, U16)                                      \
    X(mul_wide_u16, MUL, U16, .variant = VARIANT_WIDE)                             \
    X(mul_wide_s16, MUL, S16, .variant = VARIANT_WIDE)                             \
    EQUALITIES(X, U16) ORDERINGS(X, U16) ORDERINGS(X, S16)                         \
    X(mov_u8, MOV, U8)                                                             \
    CONVERSION(X, U32, U8, NONE) CONVERSION(X, U32, S8, NONE)                      \
    CONVERSION(X, U32, U16, NONE) CONVERSION(X, U32, S16, NONE)                    \
    CONVERSION(X, U16, U32, NONE)
// clang-format on

DEFINE_HOT_LIST(hot_narrow, HOT, AS_TEMPLATE)
