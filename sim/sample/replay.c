#include "sim/sample/replay.h"

#include <string.h>

#include "sim/device/checkpoint.h"

/* Comparing this many bytes takes a small part of the time that a warp instruction does. */
enum { BYTES_PER_INSTRUCTION = 256 };

struct input {
    struct buffer buffer;
    char *bytes;
};

struct replay {
    char *arguments, *constants[CONST_BANKS];
    LIST(struct input) inputs;
    struct journal changes;
    struct launch_result result;
    uint64_t size, *room;
};

static const char *bank_of(const struct execution *execution, size_t bank)
{
    return execution->launch.module->constants + bank * CONST_BANK_SIZE;
}

struct replay *replay_begin(const struct execution *execution, const struct working_set *expected,
                            uint64_t instructions, uint64_t *room)
{
    uint64_t size = 0;
    EACH_ITEM (buffer, expected->buffers)
        size += buffer->size;
    if (size / BYTES_PER_INSTRUCTION > instructions || size > *room)
        return NULL;
    struct replay *replay = NEW(struct replay);
    *replay = (struct replay){.size = size, .room = room};
    *room -= size;
    replay->arguments =
        alloc_copy(execution->launch.arguments, execution->result.kernel->param_bytes);
    for (size_t bank = 0; bank < CONST_BANKS; bank++)
        if (execution->launch.module->bank_bytes[bank])
            replay->constants[bank] =
                alloc_copy(bank_of(execution, bank), execution->launch.module->bank_bytes[bank]);
    EACH_ITEM (known, expected->buffers) {
        const struct buffer *buffer = arena_find(execution->run.grid.arena, (uint64_t)known->start);
        if (buffer && buffer->size == known->size)
            *LIST_ADD(replay->inputs) =
                (struct input){*buffer, alloc_copy(buffer->memory, buffer->size)};
    }
    return replay;
}

static int by_address(const void *left, const void *right)
{
    const struct buffer *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void keep_changes(struct replay *replay, const struct journal *old)
{
    EACH_ITEM (entry, old->entries) {
        struct journal_entry now = {entry->line};
        checkpoint_keep(&now, entry->written);
        bool changed = false;
        for (unsigned at = 0; at < LINE_BYTES && !changed; at++)
            changed = now.written[at % sizeof(uint32_t)] >> at / sizeof(uint32_t) & 1 &&
                      now.data[at] != entry->data[at];
        if (changed)
            *LIST_ADD(replay->changes.entries) = now;
    }
}

bool replay_finish(struct replay *replay, const struct working_set *working_set,
                   const struct checkpoint *checkpoint, const struct launch_result *result)
{
    LIST_RESERVE(replay->inputs, 1);
    qsort(replay->inputs.items, replay->inputs.count, sizeof(struct input), by_address);
    EACH_ITEM (buffer, working_set->buffers)
        if (!bsearch(buffer, replay->inputs.items, replay->inputs.count, sizeof(struct input),
                     by_address))
            return false;
    for (unsigned group = 0; group < checkpoint->groups; group++)
        keep_changes(replay, &checkpoint->old[group].journal);
    replay->result.counters = result->counters;
    replay->result.output.items = alloc_copy(result->output.items, result->output.count);
    replay->result.output.count = result->output.count;
    return true;
}

static bool is_unchanged(const struct input *input, const struct arena *arena)
{
    const struct buffer *now = arena_find(arena, (uint64_t)input->buffer.start);
    return now && now->start == input->buffer.start && now->size == input->buffer.size &&
           now->memory == input->buffer.memory && memcmp(now->memory, input->bytes, now->size) == 0;
}

const struct launch_result *replay_lookup(const struct replay *replay,
                                          const struct execution *execution)
{
    size_t argument_bytes = execution->result.kernel->param_bytes;
    if (argument_bytes &&
        memcmp(replay->arguments, execution->launch.arguments, argument_bytes) != 0)
        return NULL;
    for (size_t bank = 0; bank < CONST_BANKS; bank++)
        if (replay->constants[bank] && memcmp(replay->constants[bank], bank_of(execution, bank),
                                              execution->launch.module->bank_bytes[bank]) != 0)
            return NULL;
    EACH_ITEM (input, replay->inputs)
        if (!is_unchanged(input, execution->run.grid.arena))
            return NULL;
    return &replay->result;
}

void replay_apply(const struct replay *replay)
{
    EACH_ITEM (change, replay->changes.entries)
        journal_apply(change);
}

void replay_free(struct replay *replay)
{
    if (!replay)
        return;
    *replay->room += replay->size;
    free(replay->arguments);
    for (size_t bank = 0; bank < CONST_BANKS; bank++)
        free(replay->constants[bank]);
    EACH_ITEM (input, replay->inputs)
        free(input->bytes);
    free(replay->inputs.items);
    journal_destroy(&replay->changes);
    launch_result_free(&replay->result);
    free(replay);
}
