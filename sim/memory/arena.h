/* All the memory that a kernel can see: one reserved range, with gaps between its buffers. */
#pragma once

#include "isa/texture.h"
#include "sim/settings.h"
#include "util/alloc.h"
#include "util/error.h"

#include <stdint.h>

enum { NULL_PAGE_BYTES = 1 << 20 }; /* an address below this comes from a null pointer */

enum buffer_owner {
    OWNER_HOST,    /* the GPU's memory, which the host may also load and store at its address */
    OWNER_DEVICE,  /* likewise, but as beside a card the host faults at its address */
    OWNER_SYSTEM,  /* pinned or managed: it takes none of the GPU's capacity */
    OWNER_KERNEL,  /* from malloc */
    OWNER_ADOPTED, /* allocated elsewhere */
    OWNER_NONE,    /* freed */
};

struct buffer {
    char *start;  /* its address, for kernels */
    char *memory; /* where the simulator keeps its bytes, often the same */
    uint64_t size;
    uint64_t offset; /* its place in the arena, which timing uses in place of the host's address */
    uint64_t mark;   /* of the last working set that it was in */
    enum buffer_owner owner;
    char name[44];
};

enum { FREED_REMEMBERED = 64 };

struct arena {
    char *base;
    uint64_t reserved, capacity;
    uint64_t allocated, kernel_allocated;
    uint64_t next; /* offsets are reused as late as possible, so that stale pointers fault */
    uint64_t buffers_made;
    bool data_capped;              /* writable pages count against a limit, even if never touched */
    size_t stale;                  /* freed entries that are still among `buffers` */
    LIST(struct buffer) buffers;   /* by address */
    LIST(struct buffer) adopted;   /* likewise; each also has a placeholder among `buffers` */
    LIST(struct texture) textures; /* and surfaces, by their handles from 1 */
    struct buffer freed[FREED_REMEMBERED];
    uint64_t freed_count;
};

bool arena_create(struct arena *arena, uint64_t capacity, struct error *error);
void arena_destroy(struct arena *arena);

void *arena_alloc(struct arena *arena, uint64_t size, enum buffer_owner owner, const char *name,
                  struct error *error);
bool arena_adopt(struct arena *arena, void *start, void *memory, uint64_t size, const char *name);
bool arena_free(struct arena *arena, void *start);

/* The live buffer that holds an address, or NULL. */
const struct buffer *arena_find(const struct arena *arena, uint64_t address);

/* The same, and quicker if the buffer is the one that was last found with this guess. */
static inline const struct buffer *arena_find_near(const struct arena *arena, uint64_t address,
                                                   uint32_t *guess)
{
    const struct buffer *buffer = &arena->buffers.items[*guess];
    if (*guess < arena->buffers.count && address - (uint64_t)buffer->start < buffer->size &&
        buffer->owner < OWNER_ADOPTED)
        return buffer;
    buffer = arena_find(arena, address);
    if (buffer && buffer->owner < OWNER_ADOPTED)
        *guess = buffer - arena->buffers.items;
    return buffer;
}

/* Appends where a stray access of `size` bytes lies, as in "4 bytes past the end of 'a'". */
void arena_describe(const struct arena *arena, uint64_t address, uint64_t size,
                    struct error *error);
