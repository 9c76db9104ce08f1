#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"

static bool run(const char *const argv[], const char *out, const char *err, struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int problem = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem)
        return error_set(error, ERROR_SYSTEM, "cannot run %s: %s", argv[0], strerror(problem));

    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    char *complaint = file_read(err, SIZE_MAX, NULL, error);
    error_set(error, ERROR_INPUT, "%s failed: %s", argv[0], complaint ? complaint : "");
    free(complaint);
    return false;
}

char *process_output(const char *const argv[], size_t *size, struct error *error)
{
    char *folder = folder_temporary(error);
    if (!folder)
        return NULL;
    char *out = text_format("%s/out", folder), *err = text_format("%s/err", folder);
    char *output = run(argv, out, err, error) ? file_read(out, SIZE_MAX, size, error) : NULL;
    folder_remove(folder);
    free(out);
    free(err);
    free(folder);
    return output;
}
