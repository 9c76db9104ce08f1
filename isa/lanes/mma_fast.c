/* Vector handlers for mma. They work on a row of D at a time, and give generic_mma's results. */
#define LANES_NARROW
#include "isa/lanes/formats.h"
#include "isa/lanes/handlers.h"
#include "isa/lanes/integer.h"
#include "isa/lanes/mma.h"
#include "isa/lanes/rows.h"

enum { CELLS = MMA_MAX_ROWS * MMA_COLUMNS, MAX_A_OPERANDS = 4, MAX_B_OPERANDS = 2, MAX_PACKED = 4 };

/* Floats as the tensor core sees them. While every exponent is in the ordinary range, products are
 * exact floats and no sum is subnormal or infinite. */
struct factors {
    float value[2 * MAX_A_OPERANDS * WARP_LANES];
    int32_t exponent[2 * MAX_A_OPERANDS * WARP_LANES];
};

enum {
    ORDINARY_EXPONENT = 40,
    ZERO_EXPONENT = -1000,
    LOWEST_SUM_EXPONENT = -2 * ORDINARY_EXPONENT
};

/* Returns whether the value is beyond `limit`, or not finite. */
ALWAYS_INLINE uint32_t factor_set(struct factors *factors, unsigned index, enum type type,
                                  word bits, int32_t limit)
{
    float value = to_float(type, bits);
    int32_t exponent = (int32_t)(f32_bits(value) >> 23 & 0xff) - 127;
    factors->value[index] = value;
    factors->exponent[index] = value == 0                           ? ZERO_EXPONENT
                               : type == TYPE_F16 && exponent < -14 ? -14
                                                                    : exponent;
    return (exponent > limit) | (type != TYPE_F16 && (exponent < -limit) & (value != 0));
}

/* Element e of word w of operand o goes to [(o * packed + e) * 32 + w]. */
ALWAYS_INLINE uint32_t factors_set(struct factors *factors, unsigned operand, const row *words,
                                   enum type type, unsigned packed)
{
    uint32_t unusual = 0;
#pragma GCC unroll 2
    for (unsigned e = 0; e < packed; e++)
        EACH_LANE (lane)
            unusual |= factor_set(factors, (operand * packed + e) * WARP_LANES + lane, type,
                                  words->lane[lane] >> 16 * e, ORDINARY_EXPONENT);
    return unusual;
}

/* Puts B's eight columns side by side, for each of the four lanes that share a column. */
ALWAYS_INLINE void columns_together(row *restrict to, const row *restrict from)
{
    for (unsigned n = 0; n < MMA_COLUMNS; n++)
        for (unsigned part = 0; part < 4; part++)
            to->lane[part * MMA_COLUMNS + n] = from->lane[n * 4 + part];
}

/* Where A[m][k] and B[k][0] are, among unpacked elements. */
ALWAYS_INLINE unsigned a_index(struct mma_shape shape, unsigned m, unsigned k)
{
    unsigned run = k / shape.packed, operand = run / 4 * (shape.rows / 8) + m / 8;
    return (operand * shape.packed + k % shape.packed) * WARP_LANES + m % 8 * 4 + run % 4;
}

ALWAYS_INLINE unsigned b_index(struct mma_shape shape, unsigned k)
{
    unsigned run = k / shape.packed;
    return (run / 4 * shape.packed + k % shape.packed) * WARP_LANES + run % 4 * MMA_COLUMNS;
}

/* C and D in row order: a lane holds two neighbours from each eight rows. */
ALWAYS_INLINE void read_cells(const struct row_op *op, const struct frame *frame,
                              struct operation o, uint32_t *restrict cells)
{
    struct mma_shape shape = mma_shape_of(o);
    unsigned first = shape.a_operands + shape.b_operands;
    for (unsigned half = 0; half < shape.rows / 8; half++, cells += 2 * WARP_LANES) {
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
    for (unsigned half = 0; half < mma_shape_of(o).rows / 8; half++, cells += 2 * WARP_LANES) {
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

/* A sum of units may need 33 bits. Returns it as a float rounded toward zero, or to odd. */
ALWAYS_INLINE float units_added(int32_t a, int32_t b, bool to_odd)
{
    float high = (float)((a >> 12) + (b >> 12)) * 0x1000;
    float low = (float)((a & 0xfff) + (b & 0xfff));
    float sum = high + low, error = low - (sum - high);
    uint32_t truncated = f32_bits(sum) - (sum * error < 0);
    return f32_value(truncated | (to_odd && error != 0));
}

ALWAYS_INLINE void multiply_row(struct operation o, const struct factors *a,
                                const struct factors *b, const struct factors *c, unsigned m,
                                uint32_t *restrict cells)
{
    struct mma_shape shape = mma_shape_of(o);
#pragma omp simd simdlen(8)
    for (size_t n = 0; n < MMA_COLUMNS; n++) {
        size_t cell = (size_t)m * MMA_COLUMNS + n, row_start = a_index(shape, m, 0);
        int32_t largest =
            c->exponent[cell] > LOWEST_SUM_EXPONENT ? c->exponent[cell] : LOWEST_SUM_EXPONENT;
#pragma GCC unroll 16
        for (unsigned k = 0; k < shape.depth; k++) {
            int32_t exponent =
                a->exponent[row_start + a_index(shape, 0, k)] + b->exponent[b_index(shape, k) + n];
            largest = exponent > largest ? exponent : largest;
        }
        float scale = power_of_two(MMA_FRACTION_BITS - largest);
        int32_t units = 0;
#pragma GCC unroll 16
        for (unsigned k = 0; k < shape.depth; k++)
            units += (int32_t)(a->value[row_start + a_index(shape, 0, k)] *
                               b->value[b_index(shape, k) + n] * scale);
        float sum = units_added(units, (int32_t)(c->value[cell] * scale), o.type == TYPE_F16) *
                    power_of_two(largest - MMA_FRACTION_BITS);
        cells[cell] = o.type == TYPE_F16 ? mma_zero_unsigned(o.type, f16_bits(sum)) : f32_bits(sum);
    }
}

ALWAYS_INLINE void multiply_floats(const struct row_op *op, const struct frame *frame,
                                   uint32_t active, struct operation o)
{
    struct mma_shape shape = mma_shape_of(o);
    _Alignas(CACHE_LINE) struct factors a, b, c;
    _Alignas(CACHE_LINE) uint32_t cells[CELLS];
    uint32_t unusual = 0;
    for (unsigned i = 0; i < shape.a_operands; i++)
        unusual |= factors_set(&a, i, source_row(op, frame, i), o.second_type, shape.packed);
    for (unsigned i = 0; i < shape.b_operands; i++) {
        row words;
        columns_together(&words, source_row(op, frame, shape.a_operands + i));
        unusual |= factors_set(&b, i, &words, o.second_type, shape.packed);
    }
    read_cells(op, frame, o, cells);
    for (unsigned i = 0; i < CELLS; i++)
        unusual |= factor_set(&c, i, o.type, cells[i], 2 * ORDINARY_EXPONENT);
    if (unlikely(unusual)) {
        generic_mma(op, frame, active);
        return;
    }
    for (unsigned m = 0; m < shape.rows; m++)
        multiply_row(o, &a, &b, &c, m, cells);
    write_cells(op, frame, active, o, cells);
}

ALWAYS_INLINE void bytes_set(int32_t *restrict bytes, const row *words, enum type type)
{
    for (size_t e = 0; e < MAX_PACKED; e++)
        EACH_LANE (lane)
            bytes[e * WARP_LANES + lane] =
                (int32_t)integer_field(type, words->lane[lane], 8 * e, 8);
}

/* The signs of the bytes, and saturation, are read from the operation as it runs. */
ALWAYS_INLINE void multiply_bytes(const struct row_op *op, const struct frame *frame,
                                  uint32_t active, struct operation o)
{
    struct mma_shape shape = mma_shape_of(o);
    int32_t a[MAX_A_OPERANDS * MAX_PACKED * WARP_LANES],
        b[MAX_B_OPERANDS * MAX_PACKED * WARP_LANES];
    uint32_t cells[CELLS];
    for (size_t i = 0; i < shape.a_operands; i++)
        bytes_set(&a[i * MAX_PACKED * WARP_LANES], source_row(op, frame, i),
                  op->operation.second_type);
    for (size_t i = 0; i < shape.b_operands; i++) {
        row words;
        columns_together(&words, source_row(op, frame, shape.a_operands + i));
        bytes_set(&b[i * MAX_PACKED * WARP_LANES], &words, mma_b_type(op->operation));
    }
    read_cells(op, frame, o, cells);
    struct operation sum = {.flags = op->operation.flags & FLAG_SATFINITE ? FLAG_SAT : 0};
    for (size_t m = 0; m < shape.rows; m++) {
        size_t row_start = a_index(shape, m, 0);
#pragma omp simd simdlen(8)
        for (size_t n = 0; n < MMA_COLUMNS; n++) {
            int32_t products = 0;
#pragma GCC unroll 32
            for (unsigned k = 0; k < shape.depth; k++)
                products += a[row_start + a_index(shape, 0, k)] * b[b_index(shape, k) + n];
            cells[m * MMA_COLUMNS + n] =
                integer_add(sum, cells[m * MMA_COLUMNS + n], (word)products);
        }
    }
    write_cells(op, frame, active, o, cells);
}

ALWAYS_INLINE void run(const struct row_op *op, const struct frame *frame, uint32_t active,
                       struct operation o)
{
    if (o.type == TYPE_S32)
        multiply_bytes(op, frame, active, o);
    else
        multiply_floats(op, frame, active, o);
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
