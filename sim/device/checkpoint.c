#include "sim/device/checkpoint.h"

#include <string.h>

#include "sim/exec/program.h"

void checkpoint_begin(struct checkpoint *checkpoint, struct arena *arena, unsigned groups)
{
    checkpoint->arena = arena;
    checkpoint->next_offset = arena->next;
    checkpoint->buffers_made = arena->buffers_made;
    checkpoint->allocated.count = 0;
    checkpoint->old = checkpoint->old ?: alloc_aligned(groups * sizeof *checkpoint->old);
    checkpoint->groups = groups;
    for (unsigned group = 0; group < groups; group++)
        journal_clear(&checkpoint->old[group].journal);
}

/* Only the bytes that change are kept, since the host may be using their neighbours. `words` are
 * the words of which byte number `byte` is about to change. */
static void keep(struct journal_entry *old, unsigned byte, uint32_t words)
{
    EACH_BIT (word, words & ~old->written[byte])
        old->data[word * sizeof(uint32_t) + byte] = old->line[word * sizeof(uint32_t) + byte];
    old->written[byte] |= words;
}

void checkpoint_keep(struct journal_entry *old, const uint32_t written[sizeof(uint32_t)])
{
    const size_t size = sizeof(uint32_t);
    uint32_t whole = written[0] & written[1] & written[2] & written[3] &
                     ~(old->written[0] | old->written[1] | old->written[2] | old->written[3]);
    if (whole == UINT32_MAX)
        memcpy(old->data, old->line, LINE_BYTES);
    else
        EACH_BIT (word, whole)
            memcpy(old->data + word * size, old->line + word * size, size);
    for (unsigned byte = 0; byte < size; byte++) {
        old->written[byte] |= whole;
        keep(old, byte, written[byte]);
    }
}

void checkpoint_before_store(struct checkpoint *checkpoint, unsigned group,
                             const struct journal_entry *entry)
{
    const struct deferred *deferred = entry->deferred;
    if (deferred && deferred->operation.op == OP_LD)
        return;
    struct journal_entry *old = journal_open(&checkpoint->old[group].journal, entry->line, 0, NULL);
    checkpoint_keep(old, entry->written);
    EACH_BIT (lane, deferred ? entry->lanes : 0) {
        uint32_t first = deferred->offsets.lane[lane];
        for (uint32_t at = first; at < first + deferred->step->transfer.width; at++)
            keep(old, at % sizeof(uint32_t), 1u << at / sizeof(uint32_t));
    }
}

bool checkpoint_allows_free(struct checkpoint *checkpoint, const void *memory)
{
    __typeof__(checkpoint->allocated) *allocated = &checkpoint->allocated;
    for (size_t i = allocated->count; i--;) {
        if (allocated->items[i] == memory) {
            allocated->items[i] = allocated->items[--allocated->count];
            return true;
        }
    }
    return false;
}

void checkpoint_restore(struct checkpoint *checkpoint)
{
    for (unsigned group = 0; group < checkpoint->groups; group++)
        EACH_ITEM (old, checkpoint->old[group].journal.entries)
            journal_apply(old);
    EACH_ITEM (memory, checkpoint->allocated)
        arena_free(checkpoint->arena, *memory);
    checkpoint->arena->next = checkpoint->next_offset;
    checkpoint->arena->buffers_made = checkpoint->buffers_made;
}

void checkpoint_destroy(struct checkpoint *checkpoint)
{
    for (unsigned group = 0; group < checkpoint->groups; group++)
        journal_destroy(&checkpoint->old[group].journal);
    free(checkpoint->old);
    free(checkpoint->allocated.items);
}
