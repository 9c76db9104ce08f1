/* Runs a few lines of PTX on the simulator. */
#pragma once

#include "isa/module.h"
#include "tests/support.h"

enum { SNIPPET_THREADS = 64 };

/* The body is part of a kernel with these registers: t holds the thread's number, and what is left
 * in r is its result. a, b and c have 32 bits, A and B 64, h and i 16; p and q are predicates. G
 * points to 1 KiB of zeros. The body begins on line 1 of the text, after the declarations. */
char *snippet_text(const char *declarations, const char *body);

struct outcome {
    bool ok;
    struct error error;
    uint32_t results[SNIPPET_THREADS];
    char output[256];
    uint64_t warp_instructions;
};

struct outcome snippet_run(const char *declarations, const char *body);

/* Asserts each thread's result, both with and without timing. */
void assert_results(const char *declarations, const char *body, uint32_t (*expected)(uint32_t t));
void assert_result(const char *declarations, const char *body, uint32_t of_all);

/* Asserts that it lifts. */
const struct kernel *lift_first(const char *text, struct module **module);
