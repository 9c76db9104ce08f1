/* libwarpsim through its public header. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support.h"
#include "util/process.h"
#include "warpsim/policy.h"
#include "warpsim/warpsim.h"

enum { THREADS = 4096, BLOCK = 128 };
static const struct warpsim_size ONE = {1, 1, 1};
static const char *vector_add;

#define assert_done(gpu, call) ck_assert_msg((call) == WARPSIM_OK, "%s", warpsim_error(gpu))

static enum warpsim_status add(struct warpsim_gpu *gpu, uint32_t allocated, size_t argument_count)
{
    struct warpsim_module *module = warpsim_load(gpu, vector_add);
    float *a = warpsim_alloc(gpu, allocated * sizeof *a);
    uint32_t n = THREADS;
    return warpsim_launch(module, NULL, (struct warpsim_size){THREADS / BLOCK, 1, 1},
                          (struct warpsim_size){BLOCK, 1, 1}, 0, (void *[]){&a, &a, &a, &n},
                          argument_count);
}

static struct warpsim_gpu *small(const char *preset)
{
    struct warpsim_gpu *gpu = warpsim_create();
    assert_done(gpu, warpsim_set(gpu, "gpu", preset));
    assert_done(gpu, warpsim_set(gpu, "sm.count", "2"));
    return gpu;
}

static void *add_on(void *gpu)
{
    add(gpu, THREADS, 4);
    return NULL;
}

START_TEST(gpus_that_run_at_once_report_as_each_does_alone)
{
    struct warpsim_gpu *together[] = {small("h100"), small("gtx480")};
    struct warpsim_gpu *alone[] = {small("h100"), small("gtx480")};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, add_on, together[0]), 0);
    add_on(together[1]);
    pthread_join(thread, NULL);
    ck_assert(warpsim_figure(together[0], "cycles") != warpsim_figure(together[1], "cycles"));
    for (int i = 0; i < 2; i++) {
        assert_done(alone[i], add(alone[i], THREADS, 4));
        ck_assert_str_eq(warpsim_report(together[i]), warpsim_report(alone[i]));
        /* Each warp loads 32 floats twice, in sectors of eight. */
        ck_assert_double_eq(warpsim_figure(alone[i], "global_load_sectors"), THREADS / 4.0);
        ck_assert(warpsim_figure(alone[i], "stall_cycles_per_issue.long_scoreboard") > 0);
        warpsim_destroy(together[i]);
        warpsim_destroy(alone[i]);
    }
}
END_TEST

static const char *const refusals[][3] = {
    {"gpu", "h1000", "h100"},        {"sm.cont", "1", "sm.count"}, {"sm.count", "0", "sm.count"},
    {"sheduler", "rr", "scheduler"}, {"scheduler", "lfr", "lrf"},  {"isa", "x86", "ptx"},
    {"cold", "maybe", "cold"},       {"jobs", "0", "jobs"},
};

START_TEST(a_bad_option_is_refused_and_does_no_harm)
{
    struct warpsim_gpu *gpu = small("h100");
    ck_assert_int_eq(warpsim_set(gpu, refusals[_i][0], refusals[_i][1]), WARPSIM_REFUSED);
    assert_contains(warpsim_error(gpu), refusals[_i][2]);
    assert_done(gpu, add(gpu, THREADS, 4));
    warpsim_destroy(gpu);
}
END_TEST

START_TEST(faults_and_misuse_are_told_apart)
{
    struct warpsim_gpu *gpu = small("h100");
    ck_assert_int_eq(add(gpu, THREADS - 1, 4), WARPSIM_FAULT);
    assert_contains(warpsim_error(gpu), "vector_add.kir");
    ck_assert(isnan(warpsim_figure(gpu, "cycles")) && !warpsim_report(gpu));
    ck_assert_int_eq(add(gpu, THREADS, 3), WARPSIM_REFUSED);
    assert_contains(warpsim_error(gpu), "takes 4 arguments");
    ck_assert_int_eq(warpsim_set(gpu, "sm.count", "1"), WARPSIM_REFUSED);
    struct warpsim_module *absent = warpsim_load(gpu, "absent.kir");
    ck_assert(!absent && !warpsim_symbol(absent, "total"));
    ck_assert_int_eq(warpsim_launch(absent, NULL, ONE, ONE, 0, NULL, 0), WARPSIM_REFUSED);
    assert_contains(warpsim_error(gpu), "absent.kir");
    char *memory = warpsim_alloc(gpu, 8);
    ck_assert_int_eq(warpsim_free(gpu, memory + 1), WARPSIM_REFUSED);
    assert_done(gpu, warpsim_free(gpu, memory));
    assert_done(gpu, add(gpu, THREADS, 4));
    ck_assert(isnan(warpsim_figure(gpu, "kernel")));
    warpsim_destroy(gpu);
}
END_TEST

START_TEST(symbols_and_printf_reach_the_host)
{
    struct warpsim_gpu *gpu = small("h100");
    struct warpsim_module *counter = warpsim_load(
        gpu, scratch_file("k.ptx", ".version 8.0\n.target sm_90\n.address_size 64\n"
                                   ".global .u32 total = 5;\n"
                                   ".entry k() { red.global.add.u32 [total], 2; ret; }\n"));
    ck_assert_msg(counter, "%s", warpsim_error(gpu));
    assert_done(gpu, warpsim_launch(counter, "k", ONE, ONE, 0, NULL, 0));
    ck_assert_uint_eq(*(uint32_t *)warpsim_symbol(counter, "total"), 7);
    ck_assert_ptr_null(warpsim_symbol(counter, "totl"));

    struct warpsim_module *speaker =
        warpsim_load(gpu, scratch_file("k.kir", "kernel k(x: u32)\nprintf \"x=%u\", x\n"));
    assert_done(gpu, warpsim_launch(speaker, NULL, ONE, ONE, 0, (void *[]){&(uint32_t){9}}, 1));
    ck_assert_str_eq(warpsim_printed(gpu), "x=9");
    warpsim_destroy(gpu);
}
END_TEST

static unsigned picks;

static unsigned counting_pick(const struct warpsim_view *view, uint64_t ready)
{
    (void)view;
    picks++;
    return __builtin_ctzll(ready);
}

START_TEST(a_policy_of_the_callers_chooses)
{
    static const struct warpsim_policy counting = {WARPSIM_POLICY_VERSION, "count", counting_pick};
    struct warpsim_gpu *gpu = small("teaching");
    ck_assert_int_eq(warpsim_set_policy(gpu, &(struct warpsim_policy){0}), WARPSIM_REFUSED);
    assert_done(gpu, warpsim_set(gpu, "jobs", "1"));
    assert_done(gpu, warpsim_set_policy(gpu, &counting));
    assert_done(gpu, add(gpu, THREADS, 4));
    ck_assert_uint_gt(picks, 0);
    warpsim_destroy(gpu);
}
END_TEST

START_TEST(a_plugin_is_found_in_the_current_folder)
{
    struct error error;
    scratch_file("mine.c",
                 "#include <warpsim/policy.h>\n"
                 "static unsigned pick(const struct warpsim_view *v, uint64_t r) { return 63; }\n"
                 "const struct warpsim_policy warpsim_policy = {1, \"mine\", pick};\n");
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    const char *const compile[] = {"cc",     "-shared",   "-fPIC", "-I", source_path("include"),
                                   "mine.c", "-omine.so", NULL};
    char *printed = process_output(compile, NULL, &error);
    assert_ok(printed, error);
    free(printed);
    struct warpsim_gpu *gpu = small("teaching");
    ck_assert_int_eq(warpsim_set(gpu, "scheduler", "mine.c"), WARPSIM_REFUSED);
    assert_contains(warpsim_error(gpu), "compiled plug-in mine.c");
    assert_done(gpu, warpsim_set(gpu, "scheduler", "mine.so"));
    ck_assert_int_ne(add(gpu, THREADS, 4), WARPSIM_OK);
    assert_contains(warpsim_error(gpu), "policy mine picked slot 63");
    warpsim_destroy(gpu);
}
END_TEST

void add_tests(TCase *tests)
{
    vector_add = source_path("kernels/vector_add.kir");
    tcase_add_test(tests, gpus_that_run_at_once_report_as_each_does_alone);
    tcase_add_loop_test(tests, a_bad_option_is_refused_and_does_no_harm, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, faults_and_misuse_are_told_apart);
    tcase_add_test(tests, symbols_and_printf_reach_the_host);
    tcase_add_test(tests, a_policy_of_the_callers_chooses);
    tcase_add_test(tests, a_plugin_is_found_in_the_current_folder);
}
