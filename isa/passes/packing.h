/* Renumbers one function's registers, so that values that are never live together share one. */
#pragma once

#include "isa/ir.h"
#include "util/error.h"

/* Sets kernel.registers and kernel.predicates, and drops kernel.names. */
bool kernel_pack_registers(struct kernel *kernel, struct error *error);
