/* Estimates how many registers NVIDIA's compiler would give one function. */
#pragma once

#include "isa/ir.h"
#include "util/error.h"

/* Sets kernel.hardware_registers. It is best before the registers are packed. */
bool kernel_estimate_registers(struct kernel *kernel, struct error *error);
