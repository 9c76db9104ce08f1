/* The opcode sweep's inputs: corner values, and random ones that fall near limits and ties. */
#include "isa/lanes/formats.h"
#include "util/alloc.h"
#include "validate/generate/opcode_forms.h"

enum { CORNERS = 32, PAIRED_THREADS = CORNERS * CORNERS };

/* Where some integer or narrower float begins or ends. */
static const int limits[] = {-149, -133, -126, -63, -24, -16, -14, -9, -6, 7,
                             8,    15,   16,   23,  31,  32,  63,  64, 128};

static uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_next(state) % bound;
}

/* Random bits whose low end is often all zeros, all ones, or just around a tie. */
static uint64_t random_pattern(uint64_t *state, unsigned bits)
{
    uint64_t value = random_next(state), tail = low_bits(random_below(state, bits + 1));
    switch (random_below(state, 6)) {
    case 0: value &= ~tail; break;
    case 1: value |= tail; break;
    case 2: value = (value | tail) + 1 + random_below(state, 2); break;
    default: break;
    }
    return value & low_bits(bits);
}

static uint64_t integer_corner(unsigned bits, unsigned index)
{
    uint64_t top = UINT64_C(1) << (bits - 1), half = UINT64_C(1) << bits / 2;
    const uint64_t corners[CORNERS / 2] = {
        0,      1,      2,        7,        0x7f,     0x80,    0xff,    0x7fff,
        0x8000, 0xffff, half - 1, half + 1, half / 2, top - 2, top - 1, UINT64_MAX / 3};
    return index % 2 ? ~corners[index / 2] : corners[index / 2];
}

static uint64_t random_integer(uint64_t *state, unsigned bits)
{
    unsigned length = random_below(state, 2) ? bits : 1 + (unsigned)random_below(state, bits);
    uint64_t value = random_pattern(state, length);
    return random_below(state, 2) ? -value : value;
}

/* NaNs differ by source, to show whose payload survives. */
static uint64_t float_corner(enum type type, unsigned index, unsigned source)
{
    uint64_t normal = float_least_normal(type), one = float_one(type), past = float_infinity(type);
    uint64_t payload = (source + 1) * (normal / 16 + 1);
    // clang-format off
    const uint64_t corners[CORNERS / 2] = {
        0, 1, normal - 1, normal, normal + 1,
        one - normal, one - 2, one - 1, one, one + 1, one + normal, 2 * normal - 1,
        past - 1, past, past + payload, past + normal / 2 + payload,
    };
    // clang-format on
    return corners[index / 2] | (index % 2 ? top_bit(type) : 0);
}

static uint64_t float_with_exponent(uint64_t *state, enum type type, int exponent)
{
    struct format format = format_of(type);
    int bias = (1 << (format.exponent_bits - 1)) - 1, field = exponent + bias;
    uint64_t fraction = random_pattern(state, format.fraction_bits);
    if (field <= 0)
        fraction = shift_right(fraction | float_least_normal(type), 1 - field);
    field = field < 0 ? 0 : field > 2 * bias ? 2 * bias : field;
    return (random_next(state) & top_bit(type)) | (uint64_t)field * float_least_normal(type) |
           fraction;
}

static uint64_t random_float(uint64_t *state, enum type type)
{
    int near = (int)random_below(state, 4) - 2;
    switch (random_below(state, 4)) {
    case 0: return random_next(state);
    case 1: return float_with_exponent(state, type, near);
    case 2: return float_with_exponent(state, type, (int)random_below(state, 24) - 12);
    default:
        return float_with_exponent(state, type,
                                   limits[random_below(state, COUNT_OF(limits))] + near);
    }
}

/* Each limit, and the values under it at which a narrower float is exact or at a tie. */
static const unsigned leading_ones[] = {0, 2, 3, 4, 7, 8, 10, 11, 23, 24, 52};
enum { EDGES = 2 * COUNT_OF(limits) * COUNT_OF(leading_ones) };

static uint64_t float_edge(enum type type, unsigned index)
{
    unsigned ones = leading_ones[index / 2 % COUNT_OF(leading_ones)];
    int limit = limits[index / 2 / COUNT_OF(leading_ones)];
    struct real value = {.negative = index % 2,
                         .exponent = limit - (int)ones - (ones > 0),
                         .significand = low_bits(ones + 1)};
    return real_round(type, value, ROUND_RZ, 0);
}

static uint64_t random_amount(uint64_t *state, unsigned corner, bool cornered)
{
    static const uint32_t amounts[CORNERS] = {
        0,  1,  2,  3,  4,  5,  7,  8,   9,   15,  16,  17,      23,         24,         30,  31,
        32, 33, 47, 48, 63, 64, 65, 127, 255, 256, 257, 0x10003, 0x80000000, 0xffffffe1, -2U, -1U};
    if (cornered)
        return amounts[corner];
    return random_below(state, 2) ? random_next(state) : random_below(state, 40);
}

/* Each warp's matrices have their own scale, spread, and share of zeros and corners. */
static uint64_t matrix_element(uint64_t *state, enum type type, unsigned source, unsigned warp)
{
    static const int spreads[] = {3, 2, 10, 28};
    int scales[] = {0, 0, type == TYPE_F16 ? -13 : -68, type == TYPE_F16 ? 6 : 61};
    uint64_t zeros = warp / 16 == 1 ? 4 : warp / 16 == 2 ? 7 : 0, corners = warp / 16 == 3 ? 32 : 0;
    if (corners && random_below(state, corners) == 0)
        return float_corner(type, (unsigned)random_below(state, CORNERS), source % 4);
    if (random_below(state, 8) < zeros)
        return random_next(state) & top_bit(type);
    int spread = spreads[warp % 4], scale = scales[warp / 4 % 4];
    /* C is the scale of a product, which only f32 beside wide factors can reach. */
    scale *= type == TYPE_F32 && random_below(state, 2) ? 2 : 1;
    uint64_t value =
        float_with_exponent(state, type, scale + (int)random_below(state, spread) - spread / 2);
    /* Some warps have values so short that their sums are exact, or nearly. */
    unsigned kept = warp % 4 == 0 ? 1 + warp / 4 % 7 : format_of(type).fraction_bits;
    return value & ~low_bits(format_of(type).fraction_bits - kept);
}

static uint64_t element_value(struct column column, enum type type, unsigned thread,
                              uint64_t *state)
{
    unsigned corner = column.source == 0   ? thread / CORNERS
                      : column.source == 1 ? thread % CORNERS
                                           : (unsigned)random_below(state, CORNERS);
    bool cornered = thread < PAIRED_THREADS;
    if (column.kind == COLUMN_ALONE) {
        if (is_float(type) && thread - CORNERS < EDGES)
            return float_edge(type, thread - CORNERS);
        corner = thread;
        cornered = thread < CORNERS;
    }
    if (!cornered && random_below(state, 8) == 0) {
        cornered = true;
        corner = (unsigned)random_below(state, CORNERS);
    }
    if (column.kind == COLUMN_AMOUNTS)
        return random_amount(state, corner, cornered);
    if (column.kind == COLUMN_MATRICES && is_float(type))
        return matrix_element(state, type, column.source, thread / WARP_LANES);
    if (is_float(type))
        return cornered ? float_corner(type, corner, column.source) : random_float(state, type);
    return cornered ? integer_corner(bits_of(type), corner) : random_integer(state, bits_of(type));
}

uint64_t column_value(struct column column, unsigned thread)
{
    unsigned warp = thread / WARP_LANES, lane = thread % WARP_LANES;
    uint64_t seed = ((uint64_t)column.kind << 8 | column.source) << 32;
    uint64_t state = scramble(seed | thread), of_warp = scramble(~seed - warp);
    if (column.kind == COLUMN_LANES)
        return random_below(&state, WARP_LANES);
    if (column.kind == COLUMN_MEMBERS)
        return of_warp >> lane & 1 ? of_warp : ~of_warp;
    if (column.type == TYPE_PRED)
        return of_warp % 4 < 2 ? of_warp % 2 : random_below(&state, 2);
    enum type type = element_of(column.type);
    uint64_t low = element_value(column, type, thread, &state) & all_bits(type);
    uint64_t high = element_value(column, type, PAIRED_THREADS + thread, &state);
    if (column.kind == COLUMN_MATRICES)
        high = element_value(column, type, thread, &state);
    return low | shift_left(high, bits_of(type));
}

struct column form_column(const struct form *form, unsigned source)
{
    enum op op = form->operation.op;
    struct column column = {COLUMN_VALUES, form_source_type(form, source), source};
    char letter = source_letter(op, source);
    if (op == OP_MMA)
        column.kind = COLUMN_MATRICES;
    else if (op == OP_FNS && source == 1)
        column.kind = COLUMN_LANES;
    else if (op == OP_CVT || (form->sources == 1 && op_has(op, PURE)))
        column.kind = COLUMN_ALONE;
    else if (letter == 'M')
        column.kind = COLUMN_MEMBERS;
    else if (letter == 'u' && source > 0)
        column.kind = COLUMN_AMOUNTS;
    /* An atomic's first column is what memory held. */
    column.source += op == OP_ATOM || op == OP_RED;

    enum type element = element_of(column.type);
    if (element == TYPE_TF32)
        column.type = TYPE_F32;
    else if (element == TYPE_F16 || element == TYPE_BF16)
        column.type = element;
    else if (element != TYPE_F32 && element != TYPE_F64 && element != TYPE_PRED)
        column.type = bits_of(element) == 64   ? TYPE_B64
                      : bits_of(element) == 32 ? TYPE_B32
                                               : TYPE_B16;
    return column;
}
