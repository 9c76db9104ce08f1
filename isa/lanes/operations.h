/* Every lane function, with those whose operations take both integers and floats. */
#pragma once

#include "isa/lanes/approximate.h"
#include "isa/lanes/bitwise.h"
#include "isa/lanes/compare.h"
#include "isa/lanes/convert.h"

LANE_FUNCTION(ADD)
{
    return is_float(o.type) ? float_add(o, x->a, x->b) : integer_add(o, x->a, x->b) + x->c;
}

LANE_FUNCTION(SUB)
{
    return is_float(o.type) ? float_add(o, x->a, float_negated(o.type, x->b))
                            : integer_subtract(o, x->a, x->b);
}

LANE_FUNCTION(MUL)
{
    return is_float(o.type) ? float_multiply(o, x->a, x->b) : integer_multiply(o, x->a, x->b);
}

LANE_FUNCTION(DIV)
{
    if (o.round == ROUND_APPROX)
        return approximate_divide(o, x->a, x->b);
    return is_float(o.type) ? float_divide(o, x->a, x->b) : integer_divide(o.type, x->a, x->b);
}

LANE_FUNCTION(ABS)
{
    return is_float(o.type) ? float_with_sign(o, x->a, 0) : integer_absolute(o.type, x->a);
}

LANE_FUNCTION(NEG)
{
    return is_float(o.type) ? float_with_sign(o, x->a, ~x->a) : -x->a;
}

LANE_FUNCTION(MIN)
{
    return is_float(o.type) ? float_extreme(o, x->a, x->b) : integer_extreme(o, x->a, x->b);
}

#define lane_MAX lane_MIN

// clang-format off
#define LANE_OPS(X)                                                                               \
    X(MOV) X(ADD) X(SUB) X(ADDC) X(MUL) X(MAD) X(MUL24) X(FMA) X(SAD) X(DIV) X(REM) X(ABS) X(NEG) \
    X(MIN) X(MAX) X(COPYSIGN) X(DP4A) X(DP2A) X(AND) X(OR) X(XOR) X(NOT) X(LOP3) X(SHL) X(SHR)    \
    X(SHF) X(PRMT) X(BFE) X(BFI) X(BMSK) X(SZEXT) X(POPC) X(CLZ) X(BFIND) X(FNS) X(BREV) X(SETP)  \
    X(SET) X(SELP) X(TESTP) X(CVT) X(RCP) X(SQRT) X(RSQRT) X(SIN) X(COS) X(SIN_TURNS)             \
    X(COS_TURNS) X(LG2) X(EX2) X(TANH) X(FCHK)
// clang-format on
