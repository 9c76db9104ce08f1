/* The simulator as a device for configs. */
#pragma once

#include <jansson.h>

#include "config/device.h"
#include "config/selection.h"
#include "report/detail.h"

struct simulator {
    struct device device;
    struct gpu *gpu;
    struct selection timed;
    struct recorder recorder;
    json_t *launches; /* an object for each launch that has finished */
    /* Optional. Sees each launch's result, even after a fault, for what printf wrote. */
    void (*launched)(void *context, const struct launch_result *result);
    void *context;
};

/* Close it in any case. */
bool simulator_open(struct simulator *simulator, const struct settings *settings,
                    const struct run_options *options, struct error *error);
void simulator_close(struct simulator *simulator);
