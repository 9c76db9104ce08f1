/* Plug-ins, from the manual's own to broken ones. */
#include <unistd.h>

#include "tests/cli/sweep_rig.h"
#include "util/file.h"
#include "util/process.h"

/* The first block of C in the manual, as a file. */
static const char *manuals_plugin(void)
{
    struct error error;
    char *page = file_read_text(source_path("docs/schedulers.md"), SIZE_MAX, &error);
    assert_ok(page, error);
    char *start = strstr(page, "```c\n") + strlen("```c\n");
    *strstr(start, "```") = '\0';
    const char *path = scratch_file("my laggard.c", start);
    free(page);
    return path;
}

static const char *compiled(const char *source)
{
    struct error error;
    const char *object = scratch_path("mine.so");
    char *printed =
        process_output((const char *[]){"cc", "-Wall", "-Werror", "-shared", "-fPIC", "-I",
                                        source_path("include"), "-o", object, source, NULL},
                       NULL, &error);
    assert_ok(printed, error);
    free(printed);
    return object;
}

/* Two warps of `twice`. Staying with the first, it ends after 4 cycles and the other after 8; under
 * rr they end after 7 and 8. */
START_TEST(the_manuals_plugin_runs_from_source_and_compiled)
{
    const char *source = manuals_plugin();
    struct outcome run = WARPSIM("run", counting_config("a.yaml"), "--set=block=64", "--scheduler",
                                 _i ? compiled(source) : source);
    assert_status(run, 0);
    ck_assert_str_eq(json_text_at(run.report, "scheduler"), "laggard");
    ck_assert_double_eq(json_number_at(json_array_get(run.launches, 1), "warp_cycles"), 4 + 8);
    outcome_free(&run);
}
END_TEST

START_TEST(compare_takes_it_as_a_policy_and_as_the_baseline)
{
    manuals_plugin();
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    struct outcome sweep =
        WARPSIM("compare", counting_config("a.yaml"), "--scheduler", "rr,my laggard.c",
                "--baseline", _i ? "./my laggard.c" : "laggard");
    assert_status(sweep, 0);
    ck_assert_uint_eq(count_of(&sweep, "runs"), 2);
    assert_contains(sweep.out, "speed-ups over laggard");
    outcome_free(&sweep);
}
END_TEST

static const char *const faults[][2] = {
    {"return 63;", "policy mine picked slot 63, which is not ready"},
    {"return missing;", "mine.c:3:"},
    {"extern unsigned absent(void); return absent();", "undefined symbol: absent"},
    {"return 0; }\n#undef WARPSIM_POLICY_VERSION\n#define WARPSIM_POLICY_VERSION 99\nvoid f(void) "
     "{",
     "for version 99 of warpsim/policy.h"},
    {"return 0; }\n#define pick 0\nvoid f(void) {", "needs a name and a pick function"},
    {"return 0; }\n#define const static const\n#define warpsim_policy other\n"
     "struct other { int a; char *b; void *c; }; void f(void) {",
     "does not define"},
};

START_TEST(a_broken_plugin_gets_a_clear_error)
{
    struct outcome run = WARPSIM("run", counting_config("a.yaml"), "--scheduler",
                                 plugin_source("mine.c", "mine", faults[_i][0]));
    assert_status(run, 2);
    assert_contains(run.err, faults[_i][1]);
    outcome_free(&run);
}
END_TEST

START_TEST(a_wrong_file_or_a_taken_name_is_refused)
{
    scratch_file("text.so", "not an object");
    plugin_source("copy.c", "rr", "return 0;");
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    static const char *const cases[][2] = {{"./absent.so", "plug-in ./absent.so: No such file"},
                                           {"text.so", "plug-in text.so: file too short"},
                                           {"rr,copy.c", "two of the policies are called 'rr'"}};
    struct outcome run = WARPSIM("compare", counting_config("a.yaml"), "--scheduler", cases[_i][0]);
    assert_status(run, 2);
    assert_contains(run.err, cases[_i][1]);
    outcome_free(&run);
}
END_TEST

START_TEST(a_config_cannot_load_code)
{
    struct outcome run =
        WARPSIM("run", scratch_file("a.yaml", "scheduler: ./mine.so\nlaunches: []"));
    assert_status(run, 2);
    assert_contains(run.err, "only --scheduler may name");
    outcome_free(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_manuals_plugin_runs_from_source_and_compiled, 0, 2);
    tcase_add_loop_test(tests, compare_takes_it_as_a_policy_and_as_the_baseline, 0, 2);
    tcase_add_loop_test(tests, a_broken_plugin_gets_a_clear_error, 0, (int)COUNT_OF(faults));
    tcase_add_loop_test(tests, a_wrong_file_or_a_taken_name_is_refused, 0, 3);
    tcase_add_test(tests, a_config_cannot_load_code);
}
