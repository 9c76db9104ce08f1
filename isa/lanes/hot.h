/* For hot lists whose handlers are the template with a constant operation. */
#pragma once

#include "isa/lanes/handlers.h"
#include "isa/lanes/template.h"

#define AS_TEMPLATE(name, op, type, ...) \
    ROW_HANDLER(hot_##name, ((struct operation){OP_##op, TYPE_##type, __VA_ARGS__}), lane_##op)

// clang-format off
#define CONVERSION(X, to, from, mode) \
    X(cvt_##to##_##from##_##mode, CVT, to, TYPE_##from, .round = ROUND_##mode)
#define COMPARISON(X, how, type, flag) \
    X(setp_##how##_##type##_##flag, SETP, type, .compare = COMPARE_##how, .flags = flag)
#define EQUALITIES(X, type) COMPARISON(X, EQ, type, 0) COMPARISON(X, NE, type, 0)
#define ORDERINGS(X, type) COMPARISON(X, LT, type, 0) COMPARISON(X, LE, type, 0) \
    COMPARISON(X, GT, type, 0) COMPARISON(X, GE, type, 0)
#define FLOAT_COMPARISONS(X, type, flag)                                                  \
    COMPARISON(X, EQ, type, flag) COMPARISON(X, NEU, type, flag) COMPARISON(X, NE, type, flag) \
    COMPARISON(X, LT, type, flag) COMPARISON(X, LE, type, flag) COMPARISON(X, GT, type, flag)  \
    COMPARISON(X, GE, type, flag) COMPARISON(X, LTU, type, flag) COMPARISON(X, LEU, type, flag) \
    COMPARISON(X, GTU, type, flag) COMPARISON(X, GEU, type, flag)
// clang-format on
