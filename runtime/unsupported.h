/* Entry points that exist so that a program loads, and that stop the run if it calls them. */
#pragma once

#include "runtime/job.h"

#define UNSUPPORTED_CALL(name, explanation)                \
    __attribute__((visibility("default"))) void name(void) \
    {                                                      \
        job_stop_unsupported(THIS_CALL, explanation);      \
    }
