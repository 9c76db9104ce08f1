/* The attached GPU that --device and --timeout ask for. */
#pragma once

#include "cli/cli.h"
#include "validate/native.h"

/* Free options->helper afterwards. It is the build's own, unless WARPSIM_NATIVE names another.
 * ERROR_SYSTEM means, as from native_open, that there is no GPU to use. */
bool native_options_from(const struct arguments *arguments, struct native_options *options,
                         struct error *error);
