/* Takes turns on the GPU, restarts its helper, and keeps a second helper under the profiler. */
#include "validate/rig.h"

#include <pthread.h>

#include "validate/probe.h"
#include "validate/profiler.h"

struct rerun {
    struct outcome profiled, *outcome;
};

struct rig {
    pthread_mutex_t turn;
    struct native_options options;
    struct card card;
    struct native *native; /* NULL after a failure */
    struct probe *probe;

    bool profiles;
    struct profiler profiler;
    struct native *profiled; /* NULL when `profile_error` says why not */
    struct error profile_error;
    LIST(struct rerun) reruns;
};

static bool connect_helper(struct rig *rig, struct error *error)
{
    if (!rig->native && (rig->native = native_open(rig->options, error)))
        rig->probe = probe_create(rig->native);
    return rig->native;
}

static void drop_helper(struct rig *rig)
{
    probe_free(rig->probe);
    native_close(rig->native);
    rig->probe = NULL;
    rig->native = NULL;
}

static void drop_profiled_helper(struct rig *rig)
{
    native_close(rig->profiled);
    rig->profiled = NULL;
}

struct rig *rig_open(struct native_options options, bool profile, struct error *error)
{
    struct rig *rig = NEW(struct rig);
    pthread_mutex_init(&rig->turn, NULL);
    rig->options = options;
    if (!connect_helper(rig, error)) {
        rig_close(rig);
        return NULL;
    }
    rig->card = *native_card(rig->native);
    if (profile && profiler_open(&rig->profiler, &rig->profile_error)) {
        options.wrapper = rig->profiler.command.items;
        rig->profiled = native_open(options, &rig->profile_error);
    }
    rig->profiles = rig->profiled;
    return rig;
}

void rig_close(struct rig *rig)
{
    if (!rig)
        return;
    drop_helper(rig);
    drop_profiled_helper(rig);
    profiler_close(&rig->profiler);
    EACH_ITEM (rerun, rig->reruns)
        outcome_free(&rerun->profiled);
    free(rig->reruns.items);
    pthread_mutex_destroy(&rig->turn);
    free(rig);
}

const struct card *rig_card(const struct rig *rig)
{
    return &rig->card;
}

bool rig_profiles(const struct rig *rig)
{
    return rig->profiles;
}

static void probe_kernels(struct rig *rig, struct outcome *outcome)
{
    EACH_ITEM (use, outcome->kernels) {
        struct error error;
        unsigned blocks = 0;
        if (!outcome->failure &&
            !(connect_helper(rig, &error) &&
              probe_residency(rig->probe, kernel_use_needs(use), &blocks, &error)) &&
            error.kind != ERROR_UNSUPPORTED)
            outcome->failure = text_copy(error.message);
        use->probe_blocks = blocks;
    }
}

static void run_profiled(struct rig *rig, const struct config *config, const struct cubins *cubins,
                         struct outcome *outcome)
{
    struct rerun *rerun = LIST_ADD(rig->reruns);
    *rerun = (struct rerun){.outcome = outcome};
    run_natively(config, cubins, rig->profiled, &rerun->profiled);
    outcome_trim(&rerun->profiled, 0);
    if (rerun->profiled.failure) {
        error_set(&rig->profile_error, ERROR_SYSTEM, "under ncu: %s", rerun->profiled.failure);
        drop_profiled_helper(rig);
    }
}

bool rig_run(struct rig *rig, const struct config *config, struct outcome *outcome,
             struct error *error)
{
    struct cubins cubins;
    bool ok = cubins_compile(config, &rig->card, &cubins, error);
    pthread_mutex_lock(&rig->turn);
    ok = ok && connect_helper(rig, error);
    if (ok) {
        run_natively(config, &cubins, rig->native, outcome);
        probe_kernels(rig, outcome);
        if (outcome->failure)
            drop_helper(rig);
        else if (rig->profiled)
            run_profiled(rig, config, &cubins, outcome);
    }
    pthread_mutex_unlock(&rig->turn);
    cubins_free(&cubins);
    return ok;
}

void rig_probe(struct rig *rig, struct outcome *outcome)
{
    pthread_mutex_lock(&rig->turn);
    probe_kernels(rig, outcome);
    pthread_mutex_unlock(&rig->turn);
}

bool rig_finish(struct rig *rig, struct error *error)
{
    if (!rig->profiled) {
        *error = rig->profile_error;
        return error->kind == ERROR_NONE;
    }
    drop_profiled_helper(rig); /* ncu writes its table when the program ends */
    size_t launches = 0;
    EACH_ITEM (rerun, rig->reruns)
        launches += rerun->profiled.launches.count;
    if (!profiler_read(&rig->profiler, launches, error))
        return false;
    EACH_ITEM (rerun, rig->reruns)
        profiler_apply(&rig->profiler, &rerun->profiled, rerun->outcome);
    return true;
}
