/* Races and unwritten reads in the IR. tests/faults holds compiled kernels against a real card. */
#include "tests/sim/rig.h"

#define WORDS "shared s: u32[96]\n st.shared.u32 [s + %tid.x*4], 0\n bar.sync\n"
#define BY(thread) "setp.eq.u32 p, %tid.x, " #thread "\n @p "
#define STORE(thread) BY(thread) "st.shared.u32 [s], %tid.x\n"
#define LOAD(thread) BY(thread) "ld.shared.u32 x, [s]\n"
#define UNLESS_WARP(warp) "setp.ne.u32 q, %warpid, " #warp "\n @q "
#define IN_WARP(warp) "setp.eq.u32 q, %warpid, " #warp "\n @q "
#define LANES(mask) \
    "and.u32 m, %lanemask_eq, " #mask "\n setp.ne.u32 q, m, 0\n @q bar.warp.sync " #mask "\n"

/* In a block of three warps. A correct kernel has no message. */
static const struct {
    const char *body, *message;
} cases[] = {
    {WORDS STORE(1) LOAD(2),
     "kernel trial, trial.kir:8, block (0,0,0), thread (2,0,0): race: its shared load of 4 bytes "
     "at offset 0 follows the store by thread (1,0,0) at trial.kir:6"},
    {WORDS LOAD(2) STORE(1), "follows the load by thread (2,0,0)"},
    {WORDS STORE(1) STORE(70), "race: its shared store"},
    {WORDS STORE(1) LOAD(1) STORE(1)},
    {WORDS STORE(1) "bar.sync\n" LOAD(70) "bar.sync\n" STORE(40)},
    {WORDS "st.shared.u32 [s], 5"},
    {WORDS "st.shared.u8 [s + %tid.x], %tid.x"},
    {WORDS "st.shared.u8 [s + %tid.x], %tid.x\n" LOAD(0), "by thread (1,0,0)"},
    {WORDS "atom.shared.add.u32 x, [s], %tid.x"},

    /* A write must follow every reader, and not only the last. */
    {WORDS "ld.shared.u32 x, [s]\n bar.warp.sync 0xffffffff\n" STORE(95), "race"},
    {WORDS LOAD(1) LOAD(2) STORE(2), "follows the load by thread (1,0,0)"},

    /* Order passes from one barrier to the next. */
    {WORDS STORE(0) LANES(3) LANES(6) LOAD(2)},
    {WORDS STORE(0) LANES(6) LANES(3) LOAD(2), "race"},
    {WORDS STORE(0) UNLESS_WARP(2) "bar.sync 1, 64\n" UNLESS_WARP(0) "bar.sync 2, 64\n" LOAD(64)},
    {WORDS STORE(0) UNLESS_WARP(2) "bar.sync 1, 64\n" LOAD(64), "race"},
    {WORDS STORE(0) IN_WARP(0) "bar.arrive 1, 64\n" IN_WARP(1) "bar.sync 1, 64\n" LOAD(32)},
    {WORDS STORE(32) IN_WARP(0) "bar.arrive 1, 64\n" IN_WARP(1) "bar.sync 1, 64\n" LOAD(0), "race"},
    {WORDS "setp.eq.u32 p, %tid.x, 1\n @p bra one\n bar.warp.sync 0xffffffff\n" LOAD(
        2) "exit\n"
           "one: st.shared.u32 [s], 1\n bar.warp.sync 0xffffffff"},

    {"ld.global.u32 x, [data + 8]", "trial.kir:2, block (0,0,0), thread (0,0,0): uninitialised "
                                    "global load of 4 bytes at offset 8"},
    {"st.global.u32 [data + %tid.x*4], 1\n bar.sync\n ld.global.v4.u32 {a, b, c, d}, [data + 368]"},
    {"st.global.u8 [data + %tid.x + 1], 1\n bar.sync\n ld.global.u16 x, [data + 96]", "byte 1"},
    {"red.global.add.u32 [data], 1", "uninitialised global atomic"},
    {"shared s: u32[2]\n st.shared.u32 [s], 0\n bar.sync\n ld.shared.u32 x, [s + 4]",
     "uninitialised shared load of 4 bytes at offset 4"},
    {"local l: u32\n" BY(0) "st.local.u32 [l], 1\n ld.local.u32 x, [l]", "uninitialised local"},
    {"local l: u32\n st.local.u32 [l], 1\n ld.local.u32 x, [l]"},
    {"ld.global.u32 x, [data + 4096]", "out-of-bounds"},
};

START_TEST(tells_buggy_kernels_from_their_twins)
{
    const char *message = cases[_i / 2].message;
    struct outcome outcome = attempt((struct trial){
        cases[_i / 2].body, .threads = 96, .options = {.check = true, .functional = _i % 2}});
    if (message)
        assert_contains(outcome.error.message, message);
    else
        ck_assert_msg(outcome.error.kind == ERROR_NONE, "%d: %s", _i / 2, outcome.error.message);
    outcome_free(&outcome);
}
END_TEST

START_TEST(a_block_inherits_nothing_from_the_one_before)
{
    static const char *const bodies[] = {
        "shared s: u32\n setp.eq.u32 p, %ctaid.x, 0\n @p st.shared.u32 [s], 1\n ld.shared.u32 x, "
        "[s]",
        "local l: u32\n setp.eq.u32 p, %ctaid.x, 0\n @p st.local.u32 [l], 1\n ld.local.u32 x, [l]"};
    struct outcome outcome =
        attempt((struct trial){bodies[_i], .settings = "sm.count=1 sm.blocks=1", .blocks = 2,
                               .threads = 1, .options.check = true});
    assert_contains(outcome.error.message, "block (1,0,0), thread (0,0,0): uninitialised");
    outcome_free(&outcome);
}
END_TEST

START_TEST(checking_changes_no_count_on_any_number_of_threads)
{
    struct trial trial = {WORDS
                          "st.global.u32 [data + %ctaid.x*4 + 4], 1\n ld.shared.u32 x, [s + 4]\n"
                          "ld.global.u32 x, [data + %ctaid.x*4 + 4]",
                          "h100", "sm.count=8", .blocks = 40, .threads = 96};
    uint64_t cycles = cycles_of(trial);
    trial.options = (struct run_options){.check = true, .jobs = _i};
    ck_assert_uint_eq(cycles_of(trial), cycles);
}
END_TEST

START_TEST(the_first_finding_is_the_same_on_any_number_of_threads)
{
    struct trial trial = {"st.global.u32 [data + %ctaid.x*4], 1\n mul.u32 k, %ctaid.x, 7\n"
                          "rem.u32 k, k, 40\n ld.global.u32 x, [data + k*4]",
                          "h100", "sm.count=8", .blocks = 40,
                          .options = {.check = true, .functional = _i}};
    struct outcome alone = attempt(trial);
    ck_assert_int_eq(alone.error.kind, ERROR_CHECK);
    for (trial.options.jobs = 2; trial.options.jobs < 9; trial.options.jobs += 3) {
        struct outcome shared = attempt(trial);
        ck_assert_str_eq(shared.error.message, alone.error.message);
        outcome_free(&shared);
    }
    outcome_free(&alone);
}
END_TEST

START_TEST(what_a_profile_wrote_is_undone)
{
    struct outcome outcome =
        attempt((struct trial){"ld.global.u32 x, [data]\n st.global.u32 [data], x",
                               .policy = "caws", .options.check = true});
    assert_contains(outcome.error.message, "uninitialised global load");
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tells_buggy_kernels_from_their_twins, 0, 2 * (int)COUNT_OF(cases));
    tcase_add_loop_test(tests, a_block_inherits_nothing_from_the_one_before, 0, 2);
    tcase_add_loop_test(tests, checking_changes_no_count_on_any_number_of_threads, 1, 4);
    tcase_add_loop_test(tests, the_first_finding_is_the_same_on_any_number_of_threads, 0, 2);
    tcase_add_test(tests, what_a_profile_wrote_is_undone);
}
