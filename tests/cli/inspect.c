/* `occupancy`, `show` and the help. */
#include "tests/command.h"

#include <unistd.h>

static const struct {
    const char *block, *registers, *shared;
    double blocks, percent;
    const char *limit;
} shapes[] = {
    {"16x16", "64", "0", 4, 50, "registers"}, {"128", "16", "48KiB", 4, 25, "shared"},
    {"33", "16", "0", 32, 100, "warps"},      {"1025", "16", "0", 0, 0, "warps"},
    {"1,1,65", "16", "0", 0, 0, "warps"},     {"1024", "65", "0", 0, 0, "registers"},
};

START_TEST(occupancy_says_what_fits_and_why)
{
    struct outcome run = WARPSIM("occupancy", "--block", shapes[_i].block, "--registers",
                                 shapes[_i].registers, "--shared", shapes[_i].shared);
    assert_status(run, 0);
    ck_assert_double_eq(json_number_at(run.report, "blocks_per_sm"), shapes[_i].blocks);
    ck_assert_double_eq(json_number_at(run.report, "theoretical_occupancy_pct"),
                        shapes[_i].percent);
    ck_assert_str_eq(json_text_at(run.report, "limited_by"), shapes[_i].limit);
    ck_assert(!strstr(run.out, "cannot launch") == (shapes[_i].blocks > 0));
    outcome_free(&run);
}
END_TEST

START_TEST(occupancy_adds_a_kernels_own_shared_memory)
{
    struct outcome run = WARPSIM("occupancy", source_path("kernels/matmul.kir"), "--entry",
                                 "matmul_tiled", "--block", "32", "--shared", "10KiB");
    assert_status(run, 0);
    ck_assert_double_eq(json_number_at(run.report, "blocks_per_sm"), 12); /* 228 / (8 + 10 + 1) */
    outcome_free(&run);
}
END_TEST

START_TEST(what_show_prints_can_be_read_again)
{
    struct outcome first = _i ? WARPSIM("show", "--gpu", "gtx480", "--set", "sm.count=7")
                              : WARPSIM("show", source_path("kernels/matmul.kir"));
    assert_status(first, 0);
    assert_contains(first.out, _i ? "\nsm.count: 7 " : "kernel matmul_tiled(");
    struct outcome again = _i ? WARPSIM("show", "--gpu", scratch_file("gpu.yaml", first.out))
                              : WARPSIM("show", scratch_file("k.kir", first.out));
    ck_assert(strcmp(first.out, again.out) == 0);
    outcome_free(&first);
    outcome_free(&again);
}
END_TEST

static const struct {
    const char *words[4];
    int status;
    const char *says;
} lines[] = {
    {{"--version"}, 0, "warpsim " WARPSIM_VERSION "\n"},
    {{"--help"}, 0, "occupancy"},
    {{"compare", "--help"}, 0, "--baseline NAME"},
    {{"show", "k.kir", "--as", "ptx"}, 0, ".entry nothing"},
    {{NULL}, 2, "usage: warpsim"},
    {{"rnu"}, 2, "did you mean 'run'?"},
    {{"show"}, 2, "one kernel file, or --gpu"},
    {{"show", "absent.kir"}, 2, "absent.kir"},
    {{"occupancy"}, 2, "--block"},
    {{"occupancy", "--block", "many"}, 2, "'many' is not a number"},
    {{"occupancy", "--block=1", "--entry=a"}, 2, "--entry needs a kernel file"},
    {{"compare"}, 2, "config files, or -- and a program"},
};

START_TEST(command_lines_get_their_answers)
{
    scratch_file("k.kir", "kernel nothing()\n    exit\n");
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    const char *const *words = lines[_i].words;
    struct outcome run = WARPSIM(words[0], words[1], words[2], words[3]);
    assert_status(run, lines[_i].status);
    assert_contains(run.status ? run.err : run.out, lines[_i].says);
    outcome_free(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, occupancy_says_what_fits_and_why, 0, COUNT_OF(shapes));
    tcase_add_test(tests, occupancy_adds_a_kernels_own_shared_memory);
    tcase_add_loop_test(tests, what_show_prints_can_be_read_again, 0, 2);
    tcase_add_loop_test(tests, command_lines_get_their_answers, 0, COUNT_OF(lines));
}
