/* Running warpsim as a user would. */
#pragma once

#include <sys/types.h>

#include "report/report.h"
#include "tests/support.h"

struct outcome {
    int status;
    char *out, *err;
    json_t *report, *launches; /* NULL if there is no report */
};

/* `words` is a whole command line, to a NULL; --json is put in after its first two, except for
 * `show`. */
pid_t command_start(const char *const *words);
struct outcome command_finish(pid_t process);
void outcome_free(struct outcome *outcome);

/* A file of the build, by its path there. */
const char *built(const char *relative);

#define WARPSIM(...) \
    command_finish(command_start((const char *const[]){built("warpsim"), __VA_ARGS__, NULL}))

#define assert_status(outcome, expected)                                             \
    ck_assert_msg((outcome).status == (expected), "exit status %d, not %d: %.1500s", \
                  (outcome).status, expected, (outcome).err)
