/* Running a launch and undoing it. It runs alone on a twin of the chip, so that the launches which
 * are under way are not disturbed. */
#include <math.h>

#include "sim/device/checkpoint.h"
#include "sim/device/machine.h"
#include "sim/policy/policies.h"

/* A fault or a deadlock is left for the real run to find, so that it comes with that run's output.
 */
bool twin_run(struct gpu *gpu, struct execution *execution, struct checkpoint *checkpoint,
              double most_instructions, struct error *error)
{
    struct run_options plain = {.policy = policy_find(ROLE_SCHEDULER, "rr", error)};
    if (!gpu->twin && !(gpu->twin = chip_create(gpu, &plain, error)))
        return false;
    return twin_run_on(gpu->twin, execution, checkpoint, most_instructions, error);
}

bool twin_run_on(struct chip *twin, struct execution *execution, struct checkpoint *checkpoint,
                 double most_instructions, struct error *error)
{
    if (execution->run.grid.timed)
        l2_copy(&twin->l2, &twin->gpu->chip->l2);
    twin->next_launch = twin->gpu->chip->next_launch;
    if (!chip_add(twin, execution, error))
        return false;
    twin->checkpoint = checkpoint;
    while (execution->reached[MILESTONE_END] == NEVER &&
           (double)execution->instructions <= most_instructions &&
           chip_run_epoch(twin, error) == EPOCH_GOES_ON && chip_skip_idle(twin, NEVER))
        continue;
    chip_clear(twin);
    twin->checkpoint = NULL;
    return true;
}

bool gpu_takes_second_looks(const struct gpu *gpu)
{
    return gpu->options.policy->needs_profile || gpu->advisor;
}

bool second_look(struct gpu *gpu, struct execution *execution, struct error *error)
{
    const struct grid *grid = &execution->run.grid;
    execution->run.profile = NEW_ARRAY(uint32_t, grid->blocks * grid->warps);
    struct execution trial = *execution;
    trial.run.observe = (struct observation){0};
    trial.run.profiling = true;

    struct checkpoint checkpoint = {0};
    checkpoint_begin(&checkpoint, &gpu->arena, gpu->groups);
    bool started = twin_run(gpu, &trial, &checkpoint, INFINITY, error);
    checkpoint_restore(&checkpoint);
    checkpoint_destroy(&checkpoint);
    launch_result_free(&trial.result);
    return started && !(gpu_interrupted(gpu) && error->kind == ERROR_STOPPED);
}
