/* validate -- PROGRAM: runs it on the GPU and on the simulator, with the tracer preloaded. */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/program.h"
#include "cli/validate.h"
#include "util/file.h"
#include "validate/fingerprint.h"
#include "validate/profiler.h"
#include "validate/trace.h"
#include "validate/trace/log.h"

struct traced {
    struct validation *validation;
    struct program program;
    char *log;
    json_t *verdict;
    struct outcome native, simulated;
};

static bool take_log(const struct traced *traced, struct outcome *outcome, struct error *error)
{
    const struct validation *validation = traced->validation;
    bool ok =
        trace_read(traced->log, &validation->made.card, validation->tolerance, outcome, error);
    unlink(traced->log);
    return ok;
}

static bool run_on_card(const struct traced *traced, struct program program,
                        struct outcome *outcome, struct error *error)
{
    int status = 0;
    setenv(TRACE_LAUNCHES_VARIABLE, "1", true);
    bool ran = program_run(program, NULL, &status, error);
    unsetenv(TRACE_LAUNCHES_VARIABLE);
    if (!ran)
        return false;
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP)
        return error_set(error, ERROR_STOPPED, "interrupted");
    outcome->exit_status = shell_status(status);
    if (signal == SIGALRM)
        outcome->failure =
            text_format("still running after the timeout of %g s", program.timeout_seconds);
    struct error problem;
    if (!take_log(traced, outcome, &problem) && !outcome->failure)
        outcome->failure = text_copy(problem.message);
    return true;
}

static bool profile(struct traced *traced, struct error *error)
{
    struct profiler profiler;
    struct outcome rerun = {0};
    bool ok = profiler_open(&profiler, error);
    if (ok) {
        profiler.command.count--;
        for (char *const *word = traced->program.words; *word; word++)
            *LIST_ADD(profiler.command) = *word;
        *LIST_ADD(profiler.command) = NULL;
        struct program program = traced->program;
        program.words = (char *const *)profiler.command.items;
        ok = run_on_card(traced, program, &rerun, error) &&
             profiler_read(&profiler, rerun.launches.count, error);
    }
    if (ok)
        profiler_apply(&profiler, &rerun, &traced->native);
    outcome_free(&rerun);
    profiler_close(&profiler);
    return ok;
}

static bool run_native_side(struct traced *traced, struct error *error)
{
    struct validation *validation = traced->validation;
    struct program program = traced->program;
    program.timeout_seconds = validation->native.timeout_seconds;
    setenv("CUDA_VISIBLE_DEVICES", validation->made.card.uuid, true);
    setenv("CUDA_MODULE_LOADING", "EAGER", false); /* or a first launch's time includes its load */
    if (!run_on_card(traced, program, &traced->native, error))
        return false;
    rig_probe(validation->rig, &traced->native);
    struct error why;
    if (validation->profile && !traced->native.failure && !profile(traced, &why))
        note_unprofiled(validation, &why);
    return true;
}

static bool run_simulated_side(struct traced *traced, struct error *error)
{
    struct simulation simulation = traced->validation->simulation;
    simulation.options.cold |= traced->native.profiled;
    json_t *report;
    program_simulate(&simulation, traced->program, &report);
    if (!report)
        return error_set(error, ERROR_INPUT, "%s could not be simulated", traced->program.words[0]);
    struct outcome *outcome = &traced->simulated;
    outcome->exit_status = (int)json_number_at(report, "exit_status");
    launches_from_report(report, outcome);
    const char *stop = json_string_value(json_array_get(json_object_get(report, "errors"), 0));
    struct error problem;
    outcome->failure = stop ? text_copy(stop) : NULL;
    if (!take_log(traced, outcome, &problem) && !outcome->failure)
        outcome->failure = text_copy(problem.message);
    json_decref(report);
    return true;
}

static void judge(struct traced *traced)
{
    struct validation *validation = traced->validation;
    struct outcome *native = &traced->native;
    align_copies(&traced->simulated, native);
    judge_and_trim(validation, traced->verdict, &traced->simulated, native);
    judge_kernels(traced->verdict, &traced->simulated, native, &validation->criteria);
    if (!native->failure && !native->kernels.count)
        verdict_add(traced->verdict, VERDICT_FAILED, "launches",
                    "no kernel ran on the GPU, so there is nothing to compare");
    else if (!native->failure && !native->buffers.count)
        verdict_warn(traced->verdict, "it copies nothing to the host, so its results count only "
                                      "through its exit status");
    *LIST_ADD(validation->made.outcomes) = *native;
    *native = (struct outcome){0};
}

static bool run_both_sides(struct traced *traced, struct error *error)
{
    struct validation *validation = traced->validation;
    if (!validation->rig && !replay_outcome(validation, &traced->native, traced->verdict))
        return true;
    char *folder = folder_temporary(error);
    if (!folder)
        return false;
    traced->log = text_format("%s/trace", folder);
    setenv(TRACE_LOG_VARIABLE, traced->log, true);
    bool ok = (!validation->rig || run_native_side(traced, error)) &&
              (traced->native.failure || run_simulated_side(traced, error));
    if (ok)
        judge(traced);
    folder_remove(folder);
    free(traced->log);
    free(folder);
    return ok;
}

bool validate_program(struct validation *validation, struct error *error)
{
    char *const *words = validation->arguments->program;
    char *path = program_find(words[0], error);
    char *tracer = path ? helper_path("validate/libwarpsim_tracer.so", error) : NULL;
    struct traced traced = {
        .validation = validation,
        .program = {.words = words, .preload = tracer, .output = "/dev/null"},
        .native = {.name = text_copy(basename(words[0]))},
        .verdict = validation->no_gpu.kind ? verdict_without_gpu(validation, words[0])
                                           : verdict_create(words[0]),
    };
    json_array_append_new(validation->verdicts, traced.verdict);
    bool ok = tracer && fingerprint_program(path, words + 1, &traced.native.fingerprint, error) &&
              (validation->no_gpu.kind || run_both_sides(&traced, error));
    outcome_free(&traced.native);
    outcome_free(&traced.simulated);
    free(tracer);
    free(path);
    return ok;
}
