/* What the options that every simulating command shares come to. */
#pragma once

#include "cli/cli.h"
#include "config/config.h"
#include "report/report.h"
#include "sim/device/gpu.h"
#include "sim/launch/selection.h"

/* Plain data, whose strings belong to the arguments. */
struct simulation {
    struct settings settings;
    struct run_options options; /* its policies are never NULL */
    enum isa_choice isa;
    struct selection timed;
    bool waits_for_profiler; /* nothing is timed until cudaProfilerStart */
    bool keep_spans;         /* as in struct recorder */
};

/* Of a key or a KEY=VALUE. Every setting's key has a dot, and no parameter's name has one. */
bool assigns_setting(const char *assignment);

/* Reads a config with --isa, and with each --set whose key has no dot as a parameter. Refuses
 * it if an output would replace one of its files. */
struct config *config_from(const struct arguments *arguments, const char *path,
                           struct error *error);

/* The same, whichever GPU the config names. */
struct config *config_for_gpu(const struct arguments *arguments, const char *path,
                              const struct settings *settings, struct error *error);

/* Of the GPU that these arguments and this config describe. */
struct compiled_for compiled_for(const struct config *config, const void *arguments);

/* Refuses a parameter in --set that none of these configs has. */
bool params_all_used(const struct arguments *arguments, struct config *const *configs, size_t count,
                     struct error *error);

/* The GPU is --gpu, else `gpu`, else the config's, else h100; the config's `set` and then --set
 * change it. Without a config, a parameter in --set is refused. `config` and `gpu` may be NULL. */
bool settings_from(const struct arguments *arguments, const struct config *config, const char *gpu,
                   struct settings *settings, struct error *error);

bool isa_from(const struct arguments *arguments, enum isa_choice *isa, struct error *error);

/* The policy is `scheduler`, else --scheduler or --set sm.policy, else the config's, else the GPU's
 * own. All but the arguments may be NULL; `gpu` is as for settings_from. */
bool simulation_from(const struct arguments *arguments, const struct config *config,
                     const char *gpu, const char *scheduler, struct simulation *simulation,
                     struct error *error);

/* Takes the reference to `work`, from recording_finish. `workload` names the config or program. */
json_t *simulation_report(const struct simulation *simulation, const char *workload, json_t *work);

/* Refuses --launches and --kernel if they chose none of these reports' launches. */
bool selection_matched(const struct arguments *arguments, const json_t *reports,
                       struct error *error);
