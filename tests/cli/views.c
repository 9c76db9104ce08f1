/* --annotate, --steps, --warps-csv and --trace. */
#include "tests/cli/views_rig.h"

#include <unistd.h>

#include "config/simulator.h"
#include "report/detail.h"

static double total_stalls(const struct outcome *outcome, enum stall reason)
{
    const json_t *total = json_object_get(outcome->report, "total");
    return json_number_at(json_object_get(total, "stall_cycles"), stall_table[reason].name);
}

START_TEST(views_change_no_figure_and_stay_out_of_the_report)
{
    const char *config = uneven_config("c.yaml");
    struct outcome plain = WARPSIM("run", config);
    struct outcome viewed = WARPSIM("run", config, "--steps", "--trace", scratch_path("t.json"),
                                    "--warps-csv", scratch_path("w.csv"));
    assert_status(viewed, 0);
    ck_assert(json_equal(plain.report, viewed.report));
    outcome_free(&plain);
    outcome_free(&viewed);
}
END_TEST

START_TEST(annotate_counts_each_line)
{
    struct outcome outcome = WARPSIM("run", uneven_config("c.yaml"), "--annotate");
    assert_status(outcome, 0);
    const json_t *profile = json_array_get(json_object_get(outcome.report, "profiles"), 0);
    const json_t *lines =
        json_object_get(json_array_get(json_object_get(profile, "listings"), 0), "lines");
    /* Two launches of two blocks. */
    const json_t *load = json_array_get(lines, 2), *loop = json_array_get(lines, 8), *line;
    ck_assert_str_eq(json_text_at(load, "at"), "3");
    ck_assert_int_eq(json_number_at(load, "warp_instructions"), 4 * 3);
    ck_assert_int_eq(json_number_at(load, "thread_instructions"), 4 * 72);
    ck_assert_int_eq(json_number_at(load, "sectors"), 4 * 72);
    ck_assert_int_eq(json_number_at(loop, "warp_instructions"), 4 * 10);
    ck_assert_str_eq(json_text_at(json_array_get(lines, 9), "text"), "exit");
    for (enum stall reason = 0; reason < STALL_COUNT; reason++) {
        double cycles = 0;
        size_t index;
        json_array_foreach (lines, index, line)
            cycles +=
                json_number_at(json_object_get(line, "stall_cycles"), stall_table[reason].name);
        ck_assert_int_eq(cycles, total_stalls(&outcome, reason));
    }
    assert_contains(outcome.out,
                    "12   24.0      288                 252     3      ld.global.u32 i");
    ck_assert(!strpbrk(outcome.out, "\033\r\t"));
    outcome_free(&outcome);
}
END_TEST

/* The teaching GPU's 8 lanes take 4 cycles for a warp, and its results take 24. */
START_TEST(steps_show_who_issued_and_why_the_others_waited)
{
    scratch_file("k.kir", "kernel k(x: f32)\n add.f32 y, x, x\n mul.f32 z, y, y\n");
    struct outcome outcome = WARPSIM(
        "run", "--steps", "--trace-cycles", "0-24",
        scratch_file("c.yaml", "gpu: teaching\n"
                               "launches: [{kernel: k.kir, grid: 1, block: 40, args: [1]}]"));
    assert_status(outcome, 0);
    assert_contains(
        outcome.out,
        "      0  b0.w0  ffffffff  add.f32 y, x, x  not_selected: b0.w1\n"
        "    1-3  -                                 wait: b0.w0; math_pipe_throttle: b0.w1\n"
        "      4  b0.w1  000000ff  add.f32 y, x, x  wait: b0.w0\n"
        "   5-23  -                                 wait: b0.w0-1\n"
        "     24  b0.w0  ffffffff  mul.f32 z, y, y  wait: b0.w1\n\n");
    outcome_free(&outcome);
}
END_TEST

START_TEST(steps_stop_on_a_long_launch)
{
    struct outcome outcome =
        WARPSIM("run", uneven_config("c.yaml"), "--steps", "--set", "turns=3000");
    assert_contains(outcome.out, "Stopped after 5000 steps");
    ck_assert_uint_lt(occurrences(outcome.out, "\n"), 5100);
    outcome_free(&outcome);
}
END_TEST

START_TEST(each_warp_has_a_row_that_adds_up)
{
    enum { SM, BLOCK, WARP, SLOT, START, END, ISSUES, STALLS, COLUMNS = STALLS + STALL_COUNT };
    struct outcome outcome =
        WARPSIM("run", uneven_config("c.yaml"), "--set", "sm.count=2", "--warps-csv", "-");
    assert_status(outcome, 0);
    const char HEADING[] = "workload,scheduler,launch,kernel,sm,block,warp,slot,start,end,issues,";
    ck_assert_mem_eq(outcome.out, HEADING, strlen(HEADING));
    ck_assert_uint_eq(occurrences(outcome.out, "\n"), 1 + 2 * 2 * 3);
    uint64_t row[COLUMNS], stalls[STALL_COUNT] = {0};
    for (const char *at = outcome.out; (at = strstr(at, ",uneven,"));) {
        at += strlen(",uneven,");
        ck_assert(row_read(&at, row, COLUMNS));
        ck_assert_uint_eq(row[SM], row[BLOCK]);
        ck_assert_uint_eq(row[ISSUES], row[WARP] == 1 ? 4 + 3 * 10 + 1 : 4);
        uint64_t cycles = 0;
        for (int reason = 0; reason < STALL_COUNT; reason++) {
            cycles += row[STALLS + reason];
            stalls[reason] += row[STALLS + reason];
        }
        ck_assert_uint_eq(cycles, row[END] - row[START]);
    }
    for (enum stall reason = 0; reason < STALL_COUNT; reason++)
        ck_assert_uint_eq(stalls[reason], total_stalls(&outcome, reason));
    outcome_free(&outcome);
}
END_TEST

START_TEST(a_comparison_has_every_run_and_keeps_names_as_text)
{
    uneven_config(AWKWARD_NAME);
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    struct outcome outcome = WARPSIM("compare", AWKWARD_NAME, "--scheduler", "rr,gto", "--vary",
                                     "blocks=1,2", "--warps-csv", "w.csv");
    assert_status(outcome, 0);
    char *csv = scratch_text("w.csv");
    assert_contains(csv, "workload,scheduler,varied.blocks,launch,");
    ck_assert_uint_eq(occurrences(csv, "\n\"'=1+1,\"\"<img"), 2 * (1 + 2) * 2 * 3);
    ck_assert_uint_eq(occurrences(csv, "é.yaml\",gto,2,1,uneven,"), 2 * 3);
    free(csv);
    outcome_free(&outcome);
}
END_TEST

static json_t *trace_events(json_t **trace)
{
    struct error error;
    *trace = json_read(scratch_path("t.json"), &error);
    assert_ok(*trace, error);
    return json_object_get(*trace, "traceEvents");
}

/* Checks that issues and stalls fill each warp's slice exactly, and sums their cycles by reason. */
static void sum_slices(const json_t *events, double cycles[STALL_COUNT])
{
    double now = 0, warp_end = 0;
    size_t index;
    const json_t *event;
    json_array_foreach (events, index, event) {
        const char *kind = json_text_at(event, "cat");
        double start = json_number_at(event, "ts"), length = json_number_at(event, "dur");
        if (strcmp(kind, "warp") == 0) {
            ck_assert_int_eq(now, warp_end);
            now = start;
            warp_end = start + length;
        } else if (*kind && strcmp(kind, "launches") != 0) {
            ck_assert_int_eq(start, now);
            now += length;
            const char *name =
                strcmp(kind, "issue") == 0 ? "selected" : json_text_at(event, "name");
            for (int reason = 0; reason < STALL_COUNT; reason++)
                cycles[reason] += strcmp(name, stall_table[reason].name) == 0 ? length : 0;
        }
    }
    ck_assert_int_eq(now, warp_end);
}

static const char *const EXAMPLES[] = {"configs/examples/matmul_3x3.yaml",
                                       "configs/examples/divergence.yaml"};

START_TEST(a_trace_accounts_for_every_warp_cycle)
{
    struct outcome outcome = WARPSIM("run", source_path(EXAMPLES[_i]), "--trace",
                                     scratch_path("t.json"), "--trace-sms", "0-");
    assert_status(outcome, 0);
    json_t *trace;
    double cycles[STALL_COUNT] = {0};
    sum_slices(trace_events(&trace), cycles);
    for (enum stall reason = 0; reason < STALL_COUNT; reason++)
        ck_assert_int_eq(cycles[reason], total_stalls(&outcome, reason));
    json_decref(trace);
    outcome_free(&outcome);
}
END_TEST

START_TEST(a_trace_keeps_to_its_sms_and_cycles)
{
    struct outcome outcome =
        WARPSIM("run", uneven_config("c.yaml"), "--set", "sm.count=2", "--launches", "0", "--trace",
                scratch_path("t.json"), "--trace-sms", "1", "--trace-cycles", "20-29");
    assert_status(outcome, 0);
    json_t *trace, *events = trace_events(&trace), *event;
    size_t index, warps = 0;
    assert_contains(json_text_at(json_object_get(json_array_get(events, 0), "args"), "name"),
                    "SM 1");
    json_array_foreach (events, index, event) {
        if (strcmp(json_text_at(event, "cat"), "warp") != 0)
            continue;
        warps++;
        assert_contains(json_text_at(event, "name"), "block 1 ");
        ck_assert_int_ge(json_number_at(event, "ts"), 20);
        ck_assert_int_le(json_number_at(event, "ts") + json_number_at(event, "dur"), 30);
    }
    ck_assert_uint_ge(warps, 1);
    json_decref(trace);
    outcome_free(&outcome);
}
END_TEST

struct first_launch {
    struct recorder recorder;
    json_t *detail;
};

static void keep_first(void *context, const struct ended_launch *launch)
{
    struct first_launch *first = context;
    if (!first->detail)
        first->detail = recorder_detail(&first->recorder, launch->outcome->result);
}

/* The first launch's detail, traced on SM 0. */
static json_t *traced_detail(uint64_t last_cycle, uint64_t most_spans)
{
    struct error error;
    struct settings settings;
    struct simulator simulator;
    struct run_options options = {
        .observe = {
            .profile = true, .trace = true, .last_cycle = last_cycle, .most_spans = most_spans}};
    struct config *config =
        config_read(uneven_config("c.yaml"), (struct config_options){0}, &error);
    assert_ok(config && settings_load(&settings, "teaching", &error), error);
    assert_ok(simulator_open(&simulator, &settings, &options, &error), error);
    struct first_launch first = {{&settings, options.observe, .keep_spans = true}};
    simulator.ended = keep_first;
    simulator.context = &first;
    assert_ok(config_run(config, &simulator.device, (uint64_t[2]){0}, &error), error);
    recorder_free(&first.recorder);
    simulator_close(&simulator);
    config_free(config);
    return first.detail;
}

START_TEST(a_full_trace_is_whole_up_to_the_cycle_that_it_names)
{
    json_t *full = traced_detail(INT64_MAX, 80);
    ck_assert(json_object_get(full, "last_cycle"));
    json_t *window = traced_detail((uint64_t)json_number_at(full, "last_cycle"), 0);
    ck_assert(!json_object_get(window, "last_cycle"));
    ck_assert_str_eq(json_text_at(full, "spans"), json_text_at(window, "spans"));
    ck_assert_uint_lt(occurrences(json_text_at(full, "spans"), "\n"), 90);
    json_decref(full);
    json_decref(window);
}
END_TEST

static const struct {
    const char *words[4], *message;
} refusals[] = {
    {{"--annotate", "--functional"}, "--annotate shows timing"},
    {{"--trace-sms", "0"}, "--trace-sms needs"},
    {{"--steps", "--trace-sms", "1"}, "--trace-sms takes a range"},
    {{"--steps", "--trace-cycles", "9-3"}, "--trace-cycles takes a range"},
    {{"--steps", "--trace-cycles", "-3"}, "--trace-cycles takes a range"},
    {{"--trace", "-", "--warps-csv", "-"}, "both name '-'"},
    {{"--trace", "/no/such/folder/t.json"}, "/no/such/folder"},
};

START_TEST(bad_usage_is_refused_before_the_run)
{
    const char *const *words = refusals[_i].words;
    struct outcome outcome =
        WARPSIM("run", uneven_config("c.yaml"), words[0], words[1], words[2], words[3]);
    assert_status(outcome, 2);
    assert_contains(outcome.err, refusals[_i].message);
    ck_assert_str_eq(outcome.out, "");
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, views_change_no_figure_and_stay_out_of_the_report);
    tcase_add_test(tests, annotate_counts_each_line);
    tcase_add_test(tests, steps_show_who_issued_and_why_the_others_waited);
    tcase_add_test(tests, steps_stop_on_a_long_launch);
    tcase_add_test(tests, each_warp_has_a_row_that_adds_up);
    tcase_add_test(tests, a_comparison_has_every_run_and_keeps_names_as_text);
    tcase_add_loop_test(tests, a_trace_accounts_for_every_warp_cycle, 0, COUNT_OF(EXAMPLES));
    tcase_add_test(tests, a_trace_keeps_to_its_sms_and_cycles);
    tcase_add_test(tests, a_full_trace_is_whole_up_to_the_cycle_that_it_names);
    tcase_add_loop_test(tests, bad_usage_is_refused_before_the_run, 0, COUNT_OF(refusals));
}
