/* Starting a program with warpsim's CUDA libraries in place of NVIDIA's. */
#pragma once

#include "cli/exec.h"

/* Waits for the program, and passes signals on to it. `status` is as from waitpid. */
bool program_run(struct program program, const char *job_folder, int *status, struct error *error);
