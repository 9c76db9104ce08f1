#include "sim/memory/slab.h"

#include <inttypes.h>
#include <sys/mman.h>

void slab_destroy(struct slab *slab)
{
    if (slab->base)
        munmap(slab->base, slab->size);
    *slab = (struct slab){.sparse = slab->sparse};
}

bool slab_reset(struct slab *slab, uint64_t size, struct error *error)
{
    slab->used = 0;
    if (slab->base && size <= slab->size)
        return true;
    slab_destroy(slab);
    size = round_up(size + 1, HUGE_PAGE);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return error_set(error, ERROR_SYSTEM, "the host has no room for %" PRIu64 " bytes", size);
    if (!slab->sparse && size > HUGE_PAGE)
        madvise(pages, size, MADV_HUGEPAGE);
    slab->base = pages;
    slab->size = size;
    return true;
}
