#include "tests/config/simulate.h"

#include "report/recording.h"
#include "report/totals.h"
#include "util/text.h"

static struct config *config;
static struct simulator simulator;
static uint64_t *addresses;
static struct text output;
static struct recorder recorder;
static struct recording recording;
static json_t *lists;

static void keep_launch(void *context, const struct ended_launch *launch)
{
    (void)context;
    const struct outcome_of_work *outcome = launch->outcome;
    const struct launch_result *result = outcome->result;
    struct placement placement = {launch->stream, outcome->start_ns, outcome->end_ns};
    recording_add(&recording, record_launch(&recorder, launch->number, placement, result));
    text_add(&output, "%.*s", (int)result->output.count,
             result->output.count ? result->output.items : "");
}

static void forget_run(void)
{
    simulator_close(&simulator);
    config_free(config);
    free(addresses);
    free(text_finish(&output));
    json_decref(lists);
    lists = NULL;
    config = NULL;
    addresses = NULL;
}

void simulate(const char *path, const char *const *params, struct run_options options)
{
    forget_run();
    atexit(forget_run); /* the leak checker does not follow pointers in the GPU's own mappings */

    struct error error;
    struct settings settings;
    assert_ok(config = config_read(path, (struct config_options){.params = params}, &error), error);
    assert_ok(settings_load(&settings, config->gpu ? config->gpu : DEFAULT_GPU, &error), error);
    assert_ok(config_set(config, &settings, &error), error);
    options.jobs = 1;
    assert_ok(simulator_open(&simulator, &settings, &options, &error), error);
    simulator.ended = keep_launch;
    addresses = NEW_ARRAY(uint64_t, config->buffers.count);
    assert_ok(config_run(config, &simulator.device, addresses, &error), error);
    lists = recording_finish(&recording);
}

const void *buffer_named(const char *name)
{
    size_t i = 0;
    while (i < config->buffers.count && strcmp(config->buffers.items[i].name, name) != 0)
        i++;
    ck_assert_msg(i < config->buffers.count, "no buffer %s", name);
    return (const void *)(uintptr_t)addresses[i];
}

double launch_figure(size_t launch, const char *key)
{
    json_t *figures = entries_get(work_of(lists, LIST_LAUNCHES), launch);
    ck_assert_msg(json_is_number(json_object_get(figures, key)), "launch %zu has no %s", launch,
                  key);
    double figure = json_number_at(figures, key);
    json_decref(figures);
    return figure;
}

const char *kernel_output(void)
{
    return output.bytes ? output.bytes : "";
}

double total_figure(const char *key)
{
    json_t *total = launches_total(work_of(lists, LIST_LAUNCHES));
    double figure = json_number_at(total, key);
    json_decref(total);
    return figure;
}
