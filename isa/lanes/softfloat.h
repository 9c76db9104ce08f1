/* Floating point in software, for any format and rounding. Arithmetic is exact, or keeps a sticky
 * bit far below any format's precision, so real_round is the only rounding. */
#pragma once

#include "isa/ops.h"
#include "util/bits.h"

struct format {
    unsigned exponent_bits, fraction_bits;
};

/* Of one element. A tf32 is taken without the 13 low bits of its register. */
ALWAYS_INLINE struct format format_of(enum type type)
{
    switch (type) {
    case TYPE_E4M3X2: return (struct format){4, 3};
    case TYPE_E5M2X2: return (struct format){5, 2};
    case TYPE_F16: return (struct format){5, 10};
    case TYPE_BF16: return (struct format){8, 7};
    case TYPE_TF32: return (struct format){8, 10};
    case TYPE_F32: return (struct format){8, 23};
    default: return (struct format){11, 52};
    }
}

enum { TF32_PADDING = 13 };

/* When finite, significand * 2^exponent. */
struct real {
    enum { REAL_FINITE, REAL_INFINITE, REAL_NAN } kind;
    bool negative;
    int exponent;
    unsigned __int128 significand;
};

struct real real_unpack(enum type type, uint64_t bits);
struct real real_from_integer(uint64_t value, bool is_signed);

/* Operands are as unpacked, except that a sum's may be products. The mode signs a zero sum. */
struct real real_add(struct real a, struct real b, enum rounding mode);
struct real real_multiply(struct real a, struct real b);
struct real real_divide(struct real a, struct real b);
struct real real_square_root(struct real a);

/* Heeds FLAG_FTZ and FLAG_SATFINITE. A NaN comes out positive, with every other bit set. */
uint64_t real_round(enum type type, struct real value, enum rounding mode, uint32_t flags);
uint64_t real_nearest(enum type type, double value); /* the same for a host's value, to nearest */
