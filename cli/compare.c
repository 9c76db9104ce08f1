/* warpsim compare */
#include "cli/experiment.h"

#include <string.h>

#include "cli/exec.h"
#include "cli/watch.h"
#include "sim/policies.h"

static const char CLASSIC_POLICIES[] = "rr,lrf,fair,caws";

struct contest {
    const struct arguments *arguments;
    LIST(struct config *) configs; /* one NULL stands for the program */
    LIST(const struct warpsim_policy *) policies;
    const struct warpsim_policy *baseline;
    json_t *runs;
};

static void add_policy(struct contest *contest, const struct warpsim_policy *policy)
{
    EACH_ITEM (known, contest->policies)
        if (*known == policy)
            return;
    *LIST_ADD(contest->policies) = policy;
}

static bool add_listed_policies(struct contest *contest, const char *list, struct error *error)
{
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ",")) {
        char *name = text_slice(at, strcspn(at, ","));
        const struct warpsim_policy *policy = policy_find(name, error);
        free(name);
        if (!policy)
            return false;
        add_policy(contest, policy);
    }
    return contest->policies.count || error_set(error, ERROR_INPUT, "--scheduler names no policy");
}

/* Everything that can be refused is refused here, before the first run. */
static bool plan(struct contest *contest, struct error *error)
{
    const struct arguments *arguments = contest->arguments;
    const char *list = option_text(arguments, OPTION_SCHEDULER);
    const char *baseline = option_text(arguments, OPTION_BASELINE);
    if (!outputs_writable(arguments, error) ||
        !add_listed_policies(contest, list ? list : CLASSIC_POLICIES, error))
        return false;
    contest->baseline = baseline ? policy_find(baseline, error) : contest->policies.items[0];
    if (!contest->baseline)
        return false;
    add_policy(contest, contest->baseline);
    EACH_ITEM (path, arguments->operands)
        if (!(*LIST_ADD(contest->configs) = config_from(arguments, *path, error)))
            return false;
    if (!params_all_used(arguments, contest->configs.items, contest->configs.count, error))
        return false;
    if (arguments->program)
        *LIST_ADD(contest->configs) = NULL;
    EACH_ITEM (config, contest->configs) {
        struct simulation simulation;
        if (!simulation_from(arguments, *config, NULL, list ? contest->baseline->name : NULL,
                             &simulation, error))
            return false;
        add_policy(contest, simulation.options.policy);
    }
    return true;
}

/* The program's own output is dropped, since the table is what was asked for. */
static int run_program(const struct contest *contest, const struct simulation *simulation,
                       json_t **report)
{
    struct program program = {.words = contest->arguments->program, .output = "/dev/null"};
    int status = program_simulate(simulation, program, report);
    if (!*report)
        return EXIT_USAGE;
    const json_t *first = json_array_get(contest->runs, 0);
    struct error difference;
    if (status == EXIT_OK && first && !same_launches(first, *report, &difference))
        fprintf(stderr, "warpsim: the launches under %s differ from those under %s: %s\n",
                simulation->options.policy->name, json_text_at(first, "scheduler"),
                difference.message);
    return status == EXIT_OK ? EXIT_OK : EXIT_FAILED;
}

static int run_one(struct contest *contest, const struct config *config,
                   const struct warpsim_policy *policy)
{
    struct simulation simulation;
    struct error error;
    if (!simulation_from(contest->arguments, config, NULL, policy->name, &simulation, &error))
        return fail(&error);
    json_t *report = NULL;
    int status = config ? config_simulate(config, &simulation, NULL, &report)
                        : run_program(contest, &simulation, &report);
    if (status == EXIT_OK)
        json_array_append(contest->runs, report);
    else
        fprintf(stderr, "warpsim: that was under the scheduler %s\n", policy->name);
    json_decref(report);
    return status;
}

/* A run that fails is left out, and the others still count. */
static int run_all(struct contest *contest)
{
    int status = EXIT_OK;
    EACH_ITEM (config, contest->configs) {
        EACH_ITEM (policy, contest->policies) {
            int own = run_one(contest, *config, *policy);
            status = own == EXIT_OK ? status : own;
            if (own == EXIT_USAGE || watch_interrupted() || program_interrupted())
                return status;
        }
    }
    return status;
}

int compare_command(const struct arguments *arguments)
{
    if (!arguments->operands.count == !arguments->program)
        return fail_usage(
            "compare takes config files, or -- and a program; see 'warpsim compare --help'");
    struct contest contest = {.arguments = arguments, .runs = json_array()};
    struct error error;
    bool planned = plan(&contest, &error);
    int status = planned ? run_all(&contest) : fail(&error);
    if (planned && status != EXIT_USAGE) {
        comparison_print(text_stream(arguments), contest.runs, contest.baseline->name);
        json_t *json = json_pack("{si ss sO}", "format", REPORT_FORMAT, "baseline",
                                 contest.baseline->name, "runs", contest.runs);
        if (!write_json_option(arguments, json, &error))
            status = fail(&error);
        json_decref(json);
    }
    EACH_ITEM (config, contest.configs)
        config_free(*config);
    free(contest.configs.items);
    free(contest.policies.items);
    json_decref(contest.runs);
    return status;
}
