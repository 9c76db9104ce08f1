/* Sampling is held against the same launches timed in full. */
#include <math.h>

#include "sim/device/gpu.h"
#include "tests/support.h"
#include "util/bits.h"

enum { THREADS = 64, BLOCKS = 16, WORDS = 1 << 16, BYTES = WORDS * sizeof(uint32_t) };

/* `churn` gives each word of `out` as many turns of a generator as its word of `in` says. */
static const char kernels[] = "kernel churn(in: ptr, out: ptr)\n"
                              "mad.u32 i, %ctaid.x, %ntid.x, %tid.x\n"
                              "ld.global.u32 left, [in + i*4]\n"
                              "ld.global.u32 x, [out + i*4]\n"
                              "turn: mad.u32 x, x, 1664525, i\n"
                              "sub.u32 left, left, 1\n"
                              "setp.gt.s32 more, left, 0\n"
                              "@more bra turn\n"
                              "st.global.u32 [out + i*4], x\n"
                              "kernel sum(in: ptr, out: ptr)\n"
                              "mad.u32 i, %ctaid.x, %ntid.x, %tid.x\n"
                              "ld.global.u32 x, [in + i*4]\n"
                              "red.global.add.u32 [out], x\n"
                              "setp.eq.u32 first, i, 0\n"
                              "@first printf \"%u\", x\n"
                              "kernel follow(in: ptr, out: ptr)\n"
                              "ld.global.u32 at, [in]\n"
                              "red.global.add.u32 [out + at*4], 1\n"
                              "kernel stamp(in: ptr, out: ptr)\n"
                              "st.global.u64 [out], %clock64\n"
                              "kernel scatter(in: ptr, out: ptr)\n"
                              "ld.global.u32 at, [in + %tid.x*4]\n"
                              "mov.u32 left, 20\n"
                              "again: red.global.add.u32 [out + at*4], left\n"
                              "sub.u32 left, left, 1\n"
                              "setp.gt.s32 more, left, 0\n"
                              "@more bra again\n";
enum entry_number { CHURN, SUM, FOLLOW, STAMP, SCATTER };

struct bench {
    struct gpu *gpu;
    struct module *module;
    struct loaded_module *loaded;
    uint32_t *in, *out;
    size_t first_word; /* of `in`, for the next launch */
    uint64_t launches, estimated, cycles, estimated_cycles, bound, instructions, printed;
    uint64_t epochs, launches_run;
    struct error error;
};

static void count_epoch(void *context, const struct launch_progress *progress)
{
    (void)progress;
    ((struct bench *)context)->epochs++;
}

static void bench_open(struct bench *bench, bool sample, unsigned jobs)
{
    struct error error;
    struct settings settings;
    *bench = (struct bench){0};
    assert_ok(settings_load(&settings, "teaching", &error), error);
    assert_ok(settings_set(&settings, "sm.count", "2", &error), error);
    assert_ok(settings_set(&settings, "l2.bytes", "64KiB", &error), error);
    struct run_options options = {
        .sample = sample, .jobs = jobs, .progress = count_epoch, .context = bench};
    assert_ok(bench->gpu = gpu_create(&settings, &options, &error), error);
    assert_ok(bench->module = kir_read("sampling.kir", kernels, &error), error);
    assert_ok(bench->loaded = gpu_load(bench->gpu, bench->module, &error), error);
    assert_ok(bench->in = gpu_alloc(bench->gpu, BYTES, "in", &error), error);
    assert_ok(bench->out = gpu_alloc(bench->gpu, BYTES, "out", &error), error);
}

static bool try_launch(struct bench *bench, enum entry_number entry, uint32_t blocks)
{
    const void *arguments[] = {bench->in + bench->first_word, bench->out};
    struct launch launch = {bench->loaded, entry, {blocks, 1, 1}, {THREADS, 1, 1}, 0, arguments};
    struct launch_result result;
    uint64_t epochs = bench->epochs;
    bool ended = gpu_launch(bench->gpu, &launch, &result, &bench->error);
    bench->launches++;
    bench->launches_run += bench->epochs > epochs;
    bench->estimated += result.estimated_cycles > 0;
    bench->cycles += result.cycles;
    bench->estimated_cycles += result.estimated_cycles;
    bench->bound += result.error_bound_cycles;
    bench->instructions += result.counters.warp_instructions;
    bench->printed = hash_bytes(bench->printed, result.output.items, result.output.count);
    launch_result_free(&result);
    return ended;
}

static void launch(struct bench *bench, enum entry_number entry, uint32_t blocks)
{
    assert_ok(try_launch(bench, entry, blocks), bench->error);
}

static void set_turns(struct bench *bench, uint32_t turns)
{
    for (size_t i = 0; i < WORDS; i++)
        bench->in[i] = turns;
}

static void bench_close(struct bench *bench)
{
    gpu_destroy(bench->gpu);
    module_free(bench->module);
}

/* Returns the sampled run's figures. */
static struct bench compared(void (*program)(struct bench *))
{
    struct bench runs[3];
    for (unsigned i = 0; i < COUNT_OF(runs); i++) {
        bench_open(&runs[i], i > 0, i == 2 ? 2 : 1);
        program(&runs[i]);
    }
    const struct bench *full = &runs[0], *sampled = &runs[1];
    ck_assert_uint_eq(full->estimated, 0);
    ck_assert(memcmp(sampled->out, full->out, BYTES) == 0);
    ck_assert_uint_eq(sampled->printed, full->printed);
    ck_assert_uint_eq(sampled->instructions, full->instructions);
    double error = fabs((double)sampled->cycles - (double)full->cycles);
    ck_assert_double_le(error, 0.02 * (double)full->cycles);
    ck_assert_double_le(error, (double)sampled->bound);
    ck_assert_uint_eq(runs[2].cycles, sampled->cycles);
    for (unsigned i = 0; i < COUNT_OF(runs); i++)
        bench_close(&runs[i]);
    return runs[1];
}

static void solver(struct bench *bench)
{
    set_turns(bench, 4);
    for (int step = 0; step < 100; step++) {
        launch(bench, CHURN, BLOCKS);
        launch(bench, SUM, BLOCKS);
    }
}

START_TEST(most_launches_of_a_loop_are_estimated)
{
    struct bench sampled = compared(solver);
    ck_assert_uint_ge(sampled.estimated, 180);
    ck_assert_uint_eq(sampled.launches_run, 200); /* each changes what the next one reads */
}

/* Each batch misses in L2 once, and then all of them stay there. */
static void batches(struct bench *bench)
{
    set_turns(bench, 1);
    for (size_t step = 0; step < 100; step++) {
        bench->first_word = step % 6 * BLOCKS * THREADS;
        launch(bench, CHURN, BLOCKS);
    }
}

START_TEST(the_first_pass_over_batches_does_not_stand_for_later_ones)
{
    ck_assert_uint_ge(compared(batches).estimated, 90);
}

/* These do not all fit in L2, but a short round would meet just those that were timed last. */
static void many_batches(struct bench *bench)
{
    set_turns(bench, 1);
    for (size_t step = 0; step < 3000; step++) {
        bench->first_word = step % 24 * BLOCKS * THREADS;
        launch(bench, CHURN, BLOCKS);
    }
}

START_TEST(a_round_does_not_trust_what_earlier_timings_left_in_l2)
{
    ck_assert_uint_ge(compared(many_batches).estimated, 2900);
}

static uint64_t cycles_of_scatter(struct bench *bench, uint32_t lanes_on_a_word)
{
    for (uint32_t i = 0; i < THREADS; i++)
        bench->in[i] = i / lanes_on_a_word * lanes_on_a_word;
    uint64_t before = bench->cycles;
    launch(bench, SCATTER, BLOCKS);
    return bench->cycles - before;
}

START_TEST(a_round_of_timing_finds_a_change_that_the_counts_hide)
{
    uint64_t early[2], late[2];
    struct bench bench;
    for (int sample = 0; sample < 2; sample++) {
        bench_open(&bench, sample, 1);
        for (int step = 0; step < 200; step++)
            early[sample] = cycles_of_scatter(&bench, 1);
        for (int step = 0; step < 400; step++)
            late[sample] = cycles_of_scatter(&bench, 8);
        bench_close(&bench);
    }
    ck_assert_uint_ge(bench.estimated, 590);
    ck_assert_uint_gt(late[0], early[0] * 11 / 10);
    ck_assert_double_eq_tol((double)early[1], (double)early[0], 0.01 * (double)early[0]);
    ck_assert_double_eq_tol((double)late[1], (double)late[0], 0.01 * (double)late[0]);
}

static void changing_work(struct bench *bench)
{
    for (int step = 0; step < 60; step++) {
        set_turns(bench, step == 20 ? 300 : step == 30 ? 1 : step < 40 ? 8 : 24);
        launch(bench, CHURN, BLOCKS);
    }
}

START_TEST(a_launch_whose_work_changes_is_timed_again)
{
    ck_assert_uint_ge(compared(changing_work).estimated, 40);
}

/* The host clears the sum each time, and once changes one word of the input. */
static void benchmark(struct bench *bench)
{
    set_turns(bench, 3);
    for (int step = 0; step < 200; step++) {
        bench->in[700] = step < 150 ? 3 : 9;
        *bench->out = 0;
        launch(bench, SUM, 16 * BLOCKS);
        ck_assert_uint_eq(*bench->out, 3 * 16 * BLOCKS * THREADS + (step < 150 ? 0 : 6));
    }
}

START_TEST(a_launch_on_the_same_input_is_not_computed_again)
{
    ck_assert_uint_le(compared(benchmark).launches_run, 10);
}

static void even_waves(struct bench *bench)
{
    set_turns(bench, 6);
    launch(bench, CHURN, WORDS / THREADS);
}

START_TEST(the_last_of_many_waves_are_estimated)
{
    struct bench sampled = compared(even_waves);
    ck_assert_uint_ge(sampled.estimated_cycles, sampled.cycles / 3);
}

static void uneven_waves(struct bench *bench)
{
    set_turns(bench, 6);
    for (size_t i = WORDS - WORDS / 8; i < WORDS; i++)
        bench->in[i] = 20;
    launch(bench, CHURN, WORDS / THREADS);
}

START_TEST(waves_that_differ_are_all_timed)
{
    ck_assert_uint_eq(compared(uneven_waves).estimated, 0);
}

static void clock_reader(struct bench *bench)
{
    for (int step = 0; step < 10; step++)
        launch(bench, STAMP, 1);
}

START_TEST(a_kernel_that_reads_the_clock_is_always_timed)
{
    ck_assert_uint_eq(compared(clock_reader).estimated, 0);
}

START_TEST(a_fault_is_found_in_a_launch_that_would_be_estimated)
{
    struct bench bench;
    bench_open(&bench, true, 1);
    for (int step = 0; step < 10; step++)
        launch(&bench, FOLLOW, 1);
    ck_assert(bench.estimated > 0 && *bench.out == 10 * THREADS);
    *bench.in = WORDS;
    ck_assert(!try_launch(&bench, FOLLOW, 1));
    assert_contains(bench.error.message, "out-of-bounds global atomic");
    bench_close(&bench);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, most_launches_of_a_loop_are_estimated);
    tcase_add_test(tests, the_first_pass_over_batches_does_not_stand_for_later_ones);
    tcase_add_test(tests, a_round_does_not_trust_what_earlier_timings_left_in_l2);
    tcase_add_test(tests, a_round_of_timing_finds_a_change_that_the_counts_hide);
    tcase_add_test(tests, a_launch_whose_work_changes_is_timed_again);
    tcase_add_test(tests, a_launch_on_the_same_input_is_not_computed_again);
    tcase_add_test(tests, the_last_of_many_waves_are_estimated);
    tcase_add_test(tests, waves_that_differ_are_all_timed);
    tcase_add_test(tests, a_kernel_that_reads_the_clock_is_always_timed);
    tcase_add_test(tests, a_fault_is_found_in_a_launch_that_would_be_estimated);
}
