/* The policies that limit, group or predict: their choices on literal masks and in small kernels,
 * worked out on paper. */
#include "sim/policy/policies.h"
#include "tests/sim/rig.h"

/* One scheduler whose warps arrived in the order of their slots. */
struct bench {
    const struct warpsim_policy *policy;
    struct warpsim_view view;
    struct warpsim_warp warps[WARPSIM_SLOTS];
};

static void bench_open(struct bench *bench, const char *name, uint64_t resident,
                       const double *parameters)
{
    struct error error;
    assert_ok(bench->policy = policy_find(ROLE_SCHEDULER, name, &error), error);
    bench->view = (struct warpsim_view){
        .resident = resident,
        .own = resident,
        .last = WARPSIM_NO_WARP,
        .state = alloc_zeroed(1, bench->policy->state_size),
        .sm_state = alloc_zeroed(1, bench->policy->sm_state_size),
        .parameters = parameters,
        .warps = (const char *)bench->warps,
        .warp_size = sizeof *bench->warps,
    };
    for (unsigned slot = 0; slot < WARPSIM_SLOTS; slot++)
        bench->warps[slot] = (struct warpsim_warp){.arrival = slot + 1, .active = UINT32_MAX};
}

static void bench_close(struct bench *bench)
{
    free(bench->view.state);
    free(bench->view.sm_state);
}

/* One cycle. */
static unsigned pick(struct bench *bench, uint64_t ready)
{
    struct warpsim_view *view = &bench->view;
    unsigned slot = bench->policy->pick(view, ready);
    view->cycle++;
    if (slot != WARPSIM_NO_WARP) {
        view->last = slot;
        view->last_arrival = bench->warps[slot].arrival;
        bench->warps[slot].last_issue = view->cycle;
        bench->warps[slot].issued++;
    }
    return slot;
}

#define assert_picks(ready, slot) ck_assert_uint_eq(pick(&bench, ready), slot)

START_TEST(gto_goes_by_age_and_not_by_slot)
{
    struct bench bench;
    bench_open(&bench, "gto", 0b111, (double[]){0});
    bench.warps[0].arrival = 9;
    assert_picks(0b111, 1);
    assert_picks(0b101, 2);
    assert_picks(0b111, 2);
    bench.warps[2].arrival = 10; /* the slot's next tenant inherits nothing */
    assert_picks(0b101, 0);
    bench_close(&bench);
}
END_TEST

START_TEST(patience_counts_only_while_a_warp_polls)
{
    struct bench bench;
    bench_open(&bench, "gto", 0b11, (double[]){2});
    bench.view.polling = _i;
    for (unsigned cycle = 0; cycle <= (_i ? 2 : 512); cycle++)
        assert_picks(0b11, 0);
    assert_picks(0b11, 1);
    bench_close(&bench);
}
END_TEST

/* The groups are slots {0, 2}, {4, 6} and {8, 10}. */
START_TEST(two_level_rotates_when_a_whole_group_waits_long)
{
    struct bench bench;
    bench_open(&bench, "two-level", 0x555, (double[]){2, 0});
    assert_picks(0x555, 0);
    assert_picks(0x555, 2);
    assert_picks(0x555, 0);
    bench.view.on_memory =
        0x001; /* slot 2 waits briefly: its group lends a cycle, and still leads */
    assert_picks(0x550, 4);
    assert_picks(0x554, 2);
    bench.view.at_barrier = 0x004;
    assert_picks(0x550, 6);
    bench.view.on_memory = bench.view.at_barrier = 0;
    assert_picks(0x555, 4);
    bench.view.on_memory = 0x050;
    assert_picks(0x505, 8);
    bench.view.on_memory = 0x550;
    assert_picks(0x005, 0);
    bench_close(&bench);
}
END_TEST

START_TEST(swl_admits_the_oldest_that_have_work)
{
    struct bench bench;
    bench_open(&bench, "swl", 0b1111, (double[]){2, 0});
    assert_picks(0b1110, 1);
    assert_picks(0b1100, WARPSIM_NO_WARP);
    bench.view.at_barrier = 0b0001;
    assert_picks(0b1100, 2);
    assert_picks(0b1000, WARPSIM_NO_WARP);
    bench.warps[1].active = 0; /* it has exited, and waits for its stores */
    assert_picks(0b1000, 3);
    bench.view.at_barrier = 0;
    assert_picks(0b1001, 0);
    bench_close(&bench);
}
END_TEST

/* Block 0 took 50 and 100 cycles, and block 1 took 300 and 400. */
START_TEST(caws_ranks_within_the_block_and_caws_sm_across_them)
{
    static const uint64_t cycles[] = {50, 100, 300, 400};
    static const unsigned orders[][4] = {{1, 3, 2, 0}, {3, 2, 1, 0}};
    struct bench bench;
    bench_open(&bench, _i ? "caws-sm" : "caws", 0b1111, (double[]){0});
    for (unsigned slot = 0; slot < 4; slot++) {
        bench.warps[slot].profiled_cycles = cycles[slot];
        bench.warps[slot].profiled_block_cycles = cycles[slot | 1];
    }
    for (unsigned i = 0, ready = 0b1111; i < 4; ready &= ~(1u << orders[_i][i++]))
        assert_picks(ready, orders[_i][i]);
    bench_close(&bench);
}
END_TEST

/* Warps 0 to 3 each issue the branch at 10, in cycles 0 to 3, and so have stalled for 0 to 3.
 * In cycle 10 all have a CPI of 10. Warp 0 skipped 9 instructions: -10 * 10 + 0. Warp 1 diverged
 * and skips none: -1 * 10 + 1. Warp 2 went round a loop of 5: 4 * 10 + 2. Warp 3 fell through:
 * -1 * 10 + 3. */
START_TEST(gcaws_predicts_from_branches_and_stalls)
{
    static const uint32_t taken[] = {UINT32_MAX, 1, 1, 0}, targets[] = {20, 20, 6, 0};
    static const unsigned ready[] = {0b1111, 0b1011, 0b0011}, expected[] = {2, 3, 1};
    struct bench bench;
    bench_open(&bench, "gcaws", 0b1111, (double[]){0});
    for (unsigned slot = 0; slot < 4; slot++) {
        assert_picks(1 << slot, slot);
        bench.policy->issued(&bench.view, slot, 10, taken[slot], targets[slot]);
    }
    bench.view.cycle = 10;
    ck_assert_uint_eq(bench.policy->pick(&bench.view, 0b1111), 3); /* greedy */
    bench.view.last = WARPSIM_NO_WARP;
    for (unsigned i = 0; i < COUNT_OF(ready); i++)
        ck_assert_uint_eq(bench.policy->pick(&bench.view, ready[i]), expected[i]);
    bench_close(&bench);
}
END_TEST

/* Four warps, so the cutoff is 400. The first victim hit in 8 instructions gives warp 3 a score of
 * 1 / 8 * 8 * 400 in cycle 8. Warp 0 is next in line and may load once that is below 400, in cycle
 * 9; warp 1 once it is below 300, in cycle 109; and warp 2 in cycle 209. */
START_TEST(ccws_bars_loads_past_the_cutoff_until_the_score_falls)
{
    struct bench bench;
    bench_open(&bench, "ccws", 0b1111, (double[]){8, 100, 16, 0});
    struct warpsim_view *view = &bench.view;
    view->before_load = 0b1111;
    bench.policy->l1_evicted(view, 3, 77);
    bench.policy->l1_missed(view, 2, 77); /* another warp's loss */
    bench.policy->l1_missed(view, 3, 78);
    for (unsigned i = 0; i < 8; i++)
        assert_picks(0b0100, 2);
    bench.policy->l1_missed(view, 3, 77);
    assert_picks(0b0111, WARPSIM_NO_WARP);
    assert_picks(0b0111, 0);
    assert_picks(0b1110, 3);
    view->before_load = 0b1011;
    assert_picks(0b0110, 2);
    view->before_load = 0b1111;
    view->at_barrier = 0b1000;
    assert_picks(0b0010, 1);
    view->at_barrier = 0;
    for (unsigned slot = 1; slot <= 2; slot++) {
        while (view->cycle < 9 + 100 * slot)
            assert_picks(1 << slot, WARPSIM_NO_WARP);
        assert_picks(1 << slot, slot);
    }
    bench_close(&bench);
}
END_TEST

/* Odd lines share a set of eight, so the ninth pushes out the first. */
START_TEST(ccws_forgets_its_oldest_victims)
{
    struct bench bench;
    bench_open(&bench, "ccws", 0b11, (double[]){8, 100, 16, 0});
    bench.view.before_load = 0b11;
    assert_picks(0b10, 1);
    for (uint64_t line = 1; line <= 17; line++)
        bench.policy->l1_evicted(&bench.view, 1, line);
    bench.policy->l1_missed(&bench.view, 1, 1);
    assert_picks(0b01, 0);
    bench.policy->l1_missed(&bench.view, 1, 3);
    assert_picks(0b01, WARPSIM_NO_WARP);
    bench_close(&bench);
}
END_TEST

/* Each warp rereads 32 lines. One warp's fit in L1, and all 16 need four times its size. */
START_TEST(limiting_warps_ends_thrashing)
{
    static const char body[] = "mov.u32 k, 0\n again: mad.u32 i, %tid.x, 32, 0\n"
                               "ld.global.u32 x, [data + i*4]\n add.u32 k, k, x, 1\n"
                               "setp.lt.u32 go, k, 64\n @go bra again";
    struct trial trial = {
        body, "gtx480",       "sm.count=1 policy.swl_warps=1 l1.bytes=32KiB shared.bytes=16KiB",
        "rr", .threads = 512, .bytes = 1 << 16};
    struct outcome thrashing = run(trial);
    trial.policy = _i ? "ccws" : "swl";
    struct outcome limited = run(trial);
    const struct counters *before = &thrashing.result.counters, *after = &limited.result.counters;
    ck_assert_uint_lt(before->l1_hit_sectors, before->l1_sectors / 2);
    ck_assert_uint_gt(after->l1_hit_sectors, after->l1_sectors * 3 / 4);
    outcome_free(&thrashing);
    outcome_free(&limited);
}
END_TEST

/* In each, warps wait for younger ones, and data[0] ends as the number of warps. */
static const struct {
    const char *body;
    uint32_t blocks, threads;
} waits[] = {
    {"bar.sync\n bar.sync\n setp.eq.u32 p, %laneid, 0\n @p red.global.add.u32 [data], 1", 2, 512},
    /* A lock in shared memory, held across a barrier by the youngest warp. */
    {"shared lock: u32\n setp.ne.u32 other, %laneid, 0\n setp.eq.u32 holds, %tid.x, 992\n"
     "@holds st.shared.u32 [lock], 1\n bar.sync\n @other exit\n @holds bra inside\n"
     "take: atom.shared.cas.b32 old, [lock], 0, 1\n setp.ne.u32 p, old, 0\n @p bra take\n"
     "inside: red.global.add.u32 [data], 1\n atom.shared.exch.b32 old, [lock], 0",
     1, 1024},
    /* A grid sync, with one warp in a block. */
    {"setp.eq.u32 first, %tid.x, 0\n @first red.global.add.u32 [data], 1\n"
     "wait: ld.global.volatile.u32 seen, [data]\n setp.lt.u32 p, seen, 32\n @p bra wait",
     32, 32},
    /* Every warp spins on a flag that the next one sets. */
    {"shared turn: u32\n st.shared.u32 [turn], 31\n bar.sync\n shr.u32 warp, %tid.x, 5\n"
     "wait: ld.shared.volatile.u32 now, [turn]\n setp.ne.u32 p, now, warp\n @p bra wait\n"
     "sub.u32 now, now, 1\n st.shared.volatile.u32 [turn], now\n"
     "setp.eq.u32 p, %laneid, 0\n @p red.global.add.u32 [data], 1",
     1, 1024},
};

START_TEST(no_policy_starves_the_warp_that_others_wait_for)
{
    for (const struct warpsim_policy *const *policy = role_table[ROLE_SCHEDULER].builtin; *policy;
         policy++) {
        struct outcome outcome = attempt(
            (struct trial){waits[_i].body, "h100", "sm.count=1 sm.schedulers=1 policy.swl_warps=1",
                           (*policy)->name, waits[_i].blocks, waits[_i].threads,
                           .options.max_instructions = 2000000});
        ck_assert_msg(!outcome.error.kind, "%s: %s", (*policy)->name, outcome.error.message);
        ck_assert_uint_eq(outcome.data[0], 32);
        outcome_free(&outcome);
    }
}
END_TEST

/* Six blocks on three SMs that hold four each. */
START_TEST(dispatch_order_spreads_blocks_or_fills_each_sm)
{
    static const uint32_t expected[][6] = {{0, 1, 2, 0, 1, 2}, {0, 0, 0, 0, 1, 1}};
    struct outcome outcome = run((struct trial){
        "st.global.u32 [data + %ctaid.x*4], %smid", .blocks = 6,
        .settings = _i ? "sm.count=3 sm.blocks=4 dispatch.order=fill" : "sm.count=3 sm.blocks=4"});
    ck_assert_mem_eq(outcome.data, expected[_i], sizeof expected[_i]);
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gto_goes_by_age_and_not_by_slot);
    tcase_add_loop_test(tests, patience_counts_only_while_a_warp_polls, 0, 2);
    tcase_add_test(tests, two_level_rotates_when_a_whole_group_waits_long);
    tcase_add_test(tests, swl_admits_the_oldest_that_have_work);
    tcase_add_loop_test(tests, caws_ranks_within_the_block_and_caws_sm_across_them, 0, 2);
    tcase_add_test(tests, gcaws_predicts_from_branches_and_stalls);
    tcase_add_test(tests, ccws_bars_loads_past_the_cutoff_until_the_score_falls);
    tcase_add_test(tests, ccws_forgets_its_oldest_victims);
    tcase_add_loop_test(tests, limiting_warps_ends_thrashing, 0, 2);
    tcase_add_loop_test(tests, no_policy_starves_the_warp_that_others_wait_for, 0,
                        (int)COUNT_OF(waits));
    tcase_add_loop_test(tests, dispatch_order_spreads_blocks_or_fills_each_sm, 0, 2);
}
