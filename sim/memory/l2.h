/* L2 and the DRAM behind it. Addresses are spread over units; a unit is one slice in each
 * partition, with their DRAM channels, and shares nothing with the others, so units can run side by
 * side. */
#pragma once

#include "sim/memory/cache.h"
#include "sim/memory/dram.h"
#include "sim/memory/slab.h"
#include "sim/memory/touch.h"
#include "util/vector.h"

enum { MOST_PARTITIONS = 2, CHUNK_LINES = 4, PAGE_CHUNKS = 8 };
enum { PAGE_LINES = PAGE_CHUNKS * CHUNK_LINES };

/* Beside a way's valid sectors: its line is evicted only by another that persists. */
enum { PERSISTS = 1 << 7, USUAL_PERSISTING_WAYS = 3 };

/* What serving a request took, in sectors. */
struct l2_traffic {
    uint8_t sectors, hits, dram_read, dram_written;
    uint8_t merged; /* that came with the answer to another read */
};

enum { MOST_GPCS = 256, BACKLOG_CYCLES = 8, OPEN_READS = 64 };

/* One line's worth of traffic from an SM. */
struct request {
    uint64_t time; /* of its departure; then of its answer */
    union {
        struct touch touch;
        struct l2_traffic traffic; /* once it is answered */
    };
    uint32_t number; /* in its SM's order */
    uint16_t unit;
    uint8_t gpc;     /* its SM's, which also says the partition */
    uint8_t backlog; /* its answer's wait for that GPC's path, in BACKLOG_CYCLES */
};

struct l2_set {
    struct cache_set tags;
    uint32_t written[WAYS]; /* words */
};

struct slice {
    struct l2_set *sets;
    double free, link_free, atomics_free, entry_free;
    uint32_t last_line, last_atomic_line, last_atomic_sectors;
    struct channel channel;
};

/* A read that others from its GPC may yet join. */
struct open_read {
    uint32_t line;
    uint32_t answered; /* the low bits of that time */
    uint8_t sectors, room;
};

struct l2_unit {
    _Alignas(CACHE_LINE) struct slice slices[MOST_PARTITIONS];
};

struct l2 {
    const struct settings *settings;
    struct dram dram;
    struct cache_shape shape; /* of a slice */
    uint32_t unit_count;
    uint64_t unit_reciprocal;
    double sector_cycles, link_cycles;
    unsigned even_shift;      /* from a line to its stretch of l2.even_bytes */
    uint32_t even_chunk_mask; /* from a chunk to its place among a partition's of that stretch */
    unsigned dirty_ways, partial_ways, persisting_ways;
    struct l2_unit *units;
    struct slab all_sets;
    uint32_t gpcs;
    struct open_read (*open_reads)[OPEN_READS]; /* by unit, then by GPC */
};

bool l2_create(struct l2 *l2, const struct settings *settings, struct error *error);
void l2_destroy(struct l2 *l2);

/* DRAM's own time stands still for some cycles. */
void l2_pause(struct l2 *l2, double cycles);
void l2_empty(struct l2 *l2);
void l2_flush_as_profiler(struct l2 *l2); /* which leaves some lines of its own dirty */
void l2_end_persistence(struct l2 *l2);
void l2_copy(struct l2 *to, const struct l2 *from); /* made with the same settings */

/* Answers requests that are in order of departure. */
typedef void l2_server(struct l2 *l2, void *const *requests, size_t count);
VECTOR_DECLARE(l2_server, l2_serve);

/* A chunk is the four lines that a slice has of an aligned kilobyte: every second pair. */
static inline uint32_t l2_chunk_of(uint32_t line)
{
    return line / (2 * CHUNK_LINES) * 2 + line / 2 % 2;
}

/* A round is a run of chunks that takes every unit once. */
static inline uint32_t l2_round(const struct l2 *l2, uint32_t chunk)
{
    return (uint32_t)((unsigned __int128)(chunk + 1) * l2->unit_reciprocal >> 64);
}

/* A partition has one page of each two, and takes a page's chunks in a hashed order. */
static inline uint32_t l2_chunk_in_partition(const struct l2 *l2, uint32_t line)
{
    uint32_t page = line / PAGE_LINES >> (l2->settings->l2_partitions - 1);
    return page * PAGE_CHUNKS + (l2_chunk_of(line) ^ spread(page, PAGE_CHUNKS)) % PAGE_CHUNKS;
}

/* A hash picks the unit from which each round starts. With l2.even_bytes, each partition goes round
 * the units on its own through a stretch of that size: no two of its chunks then share a slice
 * while another has none. Four such stretches start a quarter of a round apart, and each four a
 * golden fraction of that after the last. */
static inline uint32_t l2_unit_of(const struct l2 *l2, uint32_t line)
{
    uint32_t chunk = l2_chunk_of(line), turn;
    if (l2->even_shift) {
        chunk = l2_chunk_in_partition(l2, line) & l2->even_chunk_mask;
        uint32_t stretch = line >> l2->even_shift;
        turn = stretch / 4 * (GOLDEN_FRACTION / 4) + (stretch << 30);
    } else {
        turn = scramble(l2_round(l2, chunk));
    }
    uint32_t start = (uint64_t)turn * l2->unit_count >> 32;
    uint32_t unit = chunk - l2_round(l2, chunk) * l2->unit_count + start;
    return unit < l2->unit_count ? unit : unit - l2->unit_count;
}
