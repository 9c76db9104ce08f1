/* A wait that backs off reads a clock or counts its tries, so its registers never repeat. This
 * finds out whether those values decide only how long it sleeps. */
#pragma once

#include "sim/exec/core.h"

/* The warp has come back to where it was when its lap began, and `earlier` is its `state` of then.
 * True if the lap has a sleep, and no clock and no register that differs can alter what else the
 * next lap does. */
bool backoff_repeats(const struct program *program, const struct warp *warp, const char *earlier);
