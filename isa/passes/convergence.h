/* Gives one function the convergence barriers and yields that a compiler gives machine code. */
#pragma once

#include "isa/ir.h"

/* What it adds is no_issue, and its barriers are new registers. */
void kernel_add_convergence(struct kernel *kernel);
