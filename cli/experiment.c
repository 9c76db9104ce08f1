#include "cli/experiment.h"

#include <inttypes.h>

#include "cli/watch.h"
#include "config/simulator.h"
#include "report/recording.h"
#include "util/file.h"

enum { VALUES_ON_A_LINE = 16 };

struct experiment {
    const struct config *config;
    struct simulator simulator;
    struct recorder recorder;
    struct recording recording;
    struct progress bar;
    FILE *output;
    bool printed;
    json_t *failures; /* of `expect`, by buffer */
};

static void on_ended(void *context, const struct ended_launch *launch)
{
    struct experiment *experiment = context;
    const struct outcome_of_work *outcome = launch->outcome;
    const struct launch_result *result = outcome->result;
    if (outcome->completed) {
        struct placement placement = {launch->stream, outcome->start_ns, outcome->end_ns};
        recording_add(&experiment->recording,
                      record_launch(&experiment->recorder, launch->number, placement, result));
    }
    if (!experiment->output || !result || !result->output.count)
        return;
    progress_clear(&experiment->bar);
    fwrite(result->output.items, 1, result->output.count, experiment->output);
    fflush(experiment->output);
    experiment->printed = true;
}

/* A buffer with a shape gets a line for each row. */
static void print_buffer(FILE *out, const struct config_buffer *buffer, const void *values)
{
    const struct shape *shape = &buffer->shape;
    uint64_t row = shape->dimensions > 1 ? shape->sizes[shape->dimensions - 1] : VALUES_ON_A_LINE;
    fprintf(out, "%s:", buffer->name);
    for (uint64_t i = 0; i < buffer->print; i++) {
        char text[ELEMENT_TEXT_SIZE];
        fprintf(out, "%s %s", buffer->print > row && i % row == 0 ? "\n " : "",
                element_format(buffer->type, element_bits(buffer->type, values, i), text));
    }
    if (buffer->print < buffer->count)
        fprintf(out, " ... (%" PRIu64 " values)", buffer->count);
    fputc('\n', out);
}

static bool save_buffer(const struct config_buffer *buffer, void *values, struct error *error)
{
    struct output output;
    if (!output_open(&output, buffer->save, error))
        return false;
    npy_write(output.stream,
              &(struct npy_array){buffer->type, buffer->count, buffer->shape, values});
    return output_commit(&output, error);
}

static bool finish_buffer(struct experiment *experiment, const struct config_buffer *buffer,
                          uint64_t address, struct error *error)
{
    bool prints = experiment->output && buffer->print, saves = experiment->output && buffer->save;
    if (!prints && !saves && !buffer->expected.kind)
        return true;
    void *values = buffer_fetch(buffer, &experiment->simulator.device, address, error);
    if (!values)
        return false;
    if (prints)
        print_buffer(experiment->output, buffer, values);
    experiment->printed |= prints;
    struct differences differences;
    bool finished = (!saves || save_buffer(buffer, values, error)) &&
                    buffer_check(buffer, values, &differences, error);
    free(values);
    if (finished && differences.count) {
        char *text = differences_format(&differences, buffer->type, buffer->count);
        fflush(stdout);
        fprintf(stderr, "warpsim: %s:%u: buffer '%s' is not as expected%s: %s\n",
                experiment->config->path, buffer->line, buffer->name,
                buffer->tolerance.unordered ? ", even after sorting" : "", text);
        json_object_set_new(experiment->failures, buffer->name, json_string(text));
        free(text);
    }
    return finished;
}

/* Refuses now what would otherwise fail only after the launches before it. */
static bool can_finish(const struct experiment *experiment, struct error *error)
{
    const struct config *config = experiment->config;
    EACH_ITEM (step, config->steps) {
        const struct config_launch *launch = &step->launch;
        if (step->kind != STEP_LAUNCH)
            continue;
        struct block_needs needs = {
            .threads = block_threads(launch->block),
            .registers = launch->registers,
            .shared_bytes = launch->kernel->shared_bytes + launch->shared_bytes,
        };
        if (!launch_fits(gpu_settings(experiment->simulator.gpu), launch->grid, launch->block,
                         needs, error))
            return error_prefix(error, "%s:%u: ", config->path, step->line);
    }
    return true;
}

static bool run_and_finish(struct experiment *experiment, struct error *error)
{
    const struct config *config = experiment->config;
    uint64_t *addresses = NEW_ARRAY(uint64_t, config->buffers.count);
    bool finished = config_run(config, &experiment->simulator.device, addresses, error);
    progress_clear(&experiment->bar);
    for (size_t i = 0; finished && i < config->buffers.count; i++)
        finished = finish_buffer(experiment, &config->buffers.items[i], addresses[i], error);
    free(addresses);
    return finished;
}

static json_t *make_report(const struct experiment *experiment, const struct simulation *simulation,
                           json_t *work, const struct error *fault)
{
    const struct config *config = experiment->config;
    json_t *report = simulation_report(simulation, config->path, json_incref(work));
    json_t *params = json_object();
    EACH_ITEM (param, config->params)
        json_object_set_new(params, param->name, json_text(param->value));
    json_object_set_new(report, "params", params);
    EACH_ITEM (source, config->sources)
        if (source->note)
            report_add_caveat(report, source->note);
    json_object_set_new(report, "errors",
                        fault ? json_pack("[o]", json_text(fault->message)) : json_array());
    if (json_object_size(experiment->failures))
        json_object_set(report, "unexpected", experiment->failures);
    return report;
}

int config_simulate(const struct config *config, const struct simulation *simulation, FILE *output,
                    json_t **report)
{
    struct experiment experiment = {
        .config = config,
        .recorder = {&simulation->settings, simulation->options.observe, simulation->keep_spans},
        .output = output,
        .failures = json_object(),
    };
    struct simulator *simulator = &experiment.simulator;
    struct run_options options = simulation->options;
    watch_begin(output ? &experiment.bar : NULL, &options);
    struct error error;
    bool opened = simulator_open(simulator, &simulation->settings, &options, &error);
    simulator->timed = simulation->timed;
    simulator->ended = on_ended;
    simulator->context = &experiment;

    bool finished =
        opened && can_finish(&experiment, &error) && run_and_finish(&experiment, &error);
    int status = !finished                               ? fail(&error)
                 : json_object_size(experiment.failures) ? EXIT_FAILED
                                                         : EXIT_OK;
    json_t *work = recording_finish(&experiment.recording);
    *report = status == EXIT_USAGE
                  ? NULL
                  : make_report(&experiment, simulation, work, finished ? NULL : &error);
    if (*report && experiment.printed)
        fputc('\n', output);
    simulator_close(simulator);
    json_decref(work);
    json_decref(experiment.failures);
    recorder_free(&experiment.recorder);
    return status;
}
