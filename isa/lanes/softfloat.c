#include "isa/lanes/softfloat.h"

typedef unsigned __int128 uint128;

/* Where a normalised significand's leading bit is: a sum of two still fits. */
enum { LEADING_BIT = 125 };

static const struct real not_a_number = {REAL_NAN};

static bool is_zero(struct real value)
{
    return value.kind == REAL_FINITE && !value.significand;
}

static int leading_bit(uint128 value)
{
    return (int)(value >> 64 ? 64 + highest_bit((uint64_t)(value >> 64))
                             : highest_bit((uint64_t)value));
}

/* Whatever falls off the end sets the lowest bit. */
static uint128 shift_sticky(uint128 value, int right)
{
    if (right <= 0)
        return value << -right;
    if (right >= 128)
        return value != 0;
    return value >> right | (value << (128 - right) != 0);
}

static struct real with_exponent(struct real value, int exponent)
{
    value.significand = shift_sticky(value.significand, exponent - value.exponent);
    value.exponent = exponent;
    return value;
}

static struct real normalised(struct real value, int bit)
{
    return with_exponent(value, value.exponent + leading_bit(value.significand) - bit);
}

/* The weight of a subnormal's lowest bit. */
static int least_exponent(struct format format)
{
    return 2 - (1 << (format.exponent_bits - 1)) - (int)format.fraction_bits;
}

static uint64_t magnitude_mask(struct format format)
{
    return low_bits(format.exponent_bits + format.fraction_bits);
}

/* e4m3 has no infinity, and one NaN of each sign. */
static uint64_t largest_finite(enum type type)
{
    struct format format = format_of(type);
    return magnitude_mask(format) - (type == TYPE_E4M3X2 ? 1 : UINT64_C(1) << format.fraction_bits);
}

struct real real_unpack(enum type type, uint64_t bits)
{
    struct format format = format_of(type);
    uint64_t magnitude = bits & magnitude_mask(format);
    uint64_t fraction = bits & low_bits(format.fraction_bits);
    int field = (int)(magnitude >> format.fraction_bits);
    struct real value = {.negative = bits & (magnitude_mask(format) + 1)};
    if (magnitude > largest_finite(type))
        value.kind = fraction ? REAL_NAN : REAL_INFINITE;
    value.exponent = least_exponent(format) + (field ? field - 1 : 0);
    value.significand = fraction | (uint64_t)(field != 0) << format.fraction_bits;
    return value;
}

struct real real_from_integer(uint64_t value, bool is_signed)
{
    bool negative = is_signed && (int64_t)value < 0;
    return (struct real){.negative = negative, .significand = negative ? -value : value};
}

struct real real_add(struct real a, struct real b, enum rounding mode)
{
    if (a.kind == REAL_INFINITE && b.kind == REAL_INFINITE && a.negative != b.negative)
        return not_a_number;
    if (a.kind != REAL_FINITE || b.kind != REAL_FINITE)
        return a.kind > b.kind ? a : b;
    struct real cancelled = {.negative = mode == ROUND_RM};
    if (is_zero(a) && is_zero(b) && a.negative != b.negative)
        return cancelled;
    if (is_zero(a) || is_zero(b))
        return is_zero(a) ? b : a;
    a = normalised(a, LEADING_BIT);
    b = normalised(b, LEADING_BIT);
    bool a_larger =
        a.exponent == b.exponent ? a.significand > b.significand : a.exponent > b.exponent;
    struct real sum = a_larger ? a : b;
    uint128 other = with_exponent(a_larger ? b : a, sum.exponent).significand;
    sum.significand += a.negative == b.negative ? other : -other;
    return sum.significand ? sum : cancelled;
}

struct real real_multiply(struct real a, struct real b)
{
    struct real product = {a.kind > b.kind ? a.kind : b.kind, a.negative != b.negative,
                           a.exponent + b.exponent, a.significand * b.significand};
    return product.kind != REAL_FINITE && (is_zero(a) || is_zero(b)) ? not_a_number : product;
}

struct real real_divide(struct real a, struct real b)
{
    struct real quotient = {.negative = a.negative != b.negative};
    if (a.kind == REAL_NAN || b.kind == REAL_NAN || (is_zero(a) && is_zero(b)) ||
        (a.kind == REAL_INFINITE && b.kind == REAL_INFINITE))
        return not_a_number;
    if (a.kind == REAL_INFINITE || is_zero(b)) {
        quotient.kind = REAL_INFINITE;
    } else if (b.kind == REAL_FINITE && !is_zero(a)) {
        a = normalised(a, LEADING_BIT);
        quotient.exponent = a.exponent - b.exponent;
        quotient.significand = a.significand / b.significand | (a.significand % b.significand != 0);
    }
    return quotient;
}

struct real real_square_root(struct real a)
{
    if (a.negative && !is_zero(a))
        return not_a_number;
    if (a.kind != REAL_FINITE || is_zero(a))
        return a;
    a = normalised(a, LEADING_BIT);
    a = with_exponent(a, a.exponent - (a.exponent & 1));
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
        if ((uint128)(root | bit) * (root | bit) <= a.significand)
            root |= bit;
    return (struct real){.exponent = a.exponent / 2,
                         .significand = root | ((uint128)root * root != a.significand)};
}

static bool truncates(enum rounding mode, bool negative)
{
    return mode == ROUND_RZ || mode == (negative ? ROUND_RP : ROUND_RM);
}

/* The magnitude in units of 2^exponent. */
static uint64_t round_to_units(struct real value, int exponent, enum rounding mode)
{
    uint64_t quarters = (uint64_t)with_exponent(value, exponent - 2).significand;
    if (truncates(mode, value.negative))
        return quarters / 4;
    if (mode == ROUND_RM || mode == ROUND_RP)
        return (quarters + 3) / 4;
    return (quarters + (mode == ROUND_RNA ? 2 : 1 + quarters / 4 % 2)) / 4;
}

/* Past the format's range, the result is above largest_finite. */
static uint64_t round_magnitude(struct format format, struct real value, enum rounding mode,
                                bool flush)
{
    int least = least_exponent(format);
    int exponent = value.exponent + leading_bit(value.significand) - (int)format.fraction_bits;
    if (exponent - least >= 1 << format.exponent_bits)
        return magnitude_mask(format);
    if (exponent < least && flush) {
        /* Flushing follows a rounding at full precision, which may reach the least normal. */
        uint64_t least_normal = UINT64_C(1) << format.fraction_bits;
        return round_to_units(value, least - 1, mode) == 2 * least_normal ? least_normal : 0;
    }
    if (exponent < least)
        exponent = least;
    /* The significand's leading one, and any carry out of it, add to the exponent field. */
    return ((uint64_t)(exponent - least) << format.fraction_bits) +
           round_to_units(value, exponent, mode);
}

uint64_t real_round(enum type type, struct real value, enum rounding mode, uint32_t flags)
{
    struct format format = format_of(type);
    if (value.kind == REAL_NAN)
        return magnitude_mask(format);
    uint64_t sign = value.negative ? magnitude_mask(format) + 1 : 0, largest = largest_finite(type);
    if (value.kind == REAL_INFINITE)
        return sign | (flags & FLAG_SATFINITE ? largest : largest + 1);
    if (is_zero(value))
        return sign;
    uint64_t magnitude = round_magnitude(format, value, mode, flags & FLAG_FTZ);
    bool stays_finite = flags & FLAG_SATFINITE || truncates(mode, value.negative);
    return sign | min_u64(magnitude, stays_finite ? largest : largest + 1);
}

uint64_t real_nearest(enum type type, double value)
{
    return real_round(type, real_unpack(TYPE_F64, f64_bits(value)), ROUND_RN, 0);
}
