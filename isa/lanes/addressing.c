/* The 64-bit integer operations that addresses are made with, done on the two rows' halves as they
 * lie. Compilers make several times the instructions of these operations' lane functions. */
#include "isa/lanes/handlers.h"
#include "isa/lanes/lane.h"
#include "isa/lanes/rows.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

typedef int32_t signed_chunk __attribute__((vector_size(sizeof(chunk))));
typedef uint64_t wide_chunk __attribute__((vector_size(sizeof(chunk))));

struct halves {
    chunk low, high;
};

/* The whole products of the even lanes. */
ALWAYS_INLINE wide_chunk even_products(wide_chunk a, wide_chunk b, bool is_signed)
{
#if defined(__AVX512F__)
    return (wide_chunk)(is_signed ? _mm512_mul_epi32((__m512i)a, (__m512i)b)
                                  : _mm512_mul_epu32((__m512i)a, (__m512i)b));
#elif defined(__AVX2__)
    return (wide_chunk)(is_signed ? _mm256_mul_epi32((__m256i)a, (__m256i)b)
                                  : _mm256_mul_epu32((__m256i)a, (__m256i)b));
#else
    uint64_t sign = is_signed ? UINT64_C(1) << 31 : 0;
    return (((a & UINT32_MAX) ^ sign) - sign) * (((b & UINT32_MAX) ^ sign) - sign);
#endif
}

ALWAYS_INLINE struct halves product(chunk a, chunk b, bool is_signed)
{
    wide_chunk even = even_products((wide_chunk)a, (wide_chunk)b, is_signed);
    wide_chunk odd = even_products((wide_chunk)a >> 32, (wide_chunk)b >> 32, is_signed);
    return (struct halves){(chunk)((even & UINT32_MAX) | odd << 32),
                           (chunk)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX))};
}

/* A true comparison of vectors is -1. */
ALWAYS_INLINE struct halves sum(struct halves a, struct halves b)
{
    chunk low = a.low + b.low;
    return (struct halves){low, a.high + b.high - (chunk)(low < a.low)};
}

ALWAYS_INLINE struct halves difference(struct halves a, struct halves b)
{
    return (struct halves){a.low - b.low, a.high - b.high + (chunk)(a.low < b.low)};
}

ALWAYS_INLINE struct halves source(const struct row_op *op, const struct frame *frame,
                                   unsigned index, unsigned step, bool wide)
{
    const chunk *chunks = (const chunk *)source_row(op, frame, index);
    return (struct halves){chunks[step], wide ? chunks[ROW_CHUNKS + step] : (chunk){0}};
}

ALWAYS_INLINE struct halves compute(const struct row_op *op, const struct frame *frame,
                                    struct operation o, unsigned step)
{
    bool wide = bits_of(o.op == OP_CVT ? o.second_type : o.type) == 64;
    struct halves a = source(op, frame, 0, step, wide);
    if (o.op == OP_CVT)
        return (struct halves){a.low, is_signed(o.second_type) ? (chunk)((signed_chunk)a.low >> 31)
                                                               : a.high};
    struct halves b = source(op, frame, 1, step, wide);
    if (o.op == OP_SUB)
        return difference(a, b);
    if (o.op == OP_ADD)
        return op->sources < 3 ? sum(a, b) : sum(sum(a, b), source(op, frame, 2, step, true));
    struct halves result = product(a.low, b.low, !wide && is_signed(o.type));
    result.high += a.low * b.high + a.high * b.low;
    if (o.variant == VARIANT_HI)
        result = (struct halves){result.high};
    return o.op == OP_MAD ? sum(result, source(op, frame, 2, step, o.variant != VARIANT_HI))
                          : result;
}

ALWAYS_INLINE void run(const struct row_op *op, const struct frame *frame, uint32_t active,
                       struct operation o)
{
    row low, high;
#pragma GCC unroll 8
    for (unsigned step = 0; step < ROW_CHUNKS; step++) {
        struct halves result = compute(op, frame, o, step);
        ((chunk *)&low)[step] = result.low;
        ((chunk *)&high)[step] = result.high;
    }
    row *destination = place_in(frame, op->dst[0]);
    write_row(destination, &low, active);
    if (o.variant != VARIANT_HI)
        write_row(destination + 1, &high, active);
}

// clang-format off
#define PRODUCTS(X, type)                                  \
    X(mul_wide_##type, MUL, type, .variant = VARIANT_WIDE) \
    X(mad_wide_##type, MAD, type, .variant = VARIANT_WIDE) \
    X(mul_hi_##type, MUL, type, .variant = VARIANT_HI)     \
    X(mad_hi_##type, MAD, type, .variant = VARIANT_HI)
#define HOT(X)                                                                      \
    PRODUCTS(X, U32) PRODUCTS(X, S32)                                               \
    X(add, ADD, U64) X(sub, SUB, U64) X(mul, MUL, U64) X(mad, MAD, U64)             \
    X(extend_u32, CVT, U64, TYPE_U32) X(extend_s32, CVT, U64, TYPE_S32)
// clang-format on

DEFINE_HOT_LIST(hot_addressing, HOT, AS_CALL_OF_RUN)
