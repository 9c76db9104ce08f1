/* What the tests of `validate` share. */
#include "tests/validate/harness.h"

#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"

const char *text_of(const char *path)
{
    static char *text;
    struct error error;
    free(text);
    assert_ok((text = file_read(path, SIZE_MAX, NULL, &error)), error);
    return text;
}

static struct run run_with(const char *name, char *const *configs, const char *const *words)
{
    LIST(const char *) command = {0};
    *LIST_ADD(command) = getenv("WARPSIM");
    *LIST_ADD(command) = name;
    for (; configs && *configs; configs++)
        *LIST_ADD(command) = *configs;
    for (; *words; words++)
        *LIST_ADD(command) = *words;
    *LIST_ADD(command) = NULL;

    const char *log = scratch_path("run.log");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int status = 0;
    ck_assert_int_eq(
        posix_spawn(&child, command.items[0], &actions, NULL, (char **)command.items, environ), 0);
    waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    free(command.items);
    return (struct run){WIFEXITED(status) ? WEXITSTATUS(status) : -1, text_of(log)};
}

struct run run_command(const char *name, const char *const *words)
{
    return run_with(name, NULL, words);
}

struct run run_validate_all(const char *pattern, const char *const *words)
{
    glob_t found;
    ck_assert_msg(glob(pattern, 0, NULL, &found) == 0, "nothing matches %s", pattern);
    struct run run = run_with("validate", found.gl_pathv, words);
    globfree(&found);
    return run;
}

void attach_mock_card(void)
{
    char *path = text_format("%s:%s", source_path("tests/validate/stand_ins"), getenv("PATH"));
    setenv("PATH", path, true);
    setenv("WARPSIM_NATIVE", getenv("MOCK_CARD") ?: "", true);
    setenv("MOCK_NCU_LOG", "/dev/null", true);
    free(path);
}

const char *edited(const char *from, const char *old, const char *replacement, const char *to)
{
    const char *text = text_of(from), *at = strstr(text, old);
    ck_assert_msg(at, "%s lacks \"%s\"", from, old);
    char *changed = text_format("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
    struct error error;
    assert_ok(file_write(to, changed, strlen(changed), &error), error);
    free(changed);
    return to;
}

const char *triple_config(const char *buffer)
{
    scratch_file("triple.kir", "kernel triple(out: ptr, n: u32)\n"
                               "    mad.u32 i, %ctaid.x, %ntid.x, %tid.x\n"
                               "    setp.ge.u32 outside, i, n\n"
                               "    @outside exit\n"
                               "    cvt.rn.f32.u32 x, i\n"
                               "    mul.f32 x, x, 3\n"
                               "    st.global.f32 [out + i*4], x\n");
    char *text =
        text_format("params: {n: 1000, block: 256}\n"
                    "buffers:\n  out: {type: f32, count: 1000%s}\n"
                    "launches:\n"
                    "  - {kernel: triple.kir, threads: $n, block: $block, args: [out, $n]}\n",
                    buffer);
    const char *path = scratch_file("triple.yaml", text);
    free(text);
    return path;
}
