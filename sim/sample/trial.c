#include "sim/sample/trial.h"

#include <string.h>

bool trial_run(struct gpu *gpu, struct trial *trial, const struct execution *execution,
               uint64_t first_block, double most_instructions)
{
    struct error ignored; /* the timed run meets it again */
    struct launch launch = execution->launch;
    launch.functional = true;
    checkpoint_begin(&trial->checkpoint, &gpu->arena, gpu->groups);
    working_set_restart(&trial->working_set);
    struct execution *copy = execution_create(gpu, &launch, &ignored);
    if (!copy)
        return false;
    copy->run.grid.number = execution->run.grid.number;
    copy->run.grid.working_set = &trial->working_set;
    copy->run.grid.blocks -= copy->first_block = first_block;
    bool ended = twin_run(gpu, copy, &trial->checkpoint, most_instructions, &ignored) &&
                 copy->reached[MILESTONE_END] != NEVER;
    trial->result = copy->result;
    copy->result = (struct launch_result){0};
    execution_free(gpu, copy);
    return ended;
}

void trial_keep(struct trial *trial)
{
    launch_result_free(&trial->result);
}

void trial_undo(struct trial *trial)
{
    checkpoint_restore(&trial->checkpoint);
    trial_keep(trial);
}

void trial_destroy(struct trial *trial)
{
    checkpoint_destroy(&trial->checkpoint);
    free(trial->working_set.buffers.items);
}

void output_append(struct launch_result *to, const struct launch_result *from)
{
    if (!from->output.count)
        return;
    LIST_RESERVE(to->output, from->output.count);
    memcpy(to->output.items + to->output.count, from->output.items, from->output.count);
    to->output.count += from->output.count;
}
