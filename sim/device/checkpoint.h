/* What a launch has overwritten and allocated, so that it can be undone at a cost in proportion. */
#pragma once

#include "sim/memory/journal.h"
#include "util/bits.h"

/* The first value of each byte that has changed, in the lines that one worker applies. */
struct old_bytes {
    _Alignas(CACHE_LINE) struct journal journal;
};

struct checkpoint {
    struct arena *arena;
    uint64_t next_offset, buffers_made; /* the arena's */
    struct old_bytes *old;              /* for each group of lines */
    unsigned groups;
    LIST(void *) allocated;
};

/* Takes one that is zeroed or has been used, and keeps its storage. */
void checkpoint_begin(struct checkpoint *checkpoint, struct arena *arena, unsigned groups);
void checkpoint_before_store(struct checkpoint *checkpoint, unsigned group,
                             const struct journal_entry *entry);

/* Whether a kernel's free may really happen, as it may for what was allocated since. */
bool checkpoint_allows_free(struct checkpoint *checkpoint, const void *memory);

void checkpoint_restore(struct checkpoint *checkpoint); /* puts memory back */
void checkpoint_destroy(struct checkpoint *checkpoint);

/* Copies from its line the bytes that `written` marks and the entry does not hold yet. */
void checkpoint_keep(struct journal_entry *old, const uint32_t written[sizeof(uint32_t)]);
