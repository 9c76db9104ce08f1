#include "cli/simulation.h"

#include <string.h>
#include <unistd.h>

#include "cli/outputs.h"
#include "cli/plugin.h"
#include "cli/views.h"
#include "report/table.h"
#include "sim/policy/policies.h"
#include "util/names.h"

enum { MOST_KERNELS_NAMED = 8 };

bool assigns_setting(const char *assignment)
{
    return memchr(assignment, '.', strcspn(assignment, "="));
}

bool isa_from(const struct arguments *arguments, enum isa_choice *isa, struct error *error)
{
    static const enum isa_choice choices[] = {CHOOSE_PTX, CHOOSE_SASS, CHOOSE_DEFAULT};
    unsigned choice = COUNT_OF(choices) - 1;
    bool valid = option_choice(arguments, OPTION_ISA, &choice, error);
    *isa = choices[choice];
    return valid;
}

/* What the reader says of a kernel or a program would only mislead. */
static void explain_other_file(const char *path, struct error *error)
{
    struct error ignored;
    if (access(path, F_OK) != 0)
        return;
    if (source_kind(path, &ignored) != SOURCE_UNKNOWN)
        error_set(error, ERROR_INPUT, "%s is a kernel; give a config that launches it", path);
    else if (access(path, X_OK) == 0 && !strchr(basename(path), '.'))
        error_append(error, "; a program goes after --, as in 'warpsim exec -- %s'", path);
}

static struct compiled_for compiled_for_settings(const struct config *config, const void *context)
{
    (void)config;
    const struct settings *settings = context;
    return (struct compiled_for){settings->gpu_compute_capability, settings->gpu_optimises};
}

struct compiled_for compiled_for(const struct config *config, const void *arguments)
{
    struct settings settings;
    struct error reported_later;
    if (!settings_from(arguments, config, NULL, &settings, &reported_later))
        return (struct compiled_for){SIMULATED_CAPABILITY};
    return compiled_for_settings(config, &settings);
}

static struct config *read_config(const struct arguments *arguments, const char *path,
                                  struct config_options options, struct error *error)
{
    if (!isa_from(arguments, &options.isa, error))
        return NULL;
    LIST(const char *) params = {0};
    EACH_ITEM (assignment, arguments->values[OPTION_SET])
        if (!assigns_setting(*assignment) && strchr(*assignment, '='))
            *LIST_ADD(params) = *assignment;
    *LIST_ADD(params) = NULL;
    options.params = params.items;
    struct config *config = config_read(path, options, error);
    free(params.items);
    if (!config) {
        explain_other_file(path, error);
        return NULL;
    }
    if (!outputs_allowed(arguments, config, error)) {
        config_free(config);
        return NULL;
    }
    EACH_ITEM (source, config->sources)
        if (source->note && arguments->command == COMMAND_VALIDATE) /* which has no caveats */
            fprintf(stderr, "warpsim: %s\n", source->note);
    return config;
}

struct config *config_from(const struct arguments *arguments, const char *path, struct error *error)
{
    struct config_options options = {.gpu_of = compiled_for, .context = arguments};
    return read_config(arguments, path, options, error);
}

struct config *config_for_gpu(const struct arguments *arguments, const char *path,
                              const struct settings *settings, struct error *error)
{
    struct config_options options = {.gpu_of = compiled_for_settings, .context = settings};
    return read_config(arguments, path, options, error);
}

static bool param_is_used(const char *assignment, struct config *const *configs, size_t count,
                          struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (config_has_param(configs[i], assignment))
            return true;
    char *name = text_slice(assignment, strcspn(assignment, "="));
    struct nearest nearest = {.wanted = name};
    for (size_t i = 0; i < count; i++)
        EACH_ITEM (param, configs[i]->params)
            nearest_offer(&nearest, param->name);
    error_set(error, ERROR_INPUT, "--set: '%s' is neither a GPU setting nor a config parameter",
              name);
    nearest_suggest(&nearest, error);
    free(name);
    return false;
}

bool params_all_used(const struct arguments *arguments, struct config *const *configs, size_t count,
                     struct error *error)
{
    EACH_ITEM (assignment, arguments->values[OPTION_SET])
        if (!assigns_setting(*assignment) && !param_is_used(*assignment, configs, count, error))
            return false;
    return true;
}

static bool assign_setting(struct settings *settings, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return error_set(error, ERROR_INPUT, "--set takes KEY=VALUE, not '%s'", assignment);
    if (!assigns_setting(assignment) || policy_of_parameter(assignment))
        return true;
    char *key = text_slice(assignment, equals - assignment);
    bool assigned =
        settings_set(settings, key, equals + 1, error) || error_prefix(error, "--set: ");
    free(key);
    return assigned;
}

bool settings_from(const struct arguments *arguments, const struct config *config, const char *gpu,
                   struct settings *settings, struct error *error)
{
    const char *given = option_text(arguments, OPTION_GPU);
    const char *fallback = gpu ? gpu : config && config->gpu ? config->gpu : DEFAULT_GPU;
    if (!settings_load(settings, given ? given : fallback, error) ||
        !(config ? config_set(config, settings, error)
                 : params_all_used(arguments, NULL, 0, error)))
        return false;
    EACH_ITEM (assignment, arguments->values[OPTION_SET])
        if (!assign_setting(settings, *assignment, error))
            return false;
    return settings_check(settings, error);
}

static bool sets_policy(const struct arguments *arguments)
{
    static const char KEY[] = "sm.policy=";
    EACH_ITEM (assignment, arguments->values[OPTION_SET])
        if (strncmp(*assignment, KEY, strlen(KEY)) == 0)
            return true;
    return false;
}

static bool waits_for_profiler(const struct arguments *arguments, bool *waits, struct error *error)
{
    unsigned is_off = false;
    bool valid = option_choice(arguments, OPTION_PROFILE_FROM_START, &is_off, error);
    *waits = is_off;
    return valid && (!is_off || arguments->program || arguments->command == COMMAND_EXEC ||
                     error_set(error, ERROR_INPUT,
                               "--profile-from-start is for programs; --launches chooses among a "
                               "config's launches"));
}

static bool parameters_from(const struct arguments *arguments, struct parameter_values *values,
                            struct error *error)
{
    EACH_ITEM (assignment, arguments->values[OPTION_SET]) {
        const struct warpsim_policy *policy = policy_of_parameter(*assignment);
        char *key = text_copy(*assignment), *value = key;
        strsep(&value, "=");
        bool valid = !policy || parameter_assign(values, policy, key, value, error);
        free(key);
        if (!valid)
            return error_prefix(error, "--set: ");
    }
    return true;
}

bool simulation_from(const struct arguments *arguments, const struct config *config,
                     const char *gpu, const char *scheduler, struct simulation *simulation,
                     struct error *error)
{
    *simulation = (struct simulation){
        .options = {.functional = option_text(arguments, OPTION_FUNCTIONAL),
                    .sample = option_text(arguments, OPTION_SAMPLE),
                    .advise = option_text(arguments, OPTION_ADVISE),
                    .cold = option_text(arguments, OPTION_COLD),
                    .check = option_text(arguments, OPTION_CHECK),
                    .lenient = option_text(arguments, OPTION_LENIENT)},
        .timed = {option_text(arguments, OPTION_LAUNCHES), option_text(arguments, OPTION_KERNEL)},
    };
    struct run_options *options = &simulation->options;
    uint64_t jobs = 0;
    if (options->advise && options->functional)
        return error_set(error, ERROR_INPUT,
                         "--advise needs timing, which --functional leaves out");
    if (options->sample && options->check)
        return error_set(error, ERROR_INPUT,
                         "--check must see every launch, which --sample skips; use --functional "
                         "with it instead");
    if (!settings_from(arguments, config, gpu, &simulation->settings, error) ||
        !isa_from(arguments, &simulation->isa, error) ||
        !selection_check(simulation->timed, error) ||
        !waits_for_profiler(arguments, &simulation->waits_for_profiler, error) ||
        !option_count(arguments, OPTION_JOBS, 1, MAX_JOBS, &jobs, error) ||
        !option_count(arguments, OPTION_MAX_INSTRUCTIONS, 1, UINT64_MAX, &options->max_instructions,
                      error))
        return false;
    options->jobs = jobs;
    if (!views_observe(arguments, simulation, error))
        return false;
    if (!scheduler)
        scheduler = option_text(arguments, OPTION_SCHEDULER);
    if (!scheduler && config && !sets_policy(arguments))
        scheduler = config->scheduler;
    options->policy = scheduler
                          ? policy_named(ROLE_SCHEDULER, scheduler, error)
                          : policy_find(ROLE_SCHEDULER, simulation->settings.sm_policy, error);
    for (enum policy_role role = ROLE_DISPATCHER; role < POLICY_ROLES; role++) {
        const char *name = option_text(arguments, option_of_role(role)) ?: policy_card.name;
        if (!(options->policies[role] = policy_named(role, name, error)))
            return false;
    }
    return options->policy && parameters_from(arguments, &options->parameters, error);
}

static void add_policies(json_t *report, const struct run_options *options)
{
    for (enum policy_role role = 0; role < POLICY_ROLES; role++) {
        const struct warpsim_policy *policy = options->policies[role] ?: &policy_card;
        json_object_set_new(report, role_table[role].key, json_text(policy->name));
        EACH_PARAMETER (parameter, policy) {
            struct parameter_value own = parameter_value(&options->parameters, policy, parameter);
            json_object_set_new(json_object_get(report, "settings"), own.key, json_real(own.value));
        }
    }
}

json_t *simulation_report(const struct simulation *simulation, const char *workload, json_t *work)
{
    const struct run_options *options = &simulation->options;
    json_t *reproduce = json_pack("{sb sb sb}", "functional", options->functional, "cold",
                                  options->cold, "check", options->check);
    if (options->lenient)
        json_object_set_new(reproduce, "lenient", json_true());
    if (options->advise)
        json_object_set_new(reproduce, "advise", json_true());
    if (options->sample)
        json_object_set_new(reproduce, "sample", json_true());
    if (simulation->isa != CHOOSE_DEFAULT)
        json_object_set_new(
            reproduce, "isa",
            json_string(isa_names[simulation->isa == CHOOSE_PTX ? ISA_PTX : ISA_SASS]));
    if (simulation->timed.launches)
        json_object_set_new(reproduce, "launches", json_text(simulation->timed.launches));
    if (simulation->timed.kernel)
        json_object_set_new(reproduce, "kernel", json_text(simulation->timed.kernel));
    if (simulation->waits_for_profiler)
        json_object_set_new(reproduce, "profile_from_start", json_false());
    json_t *report =
        report_create(workload, &simulation->settings, options->policy->name, reproduce, work);
    add_policies(report, options);
    return report;
}

static bool profiler_started(const struct arguments *arguments, const json_t *reports,
                             struct error *error)
{
    bool waits;
    waits_for_profiler(arguments, &waits, error);
    if (!waits || option_text(arguments, OPTION_FUNCTIONAL))
        return true;
    EACH_ENTRY (report, reports)
        if (json_number_at(json_object_get(report, "total"), "timed_launches") > 0)
            return true;
    return error_set(error, ERROR_INPUT,
                     "with --profile-from-start off no launch was timed, since none that was "
                     "chosen lies between cudaProfilerStart and cudaProfilerStop");
}

bool selection_matched(const struct arguments *arguments, const json_t *reports,
                       struct error *error)
{
    struct selection chosen = {option_text(arguments, OPTION_LAUNCHES),
                               option_text(arguments, OPTION_KERNEL)};
    if (!chosen.launches && !chosen.kernel)
        return profiler_started(arguments, reports, error);
    EACH_ENTRY (report, reports)
        EACH_ENTRY (launch, work_of(report, LIST_LAUNCHES))
            if (selection_has(chosen, launch_walk.index, json_text_at(launch, "symbol")))
                return profiler_started(arguments, reports, error);
    const json_t *first = json_array_get(reports, 0);
    error_set(error, ERROR_INPUT, "%s chose no launch, so none was timed; %s made %s",
              !chosen.kernel    ? "--launches"
              : chosen.launches ? "--launches with --kernel"
                                : "--kernel",
              json_text_at(first, "workload"),
              counted((double)entries_count(work_of(first, LIST_LAUNCHES)), "launch").text);
    EACH_ENTRY (kernel, json_object_get(first, "kernels"))
        if (kernel_walk.index <= MOST_KERNELS_NAMED)
            error_append(error, "%s%s", kernel_walk.index ? ", " : " of ",
                         kernel_walk.index < MOST_KERNELS_NAMED ? json_text_at(kernel, "short_name")
                                                                : "...");
    return false;
}
