/* Vector handlers for mma. They work on a row of D at a time, and give generic_mma's results. */
#define LANES_NARROW
#include <stdlib.h>

#include "isa/lanes/fragments.h"
#include "isa/lanes/handlers.h"

enum {
    /* A factor's exponent is kept with this added, and a zero's as 0, which no sum can make up. */
    EXPONENT_BIAS = 1000,
};

typedef int16_t __attribute__((may_alias)) half_word;

/* A tf32's exponent is in its upper half, which reads as a bf16. Returns whether all
 * are finite. */
ALWAYS_INLINE bool find_exponents(struct factors *factors, size_t words, enum type type)
{
    enum type half = type == TYPE_F16 ? TYPE_F16 : TYPE_BF16;
    const int16_t bias = (int16_t)(float_one(half) >> format_of(half).fraction_bits);
    int16_t highest = 0;
    for (size_t i = 0; type == TYPE_TF32 && i < words; i++)
        factors->exponents[i] = factors->words[i] >> 16 | ((factors->words[i] & 0xe000) != 0);
    const half_word *from = (half_word *)(type == TYPE_TF32 ? factors->exponents : factors->words);
    for (size_t i = 0; i < 2 * words; i++) {
        int16_t magnitude = (int16_t)(from[i] & INT16_MAX);
        int16_t field = (int16_t)(magnitude >> format_of(half).fraction_bits);
        int16_t exponent = (int16_t)((field > 1 ? field : 1) + EXPONENT_BIAS - bias);
        ((half_word *)factors->exponents)[i] = (int16_t)(exponent & -(magnitude != 0));
        highest = (int16_t)(field > highest ? field : highest);
    }
    return highest <= 2 * bias;
}

/* For each cell of a row: the largest biased exponent of its even products and of its odd ones. */
ALWAYS_INLINE void largest_exponents(struct mma_shape shape, const struct factors *factors,
                                     size_t m, uint32_t *restrict pairs)
{
    typedef uint32_t columns __attribute__((vector_size(4 * MMA_COLUMNS), may_alias));
    columns sums[MMA_MAX_DEPTH / MAX_PACKED];
    size_t runs = shape.depth / shape.packed;
#pragma GCC unroll 8
    for (size_t run = 0; run < runs; run++)
        sums[run] = *(const columns *)&factors->exponents[b_word(shape, run)] +
                    factors->exponents[a_word(shape, m, run)];
#pragma omp simd
    for (size_t i = 0; i < sizeof(columns) / sizeof(half_word); i++) {
        int16_t most = ((half_word *)sums)[i];
#pragma GCC unroll 8
        for (size_t run = 1; run < runs; run++) {
            int16_t sum = ((half_word *)&sums[run])[i];
            most = (int16_t)(sum > most ? sum : most);
        }
        ((half_word *)pairs)[i] = most;
    }
}

ALWAYS_INLINE int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

ALWAYS_INLINE int32_t exponent_of(float value)
{
    return (int32_t)(f32_bits(value) << 1 >> 24) - 127;
}

/* What a cell's terms are aligned to. It is below -EXPONENT_BIAS / 2 if they are all zero. */
ALWAYS_INLINE int32_t cell_exponent(enum type type, uint32_t bits, uint32_t pair)
{
    int32_t magnitude = (int32_t)float_magnitude(type, bits);
    int32_t bias = (int32_t)(float_one(type) >> format_of(type).fraction_bits);
    int32_t largest = larger(magnitude >> format_of(type).fraction_bits, 1) - bias;
    largest = magnitude ? largest : -EXPONENT_BIAS;
    largest = magnitude >= (int32_t)float_infinity(type) ? EXPONENT_BIAS : largest;
    return larger(largest, larger(pair >> 16, pair & 0xffff) - 2 * EXPONENT_BIAS);
}

/* In separate passes, each of which fits the host's registers. False, with the cells as they were,
 * unless all their exponents are ordinary. */
ALWAYS_INLINE bool add_aligned(struct operation o, const struct factors *factors,
                               uint32_t *restrict cells)
{
    struct mma_shape shape = mma_shape_of(o);
    _Alignas(CACHE_LINE) uint32_t pairs[CELLS];
    _Alignas(CACHE_LINE) float scales[CELLS]; /* these turn a cell's terms into whole units */
    _Alignas(CACHE_LINE) int32_t units[CELLS];
    for (size_t m = 0; m < shape.rows; m++)
        largest_exponents(shape, factors, m, &pairs[m * MMA_COLUMNS]);
    int32_t furthest = 0;
    for (size_t i = 0; i < CELLS; i++) {
        int32_t exponent = cell_exponent(o.type, cells[i], pairs[i]);
        exponent = exponent < -EXPONENT_BIAS / 2 ? 0 : exponent;
        furthest = larger(furthest, abs(exponent));
        scales[i] = power_of_two(MMA_FRACTION_BITS - exponent);
    }
    if (furthest > ORDINARY_EXPONENT)
        return false;
    for (size_t m = 0; m < shape.rows; m++) {
#pragma omp simd simdlen(8)
        for (size_t n = 0; n < MMA_COLUMNS; n++) {
            int32_t sum = 0;
#pragma GCC unroll 16
            for (size_t k = 0; k < shape.depth; k++)
                sum += (int32_t)(a_value(shape, factors, m, k) * b_value(shape, factors, k, n) *
                                 scales[m * MMA_COLUMNS + n]);
            units[m * MMA_COLUMNS + n] = sum;
        }
    }
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = cell_bits(
            o.type, aligned_total(o.type, units[i], cell_value(o.type, cells[i]), scales[i]));
    return true;
}

/* No less than the least normal f16, which is where a tensor core aligns anything smaller. */
ALWAYS_INLINE float largest_value(const struct factors *factors, size_t first, size_t end,
                                  unsigned packed)
{
    int32_t largest = (int32_t)f32_bits(0x1p-14f);
    for (size_t i = first; i < end; i++)
#pragma GCC unroll 2
        for (unsigned place = 0; place < packed; place++)
            largest =
                larger(largest, float_magnitude(TYPE_F32, f32_bits(factors->values[place][i])));
    return f32_value((uint32_t)largest);
}

enum { EXACT_BITS = 22 };

/* Not 0 unless the value, of up to EXACT_BITS bits, is a multiple of 2^exponent. */
ALWAYS_INLINE uint32_t remainder_bits(float value, int32_t exponent)
{
    float rounder = 0x1.8p23f * power_of_two(exponent);
    return f32_bits(value + rounder - rounder - value);
}

ALWAYS_INLINE uint32_t remainders(const struct factors *factors, size_t first, size_t end,
                                  unsigned packed, int32_t exponent)
{
    uint32_t any = 0;
    for (size_t i = first; i < end; i++)
#pragma GCC unroll 2
        for (unsigned place = 0; place < packed; place++)
            any |= remainder_bits(factors->values[place][i], exponent);
    return any;
}

/* Whether every term is a whole number of units, so few that no way of adding them loses a bit.
 * That holds for small integers and simple fractions, and saves most of the work. */
ALWAYS_INLINE bool sums_are_exact(struct operation o, const struct factors *factors,
                                  const uint32_t *cells)
{
    struct mma_shape shape = mma_shape_of(o);
    size_t middle = b_word(shape, 0), end = word_count(shape);
    /* Values that use their whole precision are known by a few of them. */
    uint32_t sample = factors->words[0] | factors->words[middle - 1] | factors->words[middle] |
                      factors->words[end - 1];
    if (o.second_type != TYPE_BF16 &&
        sample & (o.second_type == TYPE_F16 ? 0x10001 : 1 << TF32_PADDING))
        return false;
    int32_t c_bits = (int32_t)f32_bits(0x1p-14f);
    for (size_t i = 0; i < CELLS; i++)
        c_bits = larger(c_bits, float_magnitude(TYPE_F32, f32_bits(cell_value(o.type, cells[i]))));
    float a = largest_value(factors, 0, middle, shape.packed), c = f32_value((uint32_t)c_bits);
    float b = largest_value(factors, middle, end, shape.packed);
    if (!(a < 0x1p16f && b < 0x1p16f && c < (o.type == TYPE_F16 ? 0x1p16f : 0x1p32f)))
        return false;
    int32_t unit = exponent_of((float)shape.depth * a * b + c) + 1 - EXACT_BITS;
    int32_t a_unit = (unit + exponent_of(a) - exponent_of(b)) / 2;
    uint32_t any = remainders(factors, 0, middle, shape.packed, a_unit) |
                   remainders(factors, middle, end, shape.packed, unit - a_unit);
    for (size_t i = 0; i < CELLS; i++)
        any |= remainder_bits(cell_value(o.type, cells[i]), unit);
    return !any;
}

/* With nothing to round, it does not matter whether the host fuses the two steps. */
ALWAYS_INLINE float exact_fma(float a, float b, float c)
{
#ifdef FP_FAST_FMAF
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* Bytes come here too: floats hold their sums exactly, and hosts multiply floats faster. */
ALWAYS_INLINE void add_exactly(struct operation o, const struct factors *factors, bool saturate,
                               uint32_t *restrict cells)
{
    struct mma_shape shape = mma_shape_of(o);
    for (size_t m = 0; m < shape.rows; m++, cells += MMA_COLUMNS) {
#pragma omp simd simdlen(8)
        for (size_t n = 0; n < MMA_COLUMNS; n++) {
            float even = 0, odd = 0;
#pragma GCC unroll 16
            for (size_t k = 0; k < shape.depth; k += 2) {
                even =
                    exact_fma(a_value(shape, factors, m, k), b_value(shape, factors, k, n), even);
                odd = exact_fma(a_value(shape, factors, m, k + 1),
                                b_value(shape, factors, k + 1, n), odd);
            }
            cells[n] = o.type == TYPE_S32
                           ? integer_added(cells[n], (int32_t)(even + odd), saturate)
                           : cell_bits(o.type, even + odd + cell_value(o.type, cells[n]));
        }
    }
}

ALWAYS_INLINE void find_bytes(struct factors *factors, size_t first, size_t end, enum type type)
{
    if (is_signed(type))
        find_values(factors, first, end, TYPE_S8, MAX_PACKED);
    else
        find_values(factors, first, end, TYPE_U8, MAX_PACKED);
}

ALWAYS_INLINE void run(const struct row_op *op, const struct frame *frame, uint32_t active,
                       struct operation o)
{
    struct mma_shape shape = mma_shape_of(o);
    struct factors factors;
    _Alignas(CACHE_LINE) uint32_t cells[CELLS];
    read_words(op, frame, shape, factors.words);
    read_cells(op, frame, o, cells);
    if (o.type == TYPE_S32) {
        find_bytes(&factors, 0, b_word(shape, 0), op->operation.second_type);
        find_bytes(&factors, b_word(shape, 0), word_count(shape), mma_b_type(op->operation));
    } else {
        find_values(&factors, 0, word_count(shape), o.second_type, shape.packed);
    }
    if (o.type == TYPE_S32 || sums_are_exact(o, &factors, cells)) {
        add_exactly(o, &factors, op->operation.flags & FLAG_SATFINITE, cells);
    } else if (!find_exponents(&factors, word_count(shape), o.second_type) ||
               !add_aligned(o, &factors, cells)) {
        generic_mma(op, frame, active);
        return;
    }
    write_cells(op, frame, active, o, cells);
}

// clang-format off
#define FORM(X, shape, sum, factor) \
    X(shape##_##sum##_##factor, MMA, sum, TYPE_##factor, .variant = VARIANT_##shape)
#define HOT(X)                                                                           \
    FORM(X, M16N8K16, F32, F16) FORM(X, M16N8K16, F16, F16) FORM(X, M16N8K16, F32, BF16) \
    FORM(X, M16N8K8, F32, F16) FORM(X, M16N8K8, F16, F16) FORM(X, M16N8K8, F32, BF16)    \
    FORM(X, M16N8K8, F32, TF32) FORM(X, M16N8K4, F32, TF32)                              \
    FORM(X, M8N8K16, S32, S8) FORM(X, M16N8K16, S32, S8) FORM(X, M16N8K32, S32, S8)
// clang-format on

DEFINE_HOT_LIST(hot_mma, HOT, AS_CALL_OF_RUN)
