/* An SM's stores and atomics of one epoch. Global memory changes only between epochs, when the
 * journals of all SMs are applied in order of (cycle, SM); until then an SM sees memory as it was,
 * plus its own journal. That makes a run the same on any number of host threads. */
#pragma once

#include <string.h>

#include "isa/row.h"
#include "sim/memory/arena.h"

enum { LINE_WORDS = LINE_BYTES / sizeof(uint32_t) };

/* An atomic, a load that must follow one, or a call to the driver: its result comes at the epoch's
 * end. */
struct deferred {
    row words[MAX_UNITS];    /* the operands, and then the results */
    row offsets;             /* of each lane's access within its line */
    const struct step *step; /* this and the warp are only for whoever receives the result */
    struct operation operation;
    struct warp *warp;
    uint32_t lanes;
    bool awaited;
    uint8_t unit; /* of a load: the bytes that go into each result */
    bool sign_extends;
    unsigned result_count;
    place results[MAX_UNITS];
};

/* What an SM does to one line: any number of stores, or some lanes of one deferred access. */
struct journal_entry {
    char *line;
    struct deferred *deferred; /* NULL for stores */
    uint32_t cycle;            /* within the epoch */
    uint32_t lanes;
    uint32_t written[sizeof(uint32_t)]; /* bit w of written[b]: byte b of word w */
    uint32_t bucket;
    bool behind_atomic; /* this entry or an earlier one on the line is deferred */
    _Alignas(uint64_t) char data[LINE_BYTES];
};

struct journal {
    LIST(struct journal_entry) entries;
    uint32_t *buckets; /* 1 + the index of a line's latest entry */
    uint32_t bucket_count;
    char *lowest, *highest;           /* lines, when there are entries */
    LIST(struct deferred *) deferred; /* the first `deferred_count` are in use */
    size_t deferred_count;
};

static inline uint32_t *journal_bucket(const struct journal *journal, const char *line)
{
    uint32_t at = (uint32_t)(((uint64_t)line * UINT64_C(0x9e3779b97f4a7c15)) >> 40);
    for (;; at++) {
        uint32_t *bucket = &journal->buckets[at & (journal->bucket_count - 1)];
        if (!*bucket || journal->entries.items[*bucket - 1].line == line)
            return bucket;
    }
}

static inline bool journal_may_hold(const struct journal *journal, const char *first,
                                    const char *last)
{
    return journal->entries.count && first <= journal->highest && last >= journal->lowest;
}

/* The latest entry on a line, or NULL. */
static inline struct journal_entry *journal_find(const struct journal *journal, const char *line)
{
    if (!journal_may_hold(journal, line, line))
        return NULL;
    uint32_t index = *journal_bucket(journal, line);
    return index ? &journal->entries.items[index - 1] : NULL;
}

/* The entry that a store to a line goes into or, with `deferred`, a new one for that access. */
struct journal_entry *journal_open(struct journal *journal, char *line, uint32_t cycle,
                                   struct deferred *deferred);

/* Copies the bytes that an entry holds over `size` bytes read at an offset in its line. */
void journal_overlay(const struct journal_entry *entry, uint32_t offset, uint32_t size,
                     char *bytes);

/* Reads memory as the SM sees it, and stores to it. */
void journal_read(const struct journal *journal, const char *memory, void *bytes, size_t size);
void journal_write(struct journal *journal, char *memory, const void *bytes, size_t size,
                   uint32_t cycle);

struct deferred *journal_defer(struct journal *journal);

/* Applies an entry to memory, and writes its results to its deferred access. */
void journal_apply(const struct journal_entry *entry);

void journal_clear(struct journal *journal);
void journal_destroy(struct journal *journal);

/* A value of 1, 2 or 4 bytes as a register holds it. */
static inline uint32_t unit_read(const char *from, unsigned unit, bool sign_extends)
{
    uint32_t value = (uint8_t)*from;
    if (unit == sizeof(uint32_t))
        memcpy(&value, from, sizeof(uint32_t));
    else if (unit == sizeof(uint16_t))
        value |= (uint32_t)(uint8_t)from[1] << 8;
    unsigned spare = 32 - 8 * unit;
    return sign_extends ? (uint32_t)((int32_t)(value << spare) >> spare) : value;
}

/* The second operand of a compare-and-swap begins at this one of an atomic's words. */
enum { SWAP_WORD = MAX_UNITS / 2 };

/* Does one lane of an atomic on memory; its operands in `words` are replaced by its result. */
void atomic_apply_any(struct operation operation, char *memory, row words[MAX_UNITS],
                      unsigned lane);

/* The same, with the commonest done in place. */
static inline void atomic_apply(struct operation operation, char *memory, row words[MAX_UNITS],
                                unsigned lane)
{
    if (operation.variant != VARIANT_ADD ||
        (operation.type != TYPE_U32 && operation.type != TYPE_S32)) {
        atomic_apply_any(operation, memory, words, lane);
        return;
    }
    uint32_t old;
    memcpy(&old, memory, sizeof old);
    uint32_t sum = old + words[0].lane[lane];
    memcpy(memory, &sum, sizeof sum);
    words[0].lane[lane] = old;
}
