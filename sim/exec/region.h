/* From an address to the memory that holds it. */
#pragma once

#include "sim/exec/cluster.h"
#include "sim/memory/working_set.h"

/* A stretch of one space that an access may use, of less than 4 GB. */
struct region {
    enum space space;
    uint64_t origin;     /* the address of offset 0, a multiple of the line size */
    uint32_t first, end; /* the offsets in bounds */
    char *memory;        /* at offset 0; local memory is interleaved: see local_byte */
    uint32_t first_line; /* of global memory: what timing calls the line at offset 0 */
    struct block *owner; /* of shared memory that is another block's */
};

/* Local memory keeps each word of all lanes together, as hardware does. */
static inline uint32_t local_byte(uint32_t offset, unsigned lane)
{
    return offset / sizeof(uint32_t) * sizeof(row) + lane * sizeof(uint32_t) +
           offset % sizeof(uint32_t);
}

/* Addresses in the other spaces wrap at 32 bits. */
static inline bool has_wide_addresses(enum space space)
{
    return space == SPACE_GENERIC || space == SPACE_GLOBAL;
}

/* The address has a rank in its top byte. One that is past the cluster's last is out of bounds. */
static inline struct region ranked_region(const struct block *block, struct region own,
                                          uint32_t address, bool can_leave)
{
    unsigned rank = cluster_rank_of(block, address, can_leave);
    if (rank >= block->grid->cluster_blocks)
        return own;
    own.origin += address - SHARED_OFFSET(address);
    if (rank != block->rank) {
        own.owner = block->cluster->blocks[rank];
        own.memory = own.owner->shared;
    }
    return own;
}

/* The region that an address of the selected warp would be in; empty when there is none. */
ALWAYS_INLINE struct region region_at(const struct core *core, enum space space, uint64_t address,
                                      bool can_leave)
{
    const struct grid *grid = core->grid;
    uint64_t window = 0;
    if (space == SPACE_GENERIC) {
        window = address >> 32 << 32;
        space = window == SHARED_WINDOW  ? SPACE_SHARED
                : window == LOCAL_WINDOW ? SPACE_LOCAL
                : window == CONST_WINDOW ? SPACE_CONST
                                         : SPACE_GLOBAL;
    }
    if (space == SPACE_SHARED) {
        const struct block *block = core->warp->block;
        struct region own = {space, window, grid->shared_start, grid->shared_end, block->shared};
        return block->cluster ? ranked_region(block, own, address, can_leave) : own;
    }
    if (space == SPACE_LOCAL)
        return (struct region){space, window, 0, grid->local_bytes, core->warp->local};
    if (space == SPACE_CONST) {
        uint32_t bank = min_u64((uint32_t)address / CONST_BANK_SIZE, CONST_BANKS - 1);
        uint32_t first = bank * CONST_BANK_SIZE;
        return (struct region){space, window, first, first + grid->bank_bytes[bank],
                               grid->banks[bank] - first};
    }
    const struct buffer *buffer = arena_find_near(
        grid->arena, address, &core->memo->buffers[core->warp->seen.pc % REMEMBERED_BUFFERS]);
    if (!buffer)
        return (struct region){space};
    if (unlikely(grid->working_set))
        working_set_note(grid->working_set, buffer);
    const uint64_t reach = UINT64_C(1) << 30;
    uint64_t start = (uint64_t)buffer->start, from = start, end = start + buffer->size;
    if (unlikely(buffer->size > reach)) {
        from = address - start > reach ? address - reach : start;
        end = min_u64(end, address + reach);
    }
    uint64_t origin = from - from % LINE_BYTES;
    return (struct region){space,
                           origin,
                           from - origin,
                           end - origin,
                           buffer->memory + (origin - start),
                           (buffer->offset + origin - start) / LINE_BYTES};
}

/* The same for a step's access. An index past the end of one constant bank does not reach another,
 * and the only banks with generic addresses are the parameters' and the variables'. */
ALWAYS_INLINE struct region region_of_access(const struct core *core, const struct step *step,
                                             enum space space, uint64_t address)
{
    if (space == SPACE_CONST)
        address = step->transfer.bank * CONST_BANK_SIZE;
    else if (space == SPACE_GENERIC && (address ^ CONST_WINDOW) >> 32 == 0 &&
             (uint32_t)address / CONST_BANK_SIZE != PARAM_BANK)
        address = CONST_WINDOW + USER_BANK * CONST_BANK_SIZE;
    return region_at(core, space, address,
                     space == SPACE_GENERIC || step->op.operation.variant == VARIANT_MBARRIER);
}

/* Faults one lane's access that lies outside its region or is misaligned, and returns false. But a
 * lenient run counts a load that is only out of bounds, and gives its `bytes`: zero where they are
 * outside. */
bool region_stray(struct core *core, const struct step *step, unsigned lane, uint64_t address,
                  char *bytes);

/* Reads bytes at a generic address, one at a time. False after a fault. */
bool region_read(struct core *core, const struct step *step, unsigned lane, uint64_t address,
                 void *bytes, unsigned size);
