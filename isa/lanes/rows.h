/* Reading a row_op's operands, and writing its results under a mask. */
#pragma once

#include "isa/row.h"
#include "util/bits.h"

#if defined(__AVX512F__)
enum { CHUNK_LANES = 16 };
#elif defined(__AVX2__)
enum { CHUNK_LANES = 8 };
#else
enum { CHUNK_LANES = 4 };
#endif

/* As much of a row as one host vector holds. */
typedef uint32_t chunk __attribute__((vector_size(4 * CHUNK_LANES), may_alias));

enum { ROW_CHUNKS = WARP_LANES / CHUNK_LANES };

#define FOUR_BITS(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)
static const row lane_bits = {{FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12),
                               FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)}};

ALWAYS_INLINE const row *source_row(const struct row_op *op, const struct frame *frame,
                                    unsigned index)
{
    return place_in(frame, op->src[index]);
}

ALWAYS_INLINE uint32_t source_predicate(const struct row_op *op, const struct frame *frame,
                                        unsigned index)
{
    return *(const uint32_t *)place_in(frame, op->src[index]) ^ -(op->inverted >> index & 1u);
}

ALWAYS_INLINE void write_predicate(uint32_t *destination, uint32_t value, uint32_t active)
{
    *destination = (value & active) | (*destination & ~active);
}

ALWAYS_INLINE void write_row(row *destination, const row *value, uint32_t active)
{
    chunk *to = (chunk *)destination;
    const chunk *from = (const chunk *)value, *bits = (const chunk *)&lane_bits;
    if (likely(active == UINT32_MAX)) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < ROW_CHUNKS; i++)
            to[i] = from[i];
        return;
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < ROW_CHUNKS; i++) {
        chunk kept = (chunk)((bits[i] & active) == 0);
        to[i] = (to[i] & kept) | (from[i] & ~kept);
    }
}

ALWAYS_INLINE void write_everywhere(row *destination, uint32_t value, uint32_t lanes)
{
    row values;
    for (unsigned i = 0; i < ROW_CHUNKS; i++)
        ((chunk *)&values)[i] = (chunk){0} + value;
    write_row(destination, &values, lanes);
}
