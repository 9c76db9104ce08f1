/* The operands of mma, rearranged so that a row of D can be computed in one host vector. */
#pragma once

#include "isa/lanes/formats.h"
#include "isa/lanes/integer.h"
#include "isa/lanes/mma.h"
#include "isa/lanes/rows.h"

enum {
    CELLS = MMA_MAX_ROWS * MMA_COLUMNS,
    MAX_WORDS = 6 * WARP_LANES, /* of A and B together */
    MAX_PACKED = 4,
    /* While a sum's largest exponent is within this either way, floats hold all that it keeps. */
    ORDINARY_EXPONENT = 100,
};

/* A's operands as they come, then B's with their eight columns side by side. */
struct factors {
    _Alignas(CACHE_LINE) uint32_t words[MAX_WORDS];
    uint32_t exponents[MAX_WORDS];       /* one in each half of a word */
    float values[MAX_PACKED][MAX_WORDS]; /* by place in the word */
};

/* Where the `run`th word of A's row m is, and that of B's first column. */
ALWAYS_INLINE size_t a_word(struct mma_shape shape, size_t m, size_t run)
{
    return run / 4 * (shape.rows / 8) * WARP_LANES + m * 4 + run % 4;
}

ALWAYS_INLINE size_t b_word(struct mma_shape shape, size_t run)
{
    return (size_t)shape.a_operands * WARP_LANES + run * MMA_COLUMNS;
}

ALWAYS_INLINE size_t word_count(struct mma_shape shape)
{
    return (size_t)(shape.a_operands + shape.b_operands) * WARP_LANES;
}

ALWAYS_INLINE void read_words(const struct row_op *op, const struct frame *frame,
                              struct mma_shape shape, uint32_t *restrict words)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.a_operands; i++)
        write_row((row *)words + i, source_row(op, frame, i), UINT32_MAX);
    for (size_t i = 0; i < shape.b_operands; i++) {
        const uint32_t *from = source_row(op, frame, shape.a_operands + i)->lane;
#pragma omp simd
        for (size_t n = 0; n < MMA_COLUMNS; n++)
#pragma GCC unroll 4
            for (size_t run = 0; run < 4; run++)
                words[b_word(shape, 4 * i + run) + n] = from[4 * n + run];
    }
}

/* C and D in row order: a lane holds two neighbours from each eight rows. */
ALWAYS_INLINE void read_cells(const struct row_op *op, const struct frame *frame,
                              struct operation o, uint32_t *restrict cells)
{
    struct mma_shape shape = mma_shape_of(o);
    unsigned first = shape.a_operands + shape.b_operands;
    for (unsigned half = 0; half < shape.rows / 8; half++, cells += CELLS / 2) {
        const row *even = source_row(op, frame, first + (o.type == TYPE_F16 ? half : 2 * half));
        const row *odd = o.type == TYPE_F16 ? even : source_row(op, frame, first + 2 * half + 1);
        for (size_t lane = 0; lane < WARP_LANES; lane++) {
            cells[2 * lane] = even->lane[lane];
            cells[2 * lane + 1] = odd->lane[lane] >> (o.type == TYPE_F16 ? 16 : 0);
        }
    }
}

ALWAYS_INLINE void write_cells(const struct row_op *op, const struct frame *frame, uint32_t active,
                               struct operation o, const uint32_t *cells)
{
    for (size_t half = 0; half < mma_shape_of(o).rows / 8; half++, cells += CELLS / 2) {
        row even, odd;
        for (size_t lane = 0; lane < WARP_LANES; lane++) {
            odd.lane[lane] = cells[2 * lane + 1];
            even.lane[lane] = cells[2 * lane] | (o.type == TYPE_F16 ? odd.lane[lane] << 16 : 0);
        }
        write_row(place_in(frame, op->dst[o.type == TYPE_F16 ? half : 2 * half]), &even, active);
        if (o.type != TYPE_F16)
            write_row(place_in(frame, op->dst[2 * half + 1]), &odd, active);
    }
}

/* Of a finite element. */
ALWAYS_INLINE float element_value(enum type type, uint32_t word, unsigned place)
{
    if (bits_of(type) == 8)
        return (float)(int32_t)integer_field(type, word, 8 * place, 8);
    if (type != TYPE_F16)
        return to_float(type, word >> 16 * place);
    return f32_value((uint32_t)((int32_t)(word << (16 - 16 * place)) >> 3) & 0x8fffe000) * 0x1p112f;
}

ALWAYS_INLINE void find_values(struct factors *factors, size_t first, size_t end, enum type type,
                               unsigned packed)
{
    for (size_t i = first; i < end; i++)
#pragma GCC unroll 4
        for (unsigned place = 0; place < packed; place++)
            factors->values[place][i] = element_value(type, factors->words[i], place);
}

ALWAYS_INLINE float a_value(struct mma_shape shape, const struct factors *factors, size_t m,
                            size_t k)
{
    return factors->values[k % shape.packed][a_word(shape, m, k / shape.packed)];
}

ALWAYS_INLINE float b_value(struct mma_shape shape, const struct factors *factors, size_t k,
                            size_t n)
{
    return factors->values[k % shape.packed][b_word(shape, k / shape.packed) + n];
}

ALWAYS_INLINE float cell_value(enum type type, uint32_t bits)
{
    return type == TYPE_F16 ? element_value(type, bits, 0) : f32_value(bits);
}

ALWAYS_INLINE uint32_t cell_bits(enum type type, float value)
{
    return type == TYPE_F16 ? mma_zero_unsigned(type, f16_bits(value)) : f32_bits(value);
}

/* A sum of units may need 33 bits. Returns it as a float rounded toward zero, or to odd. */
ALWAYS_INLINE float units_added(int32_t a, int32_t b, bool to_odd)
{
    float high = (float)((a >> 12) + (b >> 12)) * 0x1000;
    float low = (float)((a & 0xfff) + (b & 0xfff));
    float sum = high + low, error = low - (sum - high);
    uint32_t truncated = f32_bits(sum) - (sum * error < 0);
    return f32_value(truncated | (to_odd && error != 0));
}

/* Adds C to the products' units, and undoes their scale, which is a power of two. */
ALWAYS_INLINE float aligned_total(enum type type, int32_t units, float c, float scale)
{
    float unit = f32_value(2 * f32_bits(1) - f32_bits(scale));
    return units_added(units, (int32_t)(c * scale), type == TYPE_F16) * unit;
}

ALWAYS_INLINE uint32_t integer_added(uint32_t c, int32_t added, bool saturate)
{
    uint32_t sum = c + (uint32_t)added;
    uint32_t overflowed = (sum ^ c) & (sum ^ (uint32_t)added) & (uint32_t)saturate << 31;
    return overflowed ? INT32_MAX + (c >> 31) : sum;
}
