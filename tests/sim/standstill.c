/* Warps that spin for ever are a deadlock; those that only wait long are not. */
#include "sim/gpu.h"
#include "tests/support.h"

#define AWAIT_FLAG \
    "again:\n ld.volatile.global.u32 v, [flag]\n setp.eq.u32 low, v, 0\n @low bra again\n"
#define FIRST_BLOCK_TO_WORK "setp.eq.u32 first, %ctaid.x, 0\n @first bra work\n"
#define RAISE_FLAG "st.volatile.global.u32 [flag], 1\n"

static const struct {
    enum error_kind outcome;
    unsigned blocks;
    const char *body;
} cases[] = {
    {ERROR_DEADLOCK, 1, AWAIT_FLAG},
    {ERROR_DEADLOCK, 100, AWAIT_FLAG},
    /* A clock that was read before the wait cannot end it. */
    {ERROR_DEADLOCK, 1, "st.global.u32 [flag + 4], %clock\n" AWAIT_FLAG},
    /* One thread waits, and the others wait for it. */
    {ERROR_DEADLOCK, 2,
     "setp.ne.u32 rest, %tid.x, 0\n @rest bra meet\n" AWAIT_FLAG "meet:\n bar.sync\n"},
    /* A lock that is never released. */
    {ERROR_DEADLOCK, 2,
     "again:\n atom.global.cas.b32 v, [flag], 0, 1\n setp.ne.u32 held, v, 0\n @held bra again\n"},
    /* The block that would raise the flag cannot become resident. */
    {ERROR_DEADLOCK, 100,
     "setp.eq.u32 last, %ctaid.x, 99\n @last bra work\n" AWAIT_FLAG "work:\n" RAISE_FLAG},
    /* Progress in registers only, in memory only, and in time only. */
    {ERROR_NONE, 3,
     FIRST_BLOCK_TO_WORK AWAIT_FLAG "exit\nwork:\n mov.u32 i, 0\nmore:\n add.u32 i, i, 1\n"
                                    " setp.lt.u32 early, i, 30000\n @early bra more\n" RAISE_FLAG},
    {ERROR_NONE, 1,
     "more:\n atom.global.add.u32 v, [flag], 1\n setp.lt.u32 early, v, 300000\n"
     " mov.u32 v, 0\n @early bra more\n"},
    {ERROR_NONE, 1, "more:\n setp.lt.u64 early, %clock64, 300000\n @early bra more\n"},
    {ERROR_NONE, 3,
     FIRST_BLOCK_TO_WORK AWAIT_FLAG "exit\nwork:\n nanosleep.u32 500000\n" RAISE_FLAG},
    /* Endless, but never the same twice. */
    {ERROR_STOPPED, 1, "more:\n red.global.add.u32 [flag], 1\n bra more\n"},
};

START_TEST(tells_a_standstill_from_a_long_wait)
{
    struct error error = {0};
    struct settings settings;
    assert_ok(settings_load(&settings, "h100", &error), error);
    assert_ok(settings_set(&settings, "sm.count", "2", &error), error);
    assert_ok(settings_set(&settings, "sm.blocks", "4", &error), error);
    struct run_options options = {.functional = _i % 2, .jobs = 1};
    options.max_instructions = cases[_i / 2].outcome == ERROR_STOPPED ? 100000 : 5000000;
    char *text = text_format("kernel wait(flag: ptr)\n%s", cases[_i / 2].body);
    struct module *module = kir_read("wait.kir", text, &error);
    assert_ok(module, error);
    struct gpu *gpu = gpu_create(&settings, &options, &error);
    assert_ok(gpu, error);
    void *flag = gpu_alloc(gpu, 2 * sizeof(uint32_t), "flag", &error);
    struct launch launch = {gpu_load(gpu, module, &error), .grid = {cases[_i / 2].blocks, 1, 1},
                            .block = {64, 1, 1}, .arguments = &flag};
    struct launch_result result;
    enum error_kind outcome = gpu_launch(gpu, &launch, &result, &error) ? ERROR_NONE : error.kind;
    ck_assert_msg(outcome == cases[_i / 2].outcome, "case %d: %s", _i / 2, error.message);
    if (outcome == ERROR_DEADLOCK)
        assert_contains(error.message, "wait.kir:");
    launch_result_free(&result);
    gpu_destroy(gpu);
    module_free(module);
    free(text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tells_a_standstill_from_a_long_wait, 0, 2 * COUNT_OF(cases));
}
