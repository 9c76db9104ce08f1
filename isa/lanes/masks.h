/* Between masks of lanes and rows, in the widest vectors that a file is compiled for. */
#pragma once

#include <string.h>

#include "isa/lanes/rows.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define VECTOR_LANES(lane) _Pragma("omp simd") EACH_LANE (lane)

/* All ones in the lanes of a mask, and zero in the others. */
ALWAYS_INLINE uint32_t lane_selected(uint32_t mask, unsigned lane)
{
    return -(uint32_t)((mask & lane_bits.lane[lane]) == lane_bits.lane[lane]);
}

/* The lanes whose top bit is set. Compilers do not find these instructions by themselves. */
ALWAYS_INLINE uint32_t lanes_with_top_bit(const row *values)
{
    uint32_t mask = 0;
#if defined(__AVX512DQ__)
    mask = _mm512_kunpackw(_mm512_movepi32_mask(_mm512_load_si512(values->lane + 16)),
                           _mm512_movepi32_mask(_mm512_load_si512(values->lane)));
#elif defined(__AVX2__)
    for (unsigned lane = 0; lane < WARP_LANES; lane += 8)
        mask |= (uint32_t)_mm256_movemask_ps(_mm256_load_ps((const float *)(values->lane + lane)))
                << lane;
#else
    EACH_LANE (lane)
        mask |= values->lane[lane] >> 31 << lane;
#endif
    return mask;
}

/* Each lane gets the value of the one below it, and the first gets 0. A copy through memory would
 * stall on the stores that have just made the row. */
ALWAYS_INLINE row lanes_before(const row *values)
{
    row before;
#if defined(__AVX512DQ__)
    __m512i low = _mm512_load_si512(values->lane), high = _mm512_load_si512(values->lane + 16);
    _mm512_store_si512(before.lane, _mm512_alignr_epi32(low, _mm512_setzero_si512(), 15));
    _mm512_store_si512(before.lane + 16, _mm512_alignr_epi32(high, low, 15));
#else
    before.lane[0] = 0;
    memcpy(before.lane + 1, values->lane, sizeof(row) - sizeof(uint32_t));
#endif
    return before;
}

/* Each lane gets the value of the lane that it names. */
ALWAYS_INLINE row lanes_from(const row *values, const row *sources)
{
    row result;
#if defined(__AVX512DQ__)
    __m512i low = _mm512_load_si512(values->lane), high = _mm512_load_si512(values->lane + 16);
    for (unsigned lane = 0; lane < WARP_LANES; lane += 16)
        _mm512_store_si512(
            result.lane + lane,
            _mm512_permutex2var_epi32(low, _mm512_load_si512(sources->lane + lane), high));
#else
    EACH_LANE (lane)
        result.lane[lane] = values->lane[sources->lane[lane]];
#endif
    return result;
}

/* These two touch only the words of `lanes`, in memory that is laid out as a row. */
ALWAYS_INLINE row load_lanes(const char *memory, uint32_t lanes)
{
    row values = {0};
#if defined(__AVX512DQ__)
    for (size_t lane = 0; lane < WARP_LANES; lane += 16)
        _mm512_store_si512(
            values.lane + lane,
            _mm512_maskz_loadu_epi32(lanes >> lane, memory + lane * sizeof(uint32_t)));
#else
    EACH_BIT (lane, lanes)
        memcpy(&values.lane[lane], memory + lane * sizeof(uint32_t), sizeof(uint32_t));
#endif
    return values;
}

ALWAYS_INLINE void store_lanes(char *memory, const row *values, uint32_t lanes)
{
#if defined(__AVX512DQ__)
    for (size_t lane = 0; lane < WARP_LANES; lane += 16)
        _mm512_mask_storeu_epi32(memory + lane * sizeof(uint32_t), lanes >> lane,
                                 _mm512_load_si512(values->lane + lane));
#else
    EACH_BIT (lane, lanes)
        memcpy(memory + lane * sizeof(uint32_t), &values->lane[lane], sizeof(uint32_t));
#endif
}

/* The mask of the lanes for which a condition on `lane` holds. */
#define LANES_WHERE(lane, condition)                   \
    __extension__({                                    \
        row holds;                                     \
        VECTOR_LANES (lane)                            \
            holds.lane[lane] = -(uint32_t)(condition); \
        lanes_with_top_bit(&holds);                    \
    })

ALWAYS_INLINE uint32_t lanes_not_zero(const row *values)
{
#if defined(__AVX512DQ__)
    __m512i low = _mm512_load_si512(values->lane), high = _mm512_load_si512(values->lane + 16);
    return _mm512_kunpackw(_mm512_test_epi32_mask(high, high), _mm512_test_epi32_mask(low, low));
#else
    return ~LANES_WHERE(lane, !values->lane[lane]);
#endif
}

/* The same as LANES_WHERE(lane, value != 0), and quicker. */
#define LANES_NOT_ZERO(lane, value)    \
    __extension__({                    \
        row each;                      \
        VECTOR_LANES (lane)            \
            each.lane[lane] = (value); \
        lanes_not_zero(&each);         \
    })

/* Of the lanes whose values are equal but for their lowest `shift` bits, only the first. */
ALWAYS_INLINE uint32_t first_of_equals(const row *values, unsigned shift, uint32_t lanes)
{
    uint32_t firsts = 0;
    while (lanes) {
        uint32_t value = values->lane[lowest_bit(lanes)] >> shift;
        firsts |= lanes & -lanes;
        lanes &= LANES_NOT_ZERO(lane, values->lane[lane] >> shift ^ value);
    }
    return firsts;
}
