/* The warps that can issue within the epoch, and from which of its cycles on. Each has a byte in a
 * few vectors, so that a gate holds back all that wait for it at once, with no search. */
#pragma once

#include <string.h>

#include "sim/sm/plan.h"
#include "warpsim/policy.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { LONGEST_EPOCH = UINT8_MAX };

/* A warp's gates: its scheduler's dispatch port in the upper bits, and its pipe in the lower. */
enum { PIPE_BITS = 0xf, SCHEDULER_BITS = 0xf0, NO_GATES = 0xff };

static inline uint8_t gates_of(unsigned scheduler, enum pipe pipe)
{
    return scheduler * (PIPE_BITS + 1) + pipe;
}

#if defined(__AVX512F__)
enum { VECTOR_SLOTS = 64 };
#elif defined(__AVX2__)
enum { VECTOR_SLOTS = 32 };
#else
enum { VECTOR_SLOTS = 16 };
#endif

typedef uint8_t slot_vector __attribute__((vector_size(VECTOR_SLOTS)));

union by_slot {
    _Alignas(CACHE_LINE) uint8_t of[WARPSIM_SLOTS];
    slot_vector vectors[WARPSIM_SLOTS / VECTOR_SLOTS];
};

#define EACH_VECTOR(i) \
    _Pragma("GCC unroll 4") for (unsigned i = 0; i < WARPSIM_SLOTS / VECTOR_SLOTS; i++)

struct lineup {
    uint64_t slots; /* whose bytes mean anything */
    union by_slot gates;
    union by_slot ready;                 /* but for its gates */
    union by_slot opens;                 /* as far as they are known to be closed */
    union by_slot throttled, conflicted; /* cycles behind its pipe, and behind the port alone */
};

ALWAYS_INLINE slot_vector vector_max(slot_vector a, slot_vector b)
{
#if defined(__AVX512F__)
    return (slot_vector)_mm512_max_epu8((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (slot_vector)_mm256_max_epu8((__m256i)a, (__m256i)b);
#else
    return b + ((a - b) & (slot_vector)(a > b));
#endif
}

/* A store of one byte would stall the next load of its vector. */
ALWAYS_INLINE void set_slot(union by_slot *bytes, unsigned slot, uint8_t value)
{
    slot_vector *vector = &bytes->vectors[slot / VECTOR_SLOTS % COUNT_OF(bytes->vectors)];
#if defined(__AVX512F__)
    *vector =
        (slot_vector)_mm512_mask_set1_epi8((__m512i)*vector, UINT64_C(1) << slot, (char)value);
#else
    slot_vector numbers;
    for (unsigned i = 0; i < VECTOR_SLOTS; i++)
        numbers[i] = i;
    *vector ^= (*vector ^ value) & (slot_vector)(numbers == (uint8_t)(slot % VECTOR_SLOTS));
#endif
}

/* The slots whose byte is at most `cycle`. */
ALWAYS_INLINE uint64_t slots_by(const union by_slot *cycles, uint8_t cycle)
{
#if defined(__AVX512F__)
    return _mm512_cmple_epu8_mask((__m512i)cycles->vectors[0], _mm512_set1_epi8((char)cycle));
#else
    uint64_t slots = 0;
    EACH_VECTOR(i)
    {
        slot_vector holds = (slot_vector)(cycles->vectors[i] <= cycle);
#if defined(__AVX2__)
        slots |= (uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)holds) << i * VECTOR_SLOTS;
#else
        uint64_t words[2];
        memcpy(words, &holds, sizeof words);
        for (unsigned half = 0; half < 2; half++) /* the product gathers a bit of each byte */
            slots |= (words[half] & UINT64_C(0x8040201008040201)) * UINT64_C(0x0101010101010101) >>
                     56 << (i * VECTOR_SLOTS + half * 8);
#endif
    }
    return slots;
#endif
}

/* Holds back, in the cycles from `from` to before `until`, the warps whose gates have these `bits`
 * as `gates` has them. `held` gains the cycles in which nothing else did. */
ALWAYS_INLINE void lineup_hold(struct lineup *lineup, uint8_t gates, uint8_t bits, uint8_t from,
                               uint8_t until, union by_slot *held)
{
    EACH_VECTOR(i)
    {
        slot_vector zero = {0}, opens = lineup->opens.vectors[i];
        slot_vector ends = until & (slot_vector)((lineup->gates.vectors[i] & bits) == gates);
        slot_vector begins = vector_max(opens, zero + from);
        held->vectors[i] += vector_max(ends, begins) - begins;
        lineup->opens.vectors[i] = vector_max(opens, ends);
    }
}

/* Its pipe and its scheduler are closed before the cycles given. */
ALWAYS_INLINE void lineup_add(struct lineup *lineup, unsigned slot, uint8_t gates, uint8_t ready,
                              uint8_t pipe_opens, uint8_t dispatch_opens)
{
    pipe_opens = max_u64(pipe_opens, ready);
    dispatch_opens = max_u64(dispatch_opens, pipe_opens);
    lineup->slots |= UINT64_C(1) << slot;
    set_slot(&lineup->gates, slot, gates);
    set_slot(&lineup->ready, slot, ready);
    set_slot(&lineup->opens, slot, dispatch_opens);
    set_slot(&lineup->throttled, slot, pipe_opens - ready);
    set_slot(&lineup->conflicted, slot, dispatch_opens - pipe_opens);
}
