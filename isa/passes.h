/* From a kernel as a reader wrote it, with a register for every name, to one that is ready
 * to run. */
#pragma once

#include "isa/ir.h"
#include "util/error.h"

/* Puts convergence barriers at post-dominators and yields in loops that may spin, packs the
 * registers by liveness, and estimates hardware_registers. */
bool kernel_prepare(struct kernel *kernel, struct error *error);
