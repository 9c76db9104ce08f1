#include "tests/config/simulate.h"

#include "report/report.h"
#include "util/text.h"

static struct config *config;
static struct simulator simulator;
static uint64_t *addresses;
static struct text output;

static void keep_output(void *context, const struct launch_result *result)
{
    (void)context;
    text_add(&output, "%.*s", (int)result->output.count,
             result->output.count ? result->output.items : "");
}

static void forget_run(void)
{
    simulator_close(&simulator);
    config_free(config);
    free(addresses);
    free(text_finish(&output));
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
    simulator.launched = keep_output;
    addresses = NEW_ARRAY(uint64_t, config->buffers.count);
    assert_ok(config_run(config, &simulator.device, addresses, &error), error);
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
    const json_t *value = json_object_get(json_array_get(simulator.launches, launch), key);
    ck_assert_msg(json_is_number(value), "launch %zu has no %s", launch, key);
    return json_number_value(value);
}

const char *kernel_output(void)
{
    return output.bytes ? output.bytes : "";
}

double total_figure(const char *key)
{
    json_t *total = launches_total(simulator.launches);
    double figure = json_number_at(total, key);
    json_decref(total);
    return figure;
}
