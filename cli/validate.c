/* warpsim validate: finds the GPU or the record to check against, and reports the verdicts. */
#include "cli/validate.h"

#include <string.h>

#include "cli/attached.h"
#include "cli/outputs.h"
#include "validate/summary.h"

enum { DEFAULT_SAMPLES = 16 };

json_t *verdict_without_gpu(const struct validation *validation, const char *workload)
{
    json_t *verdict = verdict_create(workload);
    bool required = option_text(validation->arguments, OPTION_REQUIRE_GPU);
    verdict_add(verdict, required ? VERDICT_FAILED : VERDICT_SKIPPED, "gpu", "no GPU: %s",
                validation->no_gpu.message);
    return verdict;
}

bool replay_outcome(const struct validation *validation, struct outcome *outcome, json_t *verdict)
{
    struct error error;
    struct outcome found = {0};
    if (!record_find(&validation->replayed, outcome->name, outcome->fingerprint, &found, &error)) {
        verdict_add(verdict, VERDICT_FAILED, "record", "%s", error.message);
        outcome_free(&found);
        return false;
    }
    outcome_free(outcome);
    *outcome = found;
    return true;
}

void judge_and_trim(const struct validation *validation, json_t *verdict, struct outcome *simulated,
                    struct outcome *native)
{
    judge_results(verdict, simulated, native);
    for (size_t i = 0; i < simulated->buffers.count && i < native->buffers.count; i++)
        native->buffers.items[i].tolerance = simulated->buffers.items[i].tolerance;
    outcome_trim(simulated, 0);
    outcome_trim(native, validation->samples);
}

void note_unprofiled(struct validation *validation, const struct error *why)
{
    validation->note =
        text_format("Without Nsight Compute (%s), achieved occupancy is not compared "
                    "and cycles come from events.",
                    why->message);
}

static bool refuse(struct error *error, const char *message)
{
    return error_set(error, ERROR_INPUT, "%s", message);
}

static bool check_usage(const struct arguments *arguments, struct error *error)
{
    if (!arguments->operands.count == !arguments->program)
        return refuse(error, "validate takes config files, or -- and a program");
    if (option_text(arguments, OPTION_TOLERANCE) && !arguments->program)
        return refuse(error, "--tolerance is for a program; a config states one for each buffer");
    if (option_text(arguments, OPTION_FUNCTIONAL) &&
        (option_text(arguments, OPTION_MAX_CYCLE_ERROR) ||
         option_text(arguments, OPTION_MAX_OCCUPANCY_ERROR)))
        return refuse(error, "--functional gives no cycles or achieved occupancy to limit");
    if (option_text(arguments, OPTION_REPLAY) && option_text(arguments, OPTION_REQUIRE_GPU))
        return refuse(error, "--replay uses no GPU, so it cannot go with --require-gpu");
    static const enum option_id files[] = {OPTION_RECORD, OPTION_JUNIT};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = option_text(arguments, files[i]);
        if (path && strcmp(path, "-") == 0)
            return error_set(error, ERROR_INPUT, "--%s takes a file", option_table[files[i]].name);
    }
    return true;
}

static bool read_options(struct validation *validation, struct error *error)
{
    const struct arguments *arguments = validation->arguments;
    struct criteria *criteria = &validation->criteria;
    *criteria = (struct criteria){&validation->simulation.settings, -1, -1};
    validation->samples = DEFAULT_SAMPLES;
    validation->profile =
        !option_text(arguments, OPTION_NO_PROFILE) &&
        (!option_text(arguments, OPTION_FUNCTIONAL) || option_text(arguments, OPTION_RECORD));
    return option_count(arguments, OPTION_SAMPLES, 0, UINT32_MAX, &validation->samples, error) &&
           option_real(arguments, OPTION_TOLERANCE, &validation->tolerance.relative, error) &&
           option_real(arguments, OPTION_MAX_CYCLE_ERROR, &criteria->max_cycle_error_pct, error) &&
           option_real(arguments, OPTION_MAX_OCCUPANCY_ERROR, &criteria->max_occupancy_error,
                       error);
}

static bool find_card(struct validation *validation, struct error *error)
{
    const struct arguments *arguments = validation->arguments;
    const char *replay = option_text(arguments, OPTION_REPLAY);
    if (replay) {
        bool ok = record_read(replay, &validation->replayed, error);
        validation->made.card = validation->replayed.card;
        return ok;
    }
    if (native_options_from(arguments, &validation->native, error) &&
        (validation->rig =
             rig_open(validation->native, validation->profile && !arguments->program, error))) {
        validation->made.card = *rig_card(validation->rig);
        return true;
    }
    validation->no_gpu = *error;
    return error->kind == ERROR_SYSTEM;
}

/* A config's own `gpu`, `set` and `scheduler` describe some other GPU than this card. */
static bool choose_settings(struct validation *validation, struct error *error)
{
    static const struct config no_opinion;
    const struct arguments *arguments = validation->arguments;
    const struct card *card = &validation->made.card;
    struct settings *settings = &validation->simulation.settings;
    bool exact = true;
    const char *preset = validation->no_gpu.kind ? NULL : card_preset(card, &exact);
    if (!simulation_from(arguments, arguments->program ? NULL : &no_opinion, preset, NULL,
                         &validation->simulation, error))
        return false;
    bool chosen = option_text(arguments, OPTION_GPU);
    validation->calibrated = (exact || chosen) && strcmp(settings->card, card->name) == 0;
    return exact || chosen || card_adopt(card, settings, error);
}

static int conclude(struct validation *validation)
{
    static const enum exit_status statuses[VERDICT_STATUSES] = {
        [VERDICT_PASSED] = EXIT_OK,
        [VERDICT_SKIPPED] = EXIT_NO_GPU,
        [VERDICT_FAILED] = EXIT_FAILED,
        [VERDICT_ERROR] = EXIT_USAGE,
    };
    const struct arguments *arguments = validation->arguments;
    bool no_gpu = validation->no_gpu.kind;
    struct summary_subject subject = {
        .card = no_gpu ? NULL : &validation->made.card,
        .record = option_text(arguments, OPTION_REPLAY),
        .gpu = validation->simulation.settings.name,
        .calibrated = validation->calibrated,
        .note = validation->note,
    };
    json_t *summary = summary_create(subject, json_incref(validation->verdicts));
    if (no_gpu)
        fprintf(stderr, "warpsim: %s: no GPU: %s; --replay checks against a record\n",
                verdict_status_names[verdict_status(summary)], validation->no_gpu.message);
    else
        summary_print(text_stream(arguments), summary);

    struct error error;
    const char *record = option_text(arguments, OPTION_RECORD);
    const char *junit = option_text(arguments, OPTION_JUNIT);
    bool written = (!record || !validation->made.outcomes.count ||
                    record_write(record, &validation->made, &error)) &&
                   (!junit || summary_write_junit(junit, summary, &error)) &&
                   write_json_option(arguments, summary, &error);
    int status = written ? (int)statuses[verdict_status(summary)] : fail(&error);
    json_decref(summary);
    return status;
}

int validate_command(const struct arguments *arguments)
{
    struct validation validation = {.arguments = arguments, .verdicts = json_array()};
    struct error error;
    bool ok = check_usage(arguments, &error) && read_options(&validation, &error) &&
              find_card(&validation, &error) && choose_settings(&validation, &error) &&
              (arguments->program ? validate_program : validate_configs)(&validation, &error);
    int status = ok ? conclude(&validation) : fail(&error);
    rig_close(validation.rig);
    record_free(&validation.replayed);
    record_free(&validation.made);
    json_decref(validation.verdicts);
    free(validation.native.helper);
    free(validation.note);
    return status;
}
