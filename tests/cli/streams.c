/* A config's streams, and how reports show work that overlaps. */
#include "tests/cli/views_rig.h"

#include "report/recording.h"
#include "report/timeline.h"

static const char KERNELS[] = "kernel spin(n: u32)\n mov.u32 k, n\n"
                              "more: sub.u32 k, k, 1\n setp.ne.u32 go, k, 0\n @go bra more\n"
                              "kernel await(flag: ptr)\n"
                              "again: ld.volatile.global.u32 v, [flag]\n"
                              " setp.eq.u32 unset, v, 0\n @unset bra again\n"
                              "kernel raise(flag: ptr)\n st.global.u32 [flag], 1\n";

#define SPIN(stream, n) \
    "- {kernel: k.kir, entry: spin, grid: 1, block: 32, stream: " #stream ", args: [" #n "]}\n"
#define FLAG(entry, stream) \
    "- {kernel: k.kir, entry: " #entry ", grid: 1, block: 1, stream: " #stream ", args: [flag]}\n"

static const char *config_of(const char *steps)
{
    scratch_file("k.kir", KERNELS);
    char *text = text_format("buffers: {flag: {type: u32, count: 1}}\nlaunches:\n%s", steps);
    const char *path = scratch_file("c.yaml", text);
    free(text);
    return path;
}

static double figure(const struct outcome *run, size_t launch, const char *key)
{
    return json_number_at(json_array_get(run->launches, launch), key);
}

static bool follows(const struct outcome *run, size_t later, size_t earlier)
{
    return figure(run, later, "start_ns") >= figure(run, earlier, "end_ns");
}

START_TEST(streams_overlap_and_keep_their_own_order)
{
    struct outcome run = WARPSIM("run",
                                 config_of(SPIN(1, 2000) SPIN(2, 100) SPIN(2, 100) SPIN(0, 10)
                                               SPIN(1, 10) "- fill: {flag: 1}\n" SPIN(2, 10)),
                                 "--trace", scratch_path("t.json"));
    assert_status(run, 0);
    ck_assert_int_eq(figure(&run, 1, "stream"), 2);
    ck_assert(follows(&run, 2, 1) && figure(&run, 2, "end_ns") < figure(&run, 0, "end_ns"));
    ck_assert(follows(&run, 3, 0) && follows(&run, 4, 3) && follows(&run, 5, 4));
    const json_t *total = json_object_get(run.report, "total");
    ck_assert_double_eq_tol(json_number_at(total, "elapsed_ns"),
                            figure(&run, 5, "end_ns") - figure(&run, 0, "start_ns"), 0.01);
    /* The card idles once, however many launches run. */
    double watts = json_number_at(json_object_get(run.report, "settings"), "energy.idle_watts");
    double busy_ns = json_number_at(total, "duration_ns") - json_number_at(total, "overlap_ns");
    ck_assert_double_eq_tol(json_number_at(json_object_get(total, "energy_by_part_j"), "idle"),
                            watts * busy_ns * 1e-9, 1e-9);
    assert_contains(run.out, "from the first start to the last end; overlapping launches save");
    char *trace = scratch_text("t.json");
    ck_assert_uint_eq(occurrences(trace, "\"name\":\"stream "), 3);
    ck_assert_uint_eq(occurrences(trace, "\"cat\":\"launches\""), 6);
    free(trace);
    outcome_free(&run);
}
END_TEST

START_TEST(a_kernel_may_wait_for_another_stream_but_not_for_its_own)
{
    struct outcome apart = WARPSIM("run", config_of(FLAG(await, 1) FLAG(raise, 2)));
    assert_status(apart, 0);
    struct outcome together = WARPSIM("run", config_of(FLAG(await, 1) FLAG(raise, 1)));
    assert_status(together, 1);
    assert_contains(together.err, "kernel await: deadlock");
    outcome_free(&apart);
    outcome_free(&together);
}
END_TEST

/* Side by side, two kernels take no less than the longer and no more than their sum. */
START_TEST(the_example_gains_from_overlap)
{
    skip_when_sanitized();
    struct outcome sweep = WARPSIM("compare", source_path("configs/streams/overlap.yaml"),
                                   "--scheduler=gto", "--vary=second=1,2");
    assert_status(sweep, 0);
    const json_t *runs = json_object_get(sweep.report, "runs");
    double speedup = json_number_at(json_array_get(runs, 1), "speedup");
    ck_assert(speedup > 1.3 && speedup < 2);
    outcome_free(&sweep);
}
END_TEST

static json_t *report_of(const struct work_record *records)
{
    struct recording recording = {0};
    for (; records->entry; records++)
        recording_add(&recording, *records);
    struct settings settings;
    struct error error;
    assert_ok(settings_load(&settings, "teaching", &error), error);
    return report_create("w", &settings, "rr", json_object(), recording_finish(&recording));
}

static struct work_record launch_record(int number, const char *kernel, double start, double end)
{
    json_t *entry = json_pack("{ss ss sb si sf sf sf si ss}", "kernel", kernel, "isa", "sass",
                              "timed", true, "cycles", 1, "start_ns", start, "end_ns", end,
                              "duration_ns", end - start, "stream", 1, "range", "step > forward");
    struct work_record record = record_of_entry(LIST_LAUNCHES, number, entry);
    json_decref(entry);
    return record;
}

START_TEST(an_estimate_is_marked_and_its_share_is_given)
{
    json_t *report = report_of((struct work_record[]){
        launch_record(0, "relu", 1000, 2000),
        launch_record(1, "relu", 1500, 2500),
        record_library_call((struct placement){1, 3000, 9000, "step"}, "cublasSgemm", "m=8"),
        record_copy((struct placement){2, 0, 1200}, 4096, PLACE_PINNED, PLACE_DEVICE),
        {{0}}});
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    report_print(out, report);
    fclose(out);
    assert_contains(text, "cublasSgemm (estimated)");
    assert_contains(text, "by an estimate: 75% of the time"); /* 6 of 6 + 1 + 1 */
    assert_contains(text, "note: library calls");
    const json_t *total = json_object_get(report, "total");
    ck_assert_int_eq(json_number_at(total, "elapsed_ns"), 9000);
    ck_assert_int_eq(json_number_at(total, "overlap_ns"), 500);
    const json_t *step = json_array_get(json_object_get(report, "ranges"), 0);
    ck_assert(json_number_at(step, "launches") == 2 &&
              json_number_at(step, "estimated_ns") == 6000);

    struct stream_timeline timeline = timeline_of(report);
    const struct timeline_item *items = timeline.items.items;
    ck_assert(items[0].list == LIST_COPIES && items[1].row == 0 && items[2].row == 1 &&
              items[3].row == 0);
    ck_assert_str_eq(json_string_value(json_array_get(timeline.names, items[3].name)),
                     "cublasSgemm m=8 (estimated)");
    timeline_free(&timeline);
    json_decref(report);
    free(text);
}
END_TEST

START_TEST(thousands_of_launches_are_grouped_under_short_names)
{
    enum { LAUNCHES = 3000, KERNELS_USED = 30 };
    struct work_record *records = NEW_ARRAY(struct work_record, LAUNCHES + 1);
    for (int i = 0; i < LAUNCHES; i++) {
        char *name =
            text_format("at::native::vectorized_elementwise_kernel<4, at::native::Functor%d<"
                        "float>, std::array<char*, 3ul> >",
                        i % KERNELS_USED);
        records[i] = launch_record(i, name, 100.0 * i, 100.0 * i + 1 + i % KERNELS_USED);
        free(name);
    }
    json_t *report = report_of(records);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    report_print(out, report);
    fclose(out);
    ck_assert_uint_lt(occurrences(text, "\n"), 80);
    assert_contains(text, "100 launches: vectorized_elementwise_kernel<Functor29>");
    assert_contains(text, "5 more, which --json lists");
    json_t *last = entries_get(work_of(report, LIST_LAUNCHES), LAUNCHES - 1);
    ck_assert_int_eq(json_number_at(last, "start_ns"), 100 * (LAUNCHES - 1));
    json_decref(last);
    json_decref(report);
    free(records);
    free(text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, streams_overlap_and_keep_their_own_order);
    tcase_add_test(tests, a_kernel_may_wait_for_another_stream_but_not_for_its_own);
    tcase_add_test(tests, the_example_gains_from_overlap);
    tcase_add_test(tests, an_estimate_is_marked_and_its_share_is_given);
    tcase_add_test(tests, thousands_of_launches_are_grouped_under_short_names);
}
