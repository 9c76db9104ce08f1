#include "tests/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"

const char *built(const char *relative)
{
    static LIST(char *) paths;
    return *LIST_ADD(paths) = text_format("%s/%s", getenv("BUILD_ROOT"), relative);
}

pid_t command_start(const char *const *words)
{
    LIST(const char *) line = {0};
    for (size_t i = 0; i == 0 || words[i - 1]; i++) {
        if (i == 2 && strcmp(words[1], "show") != 0) {
            *LIST_ADD(line) = "--json";
            *LIST_ADD(line) = scratch_path("report.json");
        }
        *LIST_ADD(line) = words[i];
    }
    unlink(scratch_path("report.json"));
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, scratch_file("out", ""), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, scratch_file("err", ""), O_WRONLY, 0);
    pid_t process;
    ck_assert_int_eq(
        posix_spawn(&process, words[0], &files, NULL, (char *const *)line.items, environ), 0);
    posix_spawn_file_actions_destroy(&files);
    free(line.items);
    return process;
}

struct outcome command_finish(pid_t process)
{
    int status;
    struct error error;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    ck_assert(WIFEXITED(status));
    struct outcome outcome = {
        .status = WEXITSTATUS(status),
        .out = file_read(scratch_path("out"), SIZE_MAX, NULL, &error),
        .err = file_read(scratch_path("err"), SIZE_MAX, NULL, &error),
        .report = json_read(scratch_path("report.json"), &error),
    };
    outcome.launches = json_object_get(outcome.report, "launches");
    return outcome;
}

void outcome_free(struct outcome *outcome)
{
    free(outcome->out);
    free(outcome->err);
    json_decref(outcome->report);
}
