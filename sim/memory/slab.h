/* Host memory for the state of a launch. The simulator sweeps all of it in every epoch, so it is
 * one stretch, on huge pages, and it is kept from launch to launch. */
#pragma once

#include "util/bits.h"
#include "util/error.h"

enum { HUGE_PAGE = 2 << 20 };

struct slab {
    char *base;
    uint64_t size, used;
    uint64_t mapped; /* the bytes that are known to have pages */
    bool sparse;     /* mostly never touched, as stacks are, so huge pages would waste memory */
};

/* A piece with its old contents. Past the slab's size it is NULL and only counted, so a first pass
 * can find the size that a second one needs. */
static inline void *slab_take(struct slab *slab, uint64_t count, uint64_t size)
{
    uint64_t start = slab->used;
    slab->used += round_up(count * size, CACHE_LINE);
    return slab->base && slab->used <= slab->size ? slab->base + start : NULL;
}

#define SLAB_TAKE(slab, type, count) ((type *)slab_take(slab, count, sizeof(type)))

/* Makes room for `size` bytes, and starts again from the first. */
bool slab_reset(struct slab *slab, uint64_t size, struct error *error);
void slab_destroy(struct slab *slab);
