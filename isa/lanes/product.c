/* Adds as isa/lanes/mma.h describes, a row of a panel at a time. Compiled for each vector width. */
#define LANES_NARROW
#include "isa/lanes/product.h"

#include <string.h>

#include "isa/lanes/fragments.h"

enum {
    MAX_DEPTH = PANEL_WORDS * MAX_PACKED,
    PANEL_CELLS = MMA_MAX_ROWS * PANEL_COLUMNS,
    /* The exponents given to a zero, and to an infinity or NaN. Each decides any sum of two. */
    ZERO_EXPONENT = -1000,
    SPECIAL_EXPONENT = 4000,
};

/* A panel's elements, by their place along K. */
struct elements {
    _Alignas(CACHE_LINE) float values[MAX_DEPTH][PANEL_COLUMNS];
    int16_t exponents[MAX_DEPTH][PANEL_COLUMNS];
};

struct factor_rows {
    struct elements elements;
    unsigned depth;
    uint8_t partners[MMA_MAX_ROWS][MMA_MAX_DEPTH]; /* the row of B that each element meets */
};

struct element_format {
    unsigned bits, padding, fraction_bits, exponent_bits;
    bool has_infinity;
};

static struct element_format element_format_of(enum type type)
{
    switch (type) {
    case TYPE_E4M3: return (struct element_format){8, 0, 3, 4, false};
    case TYPE_E5M2: return (struct element_format){8, 0, 2, 5, true};
    case TYPE_F16: return (struct element_format){16, 0, 10, 5, true};
    case TYPE_BF16: return (struct element_format){16, 0, 7, 8, true};
    case TYPE_TF32: return (struct element_format){32, TF32_PADDING, 10, 8, true};
    default: return (struct element_format){32, 0, 23, 8, true};
    }
}

ALWAYS_INLINE uint32_t choose(bool condition, uint32_t yes, uint32_t no)
{
    return (yes & -(uint32_t)condition) | (no & ((uint32_t)condition - 1));
}

/* By way of an integer, since hosts are slow to multiply a subnormal. `shift` puts the element's
 * sign at the top. */
ALWAYS_INLINE void decode_floats(struct element_format format, const uint32_t *restrict words,
                                 size_t count, unsigned shift, uint32_t flip,
                                 float *restrict values, int16_t *restrict exponents)
{
    const uint32_t one = 1u << format.fraction_bits, top = low_bits(format.exponent_bits) * one;
    const uint32_t least_special = format.has_infinity ? top : top + one - 1;
    const int32_t bias = (int32_t)low_bits(format.exponent_bits - 1);
    const float last_place = power_of_two(-(int32_t)format.fraction_bits);
    const unsigned spare = 32 - format.fraction_bits - format.exponent_bits;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint32_t magnitude = words[i] << shift << 1 >> spare;
        uint32_t field = magnitude >> format.fraction_bits;
        uint32_t significand = (magnitude & (one - 1)) | choose(field, one, 0);
        int32_t exponent = (int32_t)choose(field, field, 1) - bias;
        uint32_t bits = f32_bits((float)(int32_t)significand * last_place * power_of_two(exponent));
        bool special = magnitude >= least_special;
        bits = choose(special, f32_bits(INFINITY) | (magnitude != top) << 22, bits);
        values[i] = f32_value(bits | ((words[i] << shift ^ flip) & 1u << 31));
        exponents[i] =
            (int16_t)choose(special, SPECIAL_EXPONENT, choose(magnitude, exponent, ZERO_EXPONENT));
    }
}

static void decode(const struct panel *panel, unsigned words, enum type type, bool negated,
                   struct elements *elements)
{
    struct element_format format = element_format_of(type);
    unsigned bits = bits_of(type), packed = 32 / bits;
    for (unsigned k = 0; k < words * packed; k++) {
        const uint32_t *from = panel->words[k / packed];
        unsigned shift = 32 - bits * (k % packed + 1);
        int32_t mask = is_signed(type) ? -1 : UINT8_MAX;
        if (is_float(type))
            decode_floats(format, from, PANEL_COLUMNS, shift, (uint32_t)negated << 31,
                          elements->values[k], elements->exponents[k]);
        else
            for (size_t n = 0; n < PANEL_COLUMNS; n++)
                elements->values[k][n] = (float)((int32_t)(from[n] << shift) >> 24 & mask);
    }
}

/* Each pair of a row's elements has four bits, which place the two among four rows of B. A tf32
 * counts as such a pair. A lane has 32 bits of one row for bytes, and otherwise 16 of two rows. */
static unsigned sparse_partner(const struct product *product, unsigned m, unsigned k)
{
    unsigned bits = bits_of(product->operation.second_type), halves = bits == 32 ? 2 : 1;
    unsigned index = k * halves, lanes = product->words / (bits == 8 ? 2 : 4);
    unsigned lane = bits == 8 ? index / 16 * 2 + m / 8 : index / 8;
    unsigned shift = bits == 8 ? index % 16 * 2 : index % 8 * 2 + m / 8 * 16;
    uint32_t fields = product->metadata->lane[m % 8 * 4 + (product->selector * lanes + lane) % 4];
    return (index / 2 * 4 + (fields >> shift & 3)) / halves;
}

static void read_rows(const struct product *product, struct factor_rows *a)
{
    struct operation o = product->operation;
    decode(product->a, product->words, o.second_type, o.flags & FLAG_NEGATED, &a->elements);
    a->depth = product->words * (32 / bits_of(o.second_type));
    for (unsigned m = 0; m < product->rows; m++)
        for (unsigned k = 0; k < a->depth; k++)
            a->partners[m][k] = product->metadata ? sparse_partner(product, m, k) : k;
}

/* The register that has a row's four even or odd columns out of the `group`th eight. */
static size_t sum_register(const struct product *product, size_t group, size_t m, size_t odd)
{
    size_t half = group * (product->rows / 8) + m / 8;
    return product->operation.type == TYPE_F16 ? half : 2 * half + odd;
}

static void read_sums(const struct product *product, size_t first, size_t end, uint32_t *cells)
{
    if (!product->c || (end - first) * MMA_COLUMNS < PANEL_COLUMNS)
        memset(cells, 0, PANEL_CELLS * sizeof *cells);
    for (size_t group = first; product->c && group < end; group++) {
        for (size_t m = 0; m < product->rows; m++) {
            uint32_t *to = &cells[m * PANEL_COLUMNS + (group - first) * MMA_COLUMNS];
            for (size_t odd = 0; odd < 2; odd++)
                memcpy(to + 4 * odd,
                       &product->c[sum_register(product, group, m, odd)].lane[m % 8 * 4],
                       sizeof(uint32_t[4]));
            for (size_t i = 0; product->operation.type == TYPE_F16 && i < 4; i++) {
                to[i] &= UINT16_MAX;
                to[4 + i] >>= 16;
            }
        }
    }
}

static void write_sums(const struct product *product, size_t first, size_t end, uint32_t *cells)
{
    bool packs = product->operation.type == TYPE_F16;
    for (size_t group = first; group < end; group++) {
        for (size_t m = 0; m < product->rows; m++) {
            uint32_t *from = &cells[m * PANEL_COLUMNS + (group - first) * MMA_COLUMNS];
            for (size_t i = 0; packs && i < 4; i++)
                from[i] |= from[4 + i] << 16;
            for (size_t odd = 0; odd < 2u - packs; odd++)
                memcpy(&product->d[sum_register(product, group, m, odd)].lane[m % 8 * 4],
                       from + 4 * odd, sizeof(uint32_t[4]));
        }
    }
}

/* For each column: the sum of a row's products, each scaled and then cut to a whole number. */
ALWAYS_INLINE void add_units(const struct factor_rows *a, const struct elements *b, unsigned m,
                             const float *scales, int32_t *units)
{
    typedef float floats __attribute__((vector_size(sizeof(chunk)), may_alias));
    typedef int32_t integers __attribute__((vector_size(sizeof(chunk)), may_alias));
    enum { CHUNKS = PANEL_COLUMNS / CHUNK_LANES };
    integers sums[CHUNKS] = {0};
    const float *own = &a->elements.values[0][panel_place(m)];
#pragma GCC unroll 4
    for (size_t k = 0; k < a->depth; k++) {
        const floats *partner = (const floats *)b->values[a->partners[m][k]];
#pragma GCC unroll 8
        for (size_t i = 0; i < CHUNKS; i++)
            sums[i] += __builtin_convertvector(
                partner[i] * own[k * PANEL_COLUMNS] * ((const floats *)scales)[i], integers);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < CHUNKS; i++)
        ((integers *)units)[i] = sums[i];
}

static void add_integers(const struct product *product, const struct factor_rows *a,
                         const struct elements *b, uint32_t *cells)
{
    _Alignas(CACHE_LINE) float ones[PANEL_COLUMNS];
    _Alignas(CACHE_LINE) int32_t units[PANEL_COLUMNS];
    for (size_t n = 0; n < PANEL_COLUMNS; n++)
        ones[n] = 1;
    bool saturates = product->operation.flags & FLAG_SATFINITE;
    for (unsigned m = 0; m < product->rows; m++, cells += PANEL_COLUMNS) {
        add_units(a, b, m, ones, units);
        for (size_t n = 0; n < PANEL_COLUMNS; n++)
            cells[n] = integer_added(cells[n], units[n], saturates);
    }
}

static void count_common_bits(const struct product *product, const struct panel *b, uint32_t *cells)
{
    for (unsigned m = 0; m < product->rows; m++, cells += PANEL_COLUMNS)
        for (size_t k = 0; k < product->words; k++)
            for (size_t n = 0; n < PANEL_COLUMNS; n++)
                cells[n] += bit_count(product->a->words[k][panel_place(m)] & b->words[k][n]);
}

/* Raises each column's exponent to that of the row's largest product. */
ALWAYS_INLINE void raise_exponents(const struct factor_rows *a, const struct elements *b,
                                   unsigned m, int16_t *restrict largest)
{
    const int16_t *own = &a->elements.exponents[0][panel_place(m)];
    for (size_t k = 0; k < a->depth; k += 4) {
        const uint8_t *partners = &a->partners[m][k];
#pragma omp simd
        for (size_t n = 0; n < PANEL_COLUMNS; n++) {
            int16_t most = largest[n];
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++) {
                int16_t sum =
                    (int16_t)(own[(k + i) * PANEL_COLUMNS] + b->exponents[partners[i]][n]);
                most = (int16_t)(sum > most ? sum : most);
            }
            largest[n] = most;
        }
    }
}

/* Sets what turns each sum's terms into whole units. False unless floats can do all these sums. */
ALWAYS_INLINE bool find_scales(const int16_t *restrict largest, size_t count, int32_t fraction_bits,
                               float *restrict scales)
{
    uint32_t unusual = 0;
#pragma omp simd reduction(| : unusual)
    for (size_t i = 0; i < count; i++) {
        int32_t exponent = (int32_t)choose(largest[i] < ZERO_EXPONENT / 2, 0, largest[i]);
        unusual |= (uint32_t)(exponent + ORDINARY_EXPONENT) > 2 * ORDINARY_EXPONENT;
        scales[i] = f32_value((uint32_t)(127 + fraction_bits - exponent) << 23);
    }
    return !unusual;
}

/* In doubles, for a row that has an infinity, a NaN or a sum near the ends of the range. */
static void add_row_carefully(const struct product *product, const struct factor_rows *a,
                              const struct elements *b, unsigned m, const float *c,
                              const int16_t *largest, uint32_t *cells)
{
    for (size_t n = 0; n < PANEL_COLUMNS; n++) {
        double terms[MMA_MAX_DEPTH + 1] = {c[n]};
        for (size_t k = 0; k < a->depth; k++)
            terms[k + 1] =
                (double)a->elements.values[k][panel_place(m)] * b->values[a->partners[m][k]][n];
        cells[n] = mma_aligned_sum(product->operation.type, terms, a->depth + 1,
                                   ldexp(1, largest[n]), product->fraction_bits);
    }
}

ALWAYS_INLINE void add_floats(const struct product *product, enum type type,
                              const struct factor_rows *a, const struct elements *b,
                              uint32_t *restrict cells)
{
    _Alignas(CACHE_LINE) float c[PANEL_CELLS], scales[PANEL_CELLS];
    _Alignas(CACHE_LINE) int16_t largest[PANEL_CELLS];
    _Alignas(CACHE_LINE) int32_t units[PANEL_COLUMNS];
    int32_t fraction_bits = (int32_t)product->fraction_bits;
    const uint32_t kept = mma_result_mask(fraction_bits);
    decode_floats(element_format_of(type), cells, PANEL_CELLS, 32 - bits_of(type), 0, c, largest);
    for (unsigned m = 0; m < MMA_MAX_ROWS; m++)
        raise_exponents(a, b, m, &largest[m * PANEL_COLUMNS]);
    bool ordinary = find_scales(largest, PANEL_CELLS, fraction_bits, scales);
    for (size_t m = 0, at = 0; m < MMA_MAX_ROWS; m++, at += PANEL_COLUMNS) {
        if (!ordinary && !find_scales(&largest[at], PANEL_COLUMNS, fraction_bits, &scales[at])) {
            add_row_carefully(product, a, b, m, &c[at], &largest[at], &cells[at]);
            continue;
        }
        add_units(a, b, m, &scales[at], units);
#pragma omp simd
        for (size_t n = 0; n < PANEL_COLUMNS; n++) {
            float sum = aligned_total(type, units[n], c[at + n], scales[at + n]);
            cells[at + n] = type == TYPE_F16 ? cell_bits(type, sum) : f32_bits(sum) & kept;
        }
    }
}

void VECTOR_NAME(multiply_panels)(const struct product *product)
{
    enum { GROUPS = PANEL_COLUMNS / MMA_COLUMNS };
    struct operation o = product->operation;
    struct factor_rows a;
    struct elements b;
    _Alignas(CACHE_LINE) uint32_t cells[PANEL_CELLS];
    if (o.second_type != TYPE_B1)
        read_rows(product, &a);
    const struct panel *panel = product->b;
    for (size_t first = 0; first < product->columns / MMA_COLUMNS; first += GROUPS, panel++) {
        size_t end = min_u64(first + GROUPS, product->columns / MMA_COLUMNS);
        read_sums(product, first, end, cells);
        if (o.second_type != TYPE_B1)
            decode(panel, product->words << !!product->metadata, mma_b_type(o), false, &b);
        if (o.second_type == TYPE_B1)
            count_common_bits(product, panel, cells);
        else if (o.type == TYPE_S32)
            add_integers(product, &a, &b, cells);
        else if (o.type == TYPE_F16)
            add_floats(product, TYPE_F16, &a, &b, cells);
        else
            add_floats(product, TYPE_F32, &a, &b, cells);
        write_sums(product, first, end, cells);
    }
}

void VECTOR_NAME(mma_by_panels)(const struct row_op *op, const struct frame *frame, uint32_t active)
{
    struct mma_shape shape = mma_shape_of(op->operation);
    bool sparse = op->operation.op == OP_MMA_SPARSE;
    struct panel a = {0}, b = {0};
    row sums[MAX_DESTINATIONS];
    unsigned next = 0, halves = shape.rows / 8;
    for (unsigned i = 0; i < shape.a_operands; i++)
        panel_take_register(&a, i / halves * 4, i % halves * 8, source_row(op, frame, next++));
    for (unsigned i = 0; i < shape.b_operands << sparse; i++)
        panel_take_register(&b, i * 4, 0, source_row(op, frame, next++));
    for (unsigned i = 0; i < shape.c_operands; i++)
        sums[i] = *source_row(op, frame, next++);
    struct product product = {
        .operation = op->operation,
        .rows = shape.rows,
        .columns = MMA_COLUMNS,
        .words = shape.depth / shape.packed,
        .fraction_bits = MMA_FRACTION_BITS,
        .metadata = sparse ? source_row(op, frame, next) : NULL,
        .selector = sparse ? source_row(op, frame, next + 1)->lane[0] : 0,
        .a = &a,
        .b = &b,
        .c = sums,
        .d = sums,
    };
    VECTOR_NAME(multiply_panels)(&product);
    for (unsigned i = 0; i < shape.c_operands; i++)
        write_row(place_in(frame, op->dst[i]), &sums[i], active);
}
