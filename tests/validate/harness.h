/* Runs `warpsim validate` as a user would. */
#pragma once

#include <jansson.h>

#include "tests/support.h"

struct run {
    int status;
    const char *text; /* standard output and error; it lasts until the next run */
};

struct run run_command(const char *name, const char *const *words);
#define VALIDATE(...) run_command("validate", (const char *const[]){__VA_ARGS__, NULL})
#define CALIBRATE(...) run_command("calibrate", (const char *const[]){__VA_ARGS__, NULL})

/* The configs that match a shell pattern, and then the other words. */
struct run run_validate_all(const char *pattern, const char *const *words);
#define VALIDATE_ALL(pattern, ...) \
    run_validate_all(pattern, (const char *const[]){__VA_ARGS__, NULL})

#define assert_run(call, wanted, part)                                                     \
    do {                                                                                   \
        struct run ran = call;                                                             \
        ck_assert_msg(ran.status == (wanted), "status %d: %.1800s", ran.status, ran.text); \
        assert_contains(ran.text, part);                                                   \
    } while (0)

/* Puts the mock card, and the stand-ins for the Toolkit's programs, in place of any real ones. */
void attach_mock_card(void);

/* A file's text, until the next call. */
const char *text_of(const char *path);

/* Replaces the first `old` in a file, and writes the result to `to`. Returns `to`. */
const char *edited(const char *from, const char *old, const char *replacement, const char *to);

/* A config with one kernel, `triple`, that writes 0, 3, 6, ... to the 1,000 floats of `out`.
 * `buffer` has further keys for that buffer. */
const char *triple_config(const char *buffer);
