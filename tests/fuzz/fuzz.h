/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#pragma once

#include <stdint.h>

#include "isa/module.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The input in a new string, or in a file of the current folder whose path is returned. */
char *fuzz_text(const uint8_t *bytes, size_t size);
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* Aborts if a reader failed and did not say why. */
bool fuzz_explained(bool succeeded, const struct error *error);

/* Lifts and prints a module's first kernels, and frees it. It may be NULL after an error. */
void fuzz_module(struct module *module, const struct error *error);
