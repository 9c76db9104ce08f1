/* What is said of a kernel that goes wrong. */
#include "tests/sim/rig.h"

static const struct {
    enum error_kind kind;
    const char *body, *message;
} faults[] = {
    {ERROR_ADDRESS, "st.global.u8 [data + %tid.x + 4033], 0",
     "trial.kir:2, block (0,0,0), thread (63,0,0): out-of-bounds global store of 1 byte at offset "
     "4096 of 'data'"},
    {ERROR_ADDRESS, "ld.global.u32 x, [data - 4]", "at offset -4 of 'data'"},
    {ERROR_ADDRESS, "st.global.u32 [data + 100000], 0", "at offset 100000 of 'data'"},
    {ERROR_ADDRESS, "mov.u64 null, 0\n ld.global.u32 x, [null + 8]", "null pointer"},
    {ERROR_ADDRESS, "mov.u32 far, 0x80000000\n ld.const.u32 x, [far]", "out-of-bounds const load"},
    {ERROR_MISALIGNED, "ld.global.u64 x, [data + 4]", "misaligned global load of 8 bytes"},
    {ERROR_ADDRESS, "shared s: u32[63]\n st.shared.u32 [s + %tid.x*4], 0",
     "thread (63,0,0): out-of-bounds shared store"},
    {ERROR_ADDRESS, "local l: u32[8]\n ld.local.u32 x, [l + %tid.x*4]",
     "thread (8,0,0): out-of-bounds local load"},
    {ERROR_TRAP, "setp.eq.u32 p, %tid.x, 37\n @p trap", "thread (37,0,0): trap"},
    {ERROR_DEADLOCK, "bar.sync %warpid", "waiting at barrier 0 for warps 1"},
    {ERROR_DEADLOCK, "bar.sync 0, 96", "has 64 of its 96 threads"},
    {ERROR_DEADLOCK,
     "setp.eq.u32 p, %laneid, 0\n @p bra one\n bar.sync\n exit\n one: bar.warp.sync 3",
     "waiting for lanes 00000002"},
};

START_TEST(a_fault_says_what_and_where)
{
    struct outcome outcome =
        attempt((struct trial){faults[_i / 2].body, .threads = 64, .options.functional = _i % 2});
    assert_contains(outcome.error.message, faults[_i / 2].message);
    ck_assert_int_eq(outcome.error.kind, faults[_i / 2].kind);
    outcome_free(&outcome);
}
END_TEST

START_TEST(of_many_warps_the_odd_one_is_named)
{
    struct outcome outcome = attempt((struct trial){
        "setp.eq.u32 last, %ctaid.x, 3\n setp.ge.and.u32 odd, %tid.x, 992, last\n @odd bra apart\n"
        "again: bar.sync\n ld.volatile.global.u32 x, [data]\n setp.eq.u32 p, x, 0\n @p bra again\n"
        "apart: bar.sync 1, 64",
        "h100", "sm.count=2", .blocks = 9, .threads = 1024, .options.functional = _i});
    ck_assert_int_eq(outcome.error.kind, ERROR_DEADLOCK);
    assert_contains(outcome.error.message,
                    "block (3,0,0), warp 31, lanes ffffffff: at trial.kir:9");
    assert_contains(outcome.error.message, "and 27 more warps there");
    outcome_free(&outcome);
}
END_TEST

START_TEST(a_standstill_counts_the_blocks_that_cannot_start)
{
    struct outcome outcome = attempt((struct trial){
        "again: ld.volatile.global.u32 x, [data]\n setp.eq.u32 p, x, 0\n @p bra again", "h100",
        "sm.count=2", .blocks = 9, .threads = 1024, .options.functional = _i});
    assert_contains(outcome.error.message, "5 of its 9 blocks cannot start until another ends");
    outcome_free(&outcome);
}
END_TEST

START_TEST(an_interrupt_ends_a_profiling_pass)
{
    static const volatile sig_atomic_t interrupted = 1;
    struct outcome outcome = attempt(
        (struct trial){"again: bra again", .policy = "caws", .options.interrupt = &interrupted});
    assert_contains(outcome.error.message, "interrupted");
    ck_assert_uint_eq(outcome.result.cycles, 0);
    outcome_free(&outcome);
}
END_TEST

START_TEST(printf_writes_a_zero_byte_and_is_stopped_at_its_limit)
{
    struct outcome outcome = attempt((struct trial){
        "again: printf \"a%cb%4000d\", 0, 1\n bra again", .options.functional = true});
    assert_contains(outcome.error.message, "printf is past the limit of 256 MiB");
    ck_assert_mem_eq(outcome.result.output.items, "a\0b ", 4);
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fault_says_what_and_where, 0, 2 * (int)COUNT_OF(faults));
    tcase_add_loop_test(tests, of_many_warps_the_odd_one_is_named, 0, 2);
    tcase_add_loop_test(tests, a_standstill_counts_the_blocks_that_cannot_start, 0, 2);
    tcase_add_test(tests, an_interrupt_ends_a_profiling_pass);
    tcase_add_test(tests, printf_writes_a_zero_byte_and_is_stopped_at_its_limit);
}
