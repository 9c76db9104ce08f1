/* What differs between generations of machine code. */
#pragma once

#include "isa/ir.h"

#define SASS_TARGET_NAMES "sm_90"

struct sass_target {
    unsigned architecture; /* 90 for sm_90 */
    uint32_t param_base;
    uint32_t reserved_shared; /* bytes at the start of shared memory that the driver keeps */
    const struct driver_constant *driver_constants;
    size_t driver_constant_count;
};

/* NULL for a generation that cannot be lifted. */
const struct sass_target *sass_target_find(unsigned architecture);
