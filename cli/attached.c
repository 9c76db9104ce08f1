/* Finds the helper that drives a real GPU, and reads the options for it. */
#include "cli/attached.h"

enum { DEFAULT_TIMEOUT_SECONDS = 60, MOST_DEVICES = 1024 };

bool native_options_from(const struct arguments *arguments, struct native_options *options,
                         struct error *error)
{
    *options = (struct native_options){.timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    uint64_t device = 0;
    if (!option_count(arguments, OPTION_DEVICE, 0, MOST_DEVICES, &device, error) ||
        !option_real(arguments, OPTION_TIMEOUT, &options->timeout_seconds, error))
        return false;
    options->device = device;
    const char *chosen = getenv("WARPSIM_NATIVE");
    options->helper = chosen ? text_copy(chosen) : helper_path("validate/warpsim-native", error);
    return options->helper ||
           error_append(error, ", which is built where the CUDA Toolkit 12.8 or later is found");
}
