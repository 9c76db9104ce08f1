/* Launches. Each is checked inside its call, and runs when its stream reaches it. */
#pragma once

#include "driver/command.h"

cuda_status launch_kernel(const void *function, const struct cuda_launch_config *config,
                          void *const *values, void *const *extra) EXPORTED(launch_kernel);

/* Checks a launch, and makes it a command. `extra` may hold the arguments as one buffer, in place
 * of `values`. The command is to be freed even after a failure. */
cuda_status launch_describe(struct command *command, const void *function,
                            const struct cuda_launch_config *config, void *const *values,
                            void *const *extra);

/* Whether the kernel of a launch that was described earlier is still loaded, and still fits. */
cuda_status launch_check(const struct kernel_call *call);

void launch_set_attribute(struct kernel_call *call, struct cuda_launch_attribute attribute);
union cuda_attribute_value launch_attribute(const struct kernel_call *call, int id);

bool launch_is_timed(const struct kernel_call *call, uint64_t number);

#define COOPERATIVE_ATTRIBUTE \
    ((struct cuda_launch_attribute){ATTRIBUTE_COOPERATIVE, {.cooperative = 1}})
