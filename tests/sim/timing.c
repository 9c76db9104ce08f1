/* Small kernels whose cycles follow from the settings. */
#include "sim/sm/register_file.h"
#include "tests/sim/rig.h"

/* The cycles that each further copy of a line adds. */
static double cycles_per_line(struct trial trial, const char *head, const char *line)
{
    enum { LINES = 120 };
    char *shorter = repeated(head, line, LINES), *longer = repeated(head, line, 2 * LINES);
    trial.body = longer;
    double cycles = (double)cycles_of(trial);
    trial.body = shorter;
    cycles -= (double)cycles_of(trial);
    free(shorter);
    free(longer);
    return cycles / LINES;
}

/* Little's law on 8 lanes with a latency of 24: six warps fill the pipe, and more only queue. */
START_TEST(a_chain_runs_at_the_latency_until_the_pipe_is_full)
{
    unsigned warps = _i;
    double cycles = cycles_per_line((struct trial){.threads = warps * WARP_LANES}, "mov.f32 x, 1\n",
                                    "add.f32 x, x, x\n");
    ck_assert_double_eq(cycles, warps <= 6 ? 24 : warps * 4);
}
END_TEST

START_TEST(independent_chains_fill_the_pipe_from_one_warp)
{
    const char *head =
        "mov.f32 a, 1\n mov.f32 b, 1\n mov.f32 c, 1\n mov.f32 d, 1\n mov.f32 e, 1\n mov.f32 f, 1\n";
    const char *six = "add.f32 a, a, a\n add.f32 b, b, b\n add.f32 c, c, c\n add.f32 d, d, d\n "
                      "add.f32 e, e, e\n add.f32 f, f, f\n";
    ck_assert_double_eq(cycles_per_line((struct trial){0}, head, six), 24);
}
END_TEST

START_TEST(different_pipes_work_side_by_side)
{
    struct trial trial = {.settings = "fp64.interval=4", .threads = 16 * WARP_LANES};
    ck_assert_double_eq_tol(cycles_per_line(trial, "mov.f32 x, 1\n mov.f64 y, 1\n",
                                            "add.f32 x, x, x\n add.f64 y, y, y\n"),
                            16 * 4, 0.5);
}
END_TEST

/* Lanes a stride of words apart share gcd(stride, 32) words in each bank. */
static const struct {
    unsigned stride, wavefronts;
} strides[] = {{0, 1}, {1, 1}, {2, 2}, {3, 1}, {8, 8}, {24, 8}, {32, 32}, {33, 1}};

START_TEST(bank_conflicts_take_a_cycle_for_each_word)
{
    const char *head = "shared words: u32[1056]\n mul.u32 at, %laneid, n\n",
               *load = "ld.shared.u32 _, [words + at*4]\n";
    struct trial trial = {.settings = "lsu.operand_cycles=1", .n = strides[_i].stride};
    ck_assert_double_eq(cycles_per_line(trial, head, load), strides[_i].wavefronts);
    char *body = repeated(head, load, 1);
    trial.body = body;
    struct outcome outcome = run(trial);
    ck_assert_uint_eq(outcome.result.counters.shared_wavefronts, strides[_i].wavefronts);
    outcome_free(&outcome);
    free(body);
}
END_TEST

START_TEST(a_warp_touches_the_sectors_that_its_lanes_do)
{
    unsigned stride = strides[_i].stride, sectors = stride >= 8 ? 32 : 31 * stride / 8 + 1;
    struct outcome outcome = run((struct trial){
        "mul.u32 at, %laneid, n\n ld.global.u32 x, [data + at*4]\n st.global.u32 [data + at*4], x",
        .n = stride});
    ck_assert_uint_eq(outcome.result.counters.global_load_sectors, sectors);
    ck_assert_uint_eq(outcome.result.counters.global_store_sectors, sectors);
    ck_assert_uint_eq(outcome.result.counters.dram_read_bytes, sectors * 32);
    outcome_free(&outcome);
}
END_TEST

/* Memory holds zeros, so each load's address depends on the load before it. */
static const struct {
    const char *line;
    unsigned cycles;
} chases[] = {
    {"ld.shared.u32 at, [word + at]\n", 21},
    {"ld.global.u32 at, [data + at]\n", 35},
    {"ld.volatile.global.u32 at, [data + at]\n", 200},
    {"ld.global.u32 x, [data + at]\n add.u32 at, at, x, 128\n", 200 + 300 + 1},
};

START_TEST(a_load_takes_the_latency_of_its_level)
{
    struct trial trial = {.settings =
                              "shared.latency=21 l1.latency=35 l2.latency=200 dram.latency=300",
                          .bytes = 1 << 16};
    ck_assert_double_eq(
        cycles_per_line(trial, "shared word: u32\n mov.u32 at, 0\n", chases[_i].line),
        chases[_i].cycles);
}
END_TEST

/* A chain of misses takes the mean latency. A warp that needs 32 lines at once waits for the
 * slowest, which is nearly twice the spread above the mean. */
START_TEST(dram_is_slower_for_the_last_of_many_lines)
{
    struct trial trial = {.settings =
                              "dram.latency=1000 dram.latency_spread=0.5 dram.gb_per_s=1000",
                          .threads = _i ? WARP_LANES : 1,
                          .bytes = 1 << 20};
    double cycles = cycles_per_line(trial, "mul.u32 at, %laneid, 128\n",
                                    "ld.global.u32 x, [data + at]\n add.u32 at, at, x, 4096\n");
    double slowest_of_32 = 3 * 32.0 / 34 - 1; /* the mean of the largest of 32 draws */
    ck_assert_double_eq_tol(cycles, 200 + 1000 * (1 + _i * 0.5 * slowest_of_32), 100);
}
END_TEST

/* Reading twice the size of L2 pushes all of it out. */
START_TEST(a_cold_launch_writes_back_what_the_flush_left_dirty)
{
    enum { L2_BYTES = 1 << 18, THREADS = 256 };
    struct outcome outcome = run((struct trial){
        "mad.u32 i, %ctaid.x, 256, %tid.x\n ld.global.u32 {x, y, z, w}, [data + i*16]",
        .settings = "l2.bytes=256KiB l2.index=modulo l2.cold_dirty_fraction=0.03125",
        .blocks = 2 * L2_BYTES / 16 / THREADS, THREADS, .bytes = 2 * L2_BYTES, .options.cold = _i});
    ck_assert_uint_eq(outcome.result.counters.dram_write_bytes, _i * L2_BYTES / 32);
    outcome_free(&outcome);
}
END_TEST

/* At 1,000 MHz, a GB/s is a byte a cycle. */
START_TEST(a_stream_runs_at_the_bandwidth_of_dram)
{
    enum { BYTES = 1 << 20, THREADS = 256 };
    static const char *const settings[] = {"dram.gb_per_s=32", "dram.gb_per_s=8"};
    const double ideal = BYTES / (_i ? 8.0 : 32.0);
    struct outcome outcome = run((struct trial){
        "mad.u32 i, %ctaid.x, 256, %tid.x\n ld.global.u32 {x, y, z, w}, [data + i*16]\n add.u32 x, "
        "x, w",
        .settings = settings[_i], .blocks = BYTES / 16 / THREADS, THREADS, .bytes = BYTES});
    ck_assert_uint_eq(outcome.result.counters.dram_read_bytes, BYTES);
    ck_assert_double_ge((double)outcome.result.cycles, ideal);
    ck_assert_double_le((double)outcome.result.cycles, ideal * 1.02);
    outcome_free(&outcome);
}
END_TEST

/* Two members of 32 structures of 16 bytes lie in the same 16 sectors. A store cannot join one that
 * has reached L2, so the trial has the long epochs of a real GPU. */
START_TEST(stores_to_the_same_sectors_travel_together)
{
    struct outcome outcome = run((struct trial){
        "st.global.u32 [data + %tid.x*16], 1\n st.global.u32 [data + %tid.x*16 + 4], 2",
        .settings = _i ? "dispatch.latency=200 l1.merge_requests=4"
                       : "dispatch.latency=200 l1.merge_requests=0"});
    ck_assert_uint_eq(outcome.result.counters.global_store_sectors, 32);
    ck_assert_uint_eq(outcome.result.counters.l2_sectors, _i ? 16 : 32);
    outcome_free(&outcome);
}
END_TEST

START_TEST(blocks_start_at_the_dispatch_rate)
{
    struct trial few = {"nop", .settings = "dispatch.interval=50", .blocks = 10}, many = few;
    many.blocks = 110;
    ck_assert_uint_eq(cycles_of(many) - cycles_of(few), 100 * 50);
}
END_TEST

START_TEST(every_cycle_of_a_warp_has_one_reason)
{
    static const char body[] =
        "shared part: u32[128]\n mad.u32 i, %ctaid.x, 128, %tid.x\n ld.global.u32 x, [data + i*4]\n"
        "and.u32 odd, i, 1\n setp.eq.u32 p, odd, 0\n @p bra join\n popc.b32 x, i\n nanosleep.u32 "
        "20\n"
        "join: st.shared.u32 [part + %tid.x*4], x\n bar.sync\n atom.global.add.u32 x, [data], 1\n"
        "fence.gpu\n st.global.u32 [data + i*4], x";
    struct outcome outcome = run((struct trial){
        body, "h100", "sm.count=2", .blocks = 50, 128, .bytes = 50 * 128 * 4,
        .options.observe = {true, true, .trace = true, .last_sm = 1, .last_cycle = UINT64_MAX}});
    const struct launch_result *result = &outcome.result;
    uint64_t lived = 0, counted = 0, profiled = 0, recorded = 0, traced = 0;
    EACH_ITEM (warp, result->warps)
        lived += warp->end - warp->start;
    EACH_ITEM (span, result->trace)
        traced += span->cycles;
    for (unsigned reason = 0; reason < STALL_COUNT; reason++) {
        counted += result->counters.stalls[reason];
        EACH_ITEM (slot, result->profile)
            profiled += slot->stalls[reason];
        EACH_ITEM (warp, result->warps)
            recorded += warp->stalls[reason];
    }
    ck_assert_uint_gt(lived, 0);
    ck_assert_uint_eq(result->counters.warp_cycles, lived);
    ck_assert_uint_eq(counted, lived);
    ck_assert_uint_eq(profiled, lived);
    ck_assert_uint_eq(recorded, lived);
    ck_assert_uint_eq(traced, lived);
    outcome_free(&outcome);
}
END_TEST

/* Eight lanes run an addition of two registers into a third, after two moves into one each. */
START_TEST(energy_is_each_count_times_its_setting)
{
    struct outcome outcome = run((struct trial){
        "mov.f32 x, 1\n mov.f32 y, 2\n add.f32 z, x, y\n exit", .threads = 8,
        .settings = "energy.issue_pj=10 energy.register_pj=4 fp32.energy_pj=100 int.energy_pj=20 "
                    "branch.energy_pj=0 energy.idle_watts=2 gpu.clock_mhz=1000"});
    const double *joules = outcome.result.joules;
    ck_assert_double_eq_tol(joules[ENERGY_ISSUE] * 1e12, 4 * 10, 1e-6);
    ck_assert_double_eq_tol(joules[ENERGY_REGISTERS] * 1e12, (1 + 1 + 3) * 4 / 4.0, 1e-6);
    ck_assert_double_eq_tol(joules[ENERGY_PIPES] * 1e12, (20 + 20 + 100) / 4.0, 1e-6);
    ck_assert_double_eq_tol(joules[ENERGY_IDLE] * 1e9, 2 * (double)outcome.result.cycles, 1e-6);
    outcome_free(&outcome);
}
END_TEST

/* As on an H200, where a GPC's 18 SMs that read in step leave 5 of their reads to L2. */
START_TEST(reads_of_one_line_from_one_gpc_are_merged_in_fours)
{
    static const struct {
        const char *settings;
        unsigned reads;
    } cases[] = {{"gpc.sms=18", 5}, {"gpc.sms=2", 9}, {"gpc.sms=1", 18}};
    char *settings = text_format("sm.count=18 l2.partitions=1 %s", cases[_i].settings);
    struct outcome outcome = run((struct trial){"ld.global.u32 x, [data + %tid.x*4]\n"
                                                "setp.ne.u32 p, x, 0\n @p trap",
                                                "h100", settings, .blocks = 18});
    ck_assert_uint_eq(outcome.result.counters.l2_sectors, cases[_i].reads * LINE_SECTORS);
    outcome_free(&outcome);
    free(settings);
}
END_TEST

/* Two misses overlap, unless the hits between them have taken the second's place in the queue. */
START_TEST(hits_on_a_line_under_way_wait_among_the_misses)
{
    char *body = repeated("ld.global.u32 x, [data]\n", "ld.global.u32 _, [data + 4]\n", 3);
    char *both = text_format("%s ld.global.u32 y, [data + 128]\n add.u32 x, x, y", body);
    char *settings = text_format("dram.latency=1800 l1.tag_lines=1 l1.requests=%d", 4 + _i);
    uint64_t trips = cycles_of((struct trial){both, .settings = settings}) / (200 + 1800);
    ck_assert_uint_eq(trips, _i ? 1 : 2);
    free(settings);
    free(both);
    free(body);
}
END_TEST

START_TEST(only_an_atomic_that_answers_waits_for_dram)
{
    struct trial quick = {_i ? "atom.global.add.u32 x, [data], 1\n add.u32 x, x, x"
                             : "red.global.add.u32 [data], 1",
                          .settings = "dram.latency=200"};
    struct trial slow = quick;
    slow.settings = "dram.latency=1200";
    ck_assert_uint_eq(cycles_of(slow) - cycles_of(quick), _i ? 1000 : 0);
}
END_TEST

/* With n = 0 the warp stays together, and the barrier that the IR gets is free. */
START_TEST(each_side_of_a_split_pays_at_the_convergence_barrier)
{
    struct trial cheap = {"setp.lt.u32 p, %laneid, n\n @p bra other\n mov.u32 x, 1\n bra join\n"
                          "other: mov.u32 x, 2\n join: st.global.u32 [data], x",
                          .n = 16 * _i};
    struct trial costly = cheap;
    costly.settings = "sm.converge_cycles=100";
    ck_assert_uint_eq(cycles_of(costly) - cycles_of(cheap), _i * 2 * 100);
}
END_TEST

/* On the cards, atomics on a kilobyte go twice as fast if it straddles two aligned ones. */
START_TEST(a_kilobyte_lies_in_two_slices)
{
    struct trial aligned = {"mad.u32 at, %laneid, 32, n\n mov.u32 k, 100\n"
                            "more: red.global.add.u32 [data + at], 1\n sub.u32 k, k, 1\n"
                            "setp.ne.u32 go, k, 0\n @go bra more",
                            "h100", .blocks = 64, .threads = 128};
    struct trial straddling = aligned;
    straddling.n = 512;
    ck_assert_double_eq_tol((double)cycles_of(aligned) / (double)cycles_of(straddling), 2, 0.05);
}
END_TEST

START_TEST(the_first_fetch_is_slower_for_each_sm_that_asks)
{
    struct trial one = {"nop", .settings = "sm.count=8 icache.cold_sm_cycles=100"}, all = one;
    all.blocks = 8;
    ck_assert_uint_eq(cycles_of(all) - cycles_of(one), 7 * 100);
}
END_TEST

/* Eight lanes want each bank. With slower banks those passes take 64 cycles for 8, and cannot begin
 * before the lines have come. */
START_TEST(a_load_that_misses_passes_the_banks_when_its_lines_have_come)
{
    struct trial quick = {"ld.global.u32 x, [data + %laneid*32]\n add.u32 x, x, x",
                          .settings = "l1.tag_lines=4 l1.data_bytes=128"};
    struct trial slow = quick;
    slow.settings = "l1.tag_lines=4 l1.data_bytes=16";
    ck_assert_uint_eq(cycles_of(slow) - cycles_of(quick), 64 - 8);
}
END_TEST

/* On an H200, with eight blocks of eight warps on an SM, a warp's stores and barrier take 3.57
 * cycles if there are three stores, and 3.00 without the barrier. */
START_TEST(a_barrier_takes_time_from_the_load_store_unit)
{
    struct trial trial = {.gpu = "h200", "sm.count=1", .blocks = 8, .threads = 256};
    const char *head = "shared words: u32[256]\n mul.u32 at, %tid.x, 4\n";
    char *stores = repeated("", "st.shared.u32 [words + at], at\n", 3);
    char *step = text_format("%s %s", stores, _i ? "bar.sync 0\n" : "");
    ck_assert_double_eq_tol(cycles_per_line(trial, head, step) / 64, _i ? 3.57 : 3.00, 0.1);
    free(step);
    free(stores);
}
END_TEST

START_TEST(a_load_with_no_active_lane_takes_as_long)
{
    struct trial trial = {.settings = "shared.latency=40", .n = _i};
    const char *head = "shared words: u32[1]\n st.shared.u32 [words], 0\n mov.u32 at, 0\n"
                       "setp.ne.u32 p, n, 0\n";
    ck_assert_double_eq(cycles_per_line(trial, head, "@p ld.shared.u32 at, [words + at]\n"), 40);
}
END_TEST

START_TEST(an_atomic_fetches_half_as_much_as_a_load)
{
    struct outcome outcome = run((struct trial){
        _i ? "atom.global.add.u32 x, [data], 1" : "ld.global.u32 x, [data]", "h100"});
    ck_assert_uint_eq(outcome.result.counters.dram_read_bytes, _i ? 32 : 64);
    outcome_free(&outcome);
}
END_TEST

/* Warp 1 misses twice, with hits in between. A miss of warp 0's holds those up, and makes it three
 * trips to DRAM in a row. */
START_TEST(an_atomic_waits_behind_one_that_misses)
{
    struct trial trial = {"atom.global.add.u32 x, [data], 0\n setp.ge.u32 p, %tid.x, 32\n"
                          "@p bra hit\n"
                          "add.u32 x, x, n\n atom.global.add.u32 x, [data + x], 0\n exit\n"
                          "hit: atom.global.add.u32 x, [data + x], 0\n"
                          "atom.global.add.u32 x, [data + x], 0\n"
                          "ld.global.u32 x, [data + x + 2048]\n add.u32 x, x, x",
                          .settings = "dram.latency=20000", .threads = 64, .n = 1024 * _i};
    ck_assert_uint_eq(cycles_of(trial) / 20000, 2 + _i);
}
END_TEST

/* Operands as place and bank. Two third operands from one bank follow each other freely. Three
 * operands from it, after such a one, are read in cycles 0, 2 and 3, of which the last is late. */
START_TEST(a_bank_gives_one_operand_in_a_cycle)
{
    struct port_table table;
    port_table_fill(&table, 2);
    unsigned third = operand_bit(2, 0), all = operand_bit(0, 0) | operand_bit(1, 0) | third;
    struct ports ports = {0};
    ck_assert_uint_eq(ports_book(&ports, &table, third, 10), 0);
    ck_assert_uint_eq(ports_book(&ports, &table, third, 11), 0);
    ck_assert_uint_eq(ports_book(&ports, &table, third, 20), 0);
    ck_assert_uint_eq(ports_book(&ports, &table, all, 21), 1);
    ck_assert_uint_eq(ports_book(&ports, &table, all << 1, 23), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bank_gives_one_operand_in_a_cycle);
    tcase_add_test(tests, a_load_that_misses_passes_the_banks_when_its_lines_have_come);
    tcase_add_loop_test(tests, a_barrier_takes_time_from_the_load_store_unit, 0, 2);
    tcase_add_loop_test(tests, a_load_with_no_active_lane_takes_as_long, 0, 2);
    tcase_add_loop_test(tests, an_atomic_fetches_half_as_much_as_a_load, 0, 2);
    tcase_add_loop_test(tests, an_atomic_waits_behind_one_that_misses, 0, 2);
    tcase_add_loop_test(tests, dram_is_slower_for_the_last_of_many_lines, 0, 2);
    tcase_add_loop_test(tests, a_cold_launch_writes_back_what_the_flush_left_dirty, 0, 2);
    tcase_add_loop_test(tests, each_side_of_a_split_pays_at_the_convergence_barrier, 0, 2);
    tcase_add_test(tests, a_kilobyte_lies_in_two_slices);
    tcase_add_loop_test(tests, hits_on_a_line_under_way_wait_among_the_misses, 0, 2);
    tcase_add_loop_test(tests, only_an_atomic_that_answers_waits_for_dram, 0, 2);
    tcase_add_test(tests, the_first_fetch_is_slower_for_each_sm_that_asks);
    tcase_add_loop_test(tests, reads_of_one_line_from_one_gpc_are_merged_in_fours, 0, 3);
    tcase_add_loop_test(tests, a_chain_runs_at_the_latency_until_the_pipe_is_full, 1, 10);
    tcase_add_test(tests, independent_chains_fill_the_pipe_from_one_warp);
    tcase_add_test(tests, different_pipes_work_side_by_side);
    tcase_add_loop_test(tests, bank_conflicts_take_a_cycle_for_each_word, 0,
                        (int)COUNT_OF(strides));
    tcase_add_loop_test(tests, a_warp_touches_the_sectors_that_its_lanes_do, 0,
                        (int)COUNT_OF(strides) - 1);
    tcase_add_loop_test(tests, a_load_takes_the_latency_of_its_level, 0, (int)COUNT_OF(chases));
    tcase_add_loop_test(tests, a_stream_runs_at_the_bandwidth_of_dram, 0, 2);
    tcase_add_loop_test(tests, stores_to_the_same_sectors_travel_together, 0, 2);
    tcase_add_test(tests, blocks_start_at_the_dispatch_rate);
    tcase_add_test(tests, every_cycle_of_a_warp_has_one_reason);
    tcase_add_test(tests, energy_is_each_count_times_its_setting);
}
