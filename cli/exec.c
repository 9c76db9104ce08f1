/* warpsim exec: hands a job to a program's CUDA runtime, and makes a report of its journal. */
#include "cli/exec.h"

#include <string.h>
#include <sys/wait.h>

#include "cli/against.h"
#include "cli/channel.h"
#include "cli/compiled_program.h"
#include "cli/outputs.h"
#include "cli/program.h"
#include "cli/views.h"
#include "driver/job.h"

static const char POLLS[] = "the program polls the GPU, so its times and cycles depend on the "
                            "host's speed and may vary from run to run";

struct verdict {
    json_t *messages;
    int fault_status, stop_status; /* what the first fault and the first stop call for */
};

static struct verdict print_errors(const json_t *errors)
{
    struct verdict verdict = {json_array()};
    EACH_ENTRY (record, errors) {
        bool stops = json_object_get(record, JOB_STOP);
        json_t *message = json_object_get(record, stops ? JOB_STOP : JOB_FAULT);
        struct error error;
        error_set(&error, json_number_at(record, JOB_KIND), "%s", json_string_value(message));
        json_array_append(verdict.messages, message);
        int called_for = fail(&error),
            *status = stops ? &verdict.stop_status : &verdict.fault_status;
        if (!json_object_get(record, JOB_HEARD))
            *status = *status ?: called_for;
    }
    return verdict;
}

/* Takes the reference to `work`. */
static int conclude(const struct simulation *simulation, struct program program,
                    const struct channel *channel, json_t *work, int wait_status, json_t **report)
{
    const char *name = program.words[0];
    EACH_ENTRY (note, channel->notes)
        fprintf(stderr, "warpsim: %s\n", json_string_value(note));
    struct verdict verdict = print_errors(channel->errors);
    *report = simulation_report(simulation, name, work);
    if (channel->polls)
        report_add_caveat(*report, POLLS);
    if (WIFSIGNALED(wait_status))
        fprintf(stderr, "warpsim: %s was ended by a signal: %s\n", name,
                strsignal(WTERMSIG(wait_status)));
    if (!report_has_work(*report) && !json_array_size(verdict.messages))
        fprintf(stderr, "warpsim: %s launched no kernels\n", name);
    int status = shell_status(wait_status);
    json_t *arguments = json_array();
    for (char *const *word = program.words + 1; *word; word++)
        json_array_append_new(arguments, json_text(*word));
    json_object_update_new(*report, json_pack("{so si sb sO so}", "arguments", arguments,
                                              "exit_status", status, "polls", channel->polls,
                                              "notes", channel->notes, "errors", verdict.messages));
    return verdict.stop_status ?: status ?: verdict.fault_status;
}

int program_simulate(const struct simulation *simulation, struct program program, json_t **report)
{
    struct error error;
    struct channel channel;
    *report = NULL;
    if (!channel_open(&channel, simulation, !program.output, &error))
        return fail(&error);
    int wait_status;
    bool ran = program_run(program, channel.job_path, &wait_status, &error);
    json_t *work = channel_close(&channel);
    int status =
        ran ? conclude(simulation, program, &channel, json_incref(work), wait_status, report)
            : fail(&error);
    json_decref(work);
    json_decref(channel.notes);
    json_decref(channel.errors);
    return status;
}

static int simulate_named(const struct arguments *arguments, const struct simulation *simulation,
                          json_t **report)
{
    struct error error;
    struct named_program named;
    *report = NULL;
    int status =
        program_from(arguments, simulation->settings.gpu_compute_capability, &named, &error)
            ? program_simulate(simulation, (struct program){named.words.items, .file = named.file},
                               report)
            : fail(&error);
    named_program_free(&named);
    return status;
}

int exec_command(const struct arguments *arguments)
{
    if (text_stream(arguments) != stdout)
        return fail_usage("standard output belongs to the program; give each output a file");
    struct simulation simulation;
    struct error error;
    struct slowdown_check check = {0};
    if (!simulation_from(arguments, NULL, NULL, NULL, &simulation, &error) ||
        !slowdown_check_from(arguments, &check, &error))
        return fail(&error);
    json_t *report;
    int status = simulate_named(arguments, &simulation, &report);
    if (report_has_work(report))
        report_print(stderr, report);
    json_t *reports = json_pack("[O*]", report);
    if (status == EXIT_OK && !selection_matched(arguments, reports, &error))
        status = fail(&error);
    json_decref(reports);
    if (status == EXIT_OK && check.old)
        status = check_slowdown(stderr, report, check);
    json_decref(check.old);
    if (report && !views_write(arguments, stderr, report, &error))
        status = fail(&error);
    if (report && !write_json_option(arguments, report, &error))
        status = fail(&error);
    json_decref(report);
    return status;
}
