/* Divergence, barriers and the order of memory, with and without timing. */
#include "tests/sim/rig.h"

#define OUT "\n st.global.u32 [data + %tid.x*4], x"

static uint32_t own_half(uint32_t thread)
{
    return thread % 2 ? 0xaaaaaaaa : 0x55555555;
}

static uint32_t all_lanes(uint32_t thread)
{
    return thread < 32 ? UINT32_MAX : 0xff;
}

static uint32_t all_but_lane_one(uint32_t thread)
{
    (void)thread;
    return 0xfffffffd;
}

static uint32_t neighbour_times_ten(uint32_t thread)
{
    return (thread ^ 1) * 10;
}

static uint32_t sixty_four(uint32_t thread)
{
    (void)thread;
    return 64;
}

static uint32_t bytes_merged(uint32_t thread)
{
    return 0x11220044 | thread << 8;
}

static const struct {
    unsigned threads;
    uint32_t (*expected)(uint32_t thread);
    const char *body;
} cases[] = {
    /* Each side of a branch runs with its own lanes, and they meet again after it. */
    {32, own_half,
     "and.u32 k, %tid.x, 1\n setp.eq.u32 p, k, 0\n @p bra even\n activemask x\n bra join\n even: "
     "activemask x\n join:" OUT},
    {40, all_lanes,
     "mov.u32 k, %tid.x\n more: sub.u32 k, k, 1\n setp.gt.s32 p, k, 0\n @p bra more\n activemask "
     "x" OUT},
    /* Lanes at two different shuffles are members of one. */
    {32, neighbour_times_ten,
     "mul.u32 a, %tid.x, 10\n and.u32 k, %tid.x, 1\n setp.eq.u32 p, k, 0\n @p bra even\n"
     "shfl.bfly x, a, 1, 31, 0xffffffff\n bra join\n even: mov.u32 b, a\n shfl.bfly y, b, 1, 31, "
     "0xffffffff\n mov.u32 x, y\n join:" OUT},
    /* A vote without lanes 0, 2 and 4 waits for lane 1 to exit, and is not the vote they are at. */
    {32, all_but_lane_one,
     "and.u32 k, %tid.x, 1\n setp.eq.u32 even, k, 0\n setp.eq.u32 one, %tid.x, 1\n @one bra leave\n"
     "setp.lt.u32 first, %tid.x, 5\n and.pred first, first, even\n @first bra second\n"
     "vote.ballot x, true, 0xffffffea\n vote.ballot x, true, 0xffffffff" OUT "\n exit\n"
     "second: vote.ballot x, true, 0xffffffff" OUT "\n exit\n"
     "leave: st.global.u32 [data + 4], 0xfffffffd"},
    /* A barrier does not wait for warps that have exited. */
    {96, sixty_four,
     "mov.u32 x, 64\n setp.ge.u32 late, %tid.x, 64\n @late st.global.u32 [data + %tid.x*4], x\n "
     "@late exit\n"
     "bar.red.popc.u32 x, 0, 0, true" OUT},
    /* Only the barrier stands between the atomics and the load. */
    {64, sixty_four,
     "red.global.add.u32 [data + 1024], 1\n bar.sync\n ld.global.u32 x, [data + 1024]" OUT},
    /* Lanes of one warp take a lock in turn. */
    {64, sixty_four,
     "lock: atom.global.cas.b32 held, [data + 2048], 0, 1\n setp.ne.u32 p, held, 0\n @p bra lock\n"
     "ld.volatile.global.u32 x, [data + 1024]\n add.u32 x, x, 1\n st.volatile.global.u32 [data + "
     "1024], x\n fence.gpu\n"
     "atom.global.exch.b32 _, [data + 2048], 0\n bar.sync\n ld.volatile.global.u32 x, [data + "
     "1024]" OUT},
    /* A load sees the SM's own stores, byte by byte, before they have landed. */
    {64, bytes_merged,
     "st.global.u32 [data + %tid.x*4 + 1024], 0x11223344\n st.global.u8 [data + %tid.x*4 + 1025], "
     "%tid.x\n"
     "ld.global.u32 x, [data + %tid.x*4 + 1024]" OUT},
    /* One generic load reaches three spaces. */
    {32, neighbour_times_ten,
     "shared s: u32[32]\n local l: u32\n xor.u32 v, %tid.x, 1\n mul.u32 v, v, 10\n rem.u32 k, "
     "%tid.x, 3\n"
     "st.shared.u32 [s + %tid.x*4], v\n st.local.u32 [l], v\n st.global.u32 [data + %tid.x*4], v\n"
     "cvta.shared.u64 base, s\n setp.eq.u32 p, k, 1\n @p mov.u64 base, data\n mad.wide.u32 at, "
     "%tid.x, 4, base\n"
     "setp.eq.u32 p, k, 2\n @p cvta.local.u64 at, l\n ld.u32 x, [at]" OUT},
};

START_TEST(gives_the_result_that_ptx_defines)
{
    struct outcome outcome =
        run((struct trial){cases[_i / 2].body, "h100", .threads = cases[_i / 2].threads,
                           .options.functional = _i % 2});
    for (uint32_t thread = 0; thread < cases[_i / 2].threads; thread++)
        ck_assert_msg(outcome.data[thread] == cases[_i / 2].expected(thread),
                      "case %d, thread %u: %#x", _i / 2, thread, outcome.data[thread]);
    outcome_free(&outcome);
}
END_TEST

/* Each lane in turn strays from the others, three times running, so that its shape is remembered.
 */
START_TEST(accesses_that_differ_in_one_lane_are_told_apart)
{
    struct outcome outcome = run((struct trial){
        "st.global.u32 [data + %tid.x*4 + 256], 1\n mov.u32 x, 0\n mov.u32 i, 0\n"
        "more: div.u32 k, i, 3\n setp.eq.u32 strays, k, %tid.x\n mov.u32 at, %tid.x\n"
        "@strays add.u32 at, at, 64\n ld.global.u32 v, [data + at*4]\n mad.u32 x, v, i, x\n"
        "add.u32 i, i, 1\n setp.lt.u32 p, i, 96\n @p bra more" OUT,
        .options.functional = _i});
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        ck_assert_uint_eq(outcome.data[lane], 9 * lane + 3);
    ck_assert_uint_eq(outcome.result.counters.global_load_sectors, 96 * 5);
    outcome_free(&outcome);
}
END_TEST

/* Shapes see only the low 32 bits of an address. */
START_TEST(a_lane_that_strays_by_a_multiple_of_four_gigabytes_faults)
{
    struct outcome outcome =
        attempt((struct trial){"mov.u32 i, 0\n more: mul.u32 k, i, %tid.x\n setp.eq.u32 strays, k, "
                               "155\n mov.u64 at, data\n"
                               "@strays add.u64 at, at, 0x100000000\n ld.global.u32 x, [at]" OUT
                               "\n add.u32 i, i, 1\n setp.lt.u32 p, i, 6\n @p bra more",
                               .options.functional = _i});
    ck_assert_int_eq(outcome.error.kind, ERROR_ADDRESS);
    assert_contains(outcome.error.message, "(31,0,0)");
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, accesses_that_differ_in_one_lane_are_told_apart, 0, 2);
    tcase_add_loop_test(tests, a_lane_that_strays_by_a_multiple_of_four_gigabytes_faults, 0, 2);
    tcase_add_loop_test(tests, gives_the_result_that_ptx_defines, 0, 2 * (int)COUNT_OF(cases));
}
