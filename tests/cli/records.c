/* How work travels from a program to the report. */
#include <math.h>

#include "tests/cli/views_rig.h"

#include "report/record_line.h"
#include "report/recording.h"

static void assert_same_text(struct text *object, json_t *tree)
{
    char *own = members_finish(object), *janssons = json_dumps(tree, JSON_REAL_PRECISION(15));
    ck_assert_str_eq(own, janssons);
    free(own);
    free(janssons);
    json_decref(tree);
}

static void check_real(double value)
{
    struct text object = members_begin();
    put_real(&object, "rounded", value);
    put_precise(&object, "precise", value);
    json_t *tree = json_object();
    json_set_real(tree, "rounded", value);
    json_object_set_new(tree, "precise", json_real(value));
    assert_same_text(&object, tree);
}

START_TEST(numbers_are_written_as_jansson_writes_them)
{
    const double edges[] = {0, -0.0, 4e-5, 5e-5, 1e-4, 0.99995, 1, -2.5, 1e11, 1e15, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        check_real(edges[i]);
    for (int power = 1; power < 70; power++) {
        check_real(ldexp(1, -power));
        for (int digit = 1; digit < 10; digit++) {
            check_real(digit * pow(10, -power));
            check_real(nextafter(digit * pow(10, -power), 0));
        }
    }
    srand48(1);
    for (int i = 0; i < 20000; i++)
        check_real(pow(10, 36 * drand48() - 18));
    const uint64_t counts[] = {0, 10, INT64_MAX, UINT64_MAX};
    struct text object = members_begin();
    put_counts(&object, "counts", counts, COUNT_OF(counts));
    assert_same_text(&object, json_pack("{s[iiIi]}", "counts", 0, 10, (json_int_t)INT64_MAX, -1));
}
END_TEST

static const char *const texts[] = {"", "k<4, a::b>", "a\"b\\c", "two\nlines", "\xc3\xa9", "\xff{"};

START_TEST(text_is_escaped_as_jansson_escapes_it)
{
    struct text object = members_begin();
    put_open(&object, "inner");
    put_text(&object, "text", texts[_i]);
    put_close(&object);
    put_flag(&object, "flag", true);
    assert_same_text(&object,
                     json_pack("{s{so} sb}", "inner", "text", json_text(texts[_i]), "flag", true));
}
END_TEST

START_TEST(a_line_carries_a_record_unless_it_is_cut_short)
{
    struct work_record sent, got;
    sent = record_library_call((struct placement){1, 30, 90, texts[_i]}, texts[_i], "m=8");
    struct text line = {0};
    record_line_add(&line, &sent);
    ck_assert(!strchr(line.bytes, '\n'));
    for (size_t length = 0; length < line.length; length++)
        ck_assert(!record_line_read(line.bytes, length, &got));
    ck_assert(record_line_read(line.bytes, line.length, &got));
    ck_assert(got.numbers.list == LIST_LIBRARY_CALLS && got.numbers.duration_ns == 60);
    ck_assert_str_eq(got.name, sent.name);
    ck_assert_str_eq(got.range, sent.range);
    ck_assert_str_eq(got.entry, sent.entry);
    work_record_free(&sent);
    work_record_free(&got);
    free(line.bytes);
}
END_TEST

static void add_launch(struct recording *recording, size_t number)
{
    json_t *entry = json_pack("{ss sI}", "kernel", "k", "cycles", (json_int_t)number);
    recording_add(recording, record_of_entry(LIST_LAUNCHES, number, entry));
    json_decref(entry);
}

static const size_t lengths[] = {0, 1, 32, 33, 127, 128, 129, 256, 300};

/* Launch 0 ends last, and the last but one never does. */
START_TEST(a_list_of_any_length_is_in_the_order_of_submission)
{
    size_t length = lengths[_i];
    struct recording recording = {0};
    for (size_t i = length; i--;)
        add_launch(&recording, i + (i + 1 == length));
    json_t *work = recording_finish(&recording), *launches = work_of(work, LIST_LAUNCHES);
    struct error error;
    assert_ok(json_write(scratch_path("work.json"), work, &error), error);
    json_t *file = json_read(scratch_path("work.json"), &error);
    ck_assert_uint_eq(entries_count(launches), length);
    ck_assert_uint_eq(json_array_size(work_of(file, LIST_LAUNCHES)), length);
    size_t seen = 0;
    EACH_ENTRY (launch, launches) {
        json_t *picked = entries_get(launches, seen);
        ck_assert(json_equal(launch, picked));
        ck_assert(json_equal(launch, json_array_get(work_of(file, LIST_LAUNCHES), seen)));
        ck_assert_uint_eq(json_number_at(launch, "cycles"), seen + (seen + 1 == length));
        json_decref(picked);
        seen++;
    }
    ck_assert_uint_eq(seen, length);
    ck_assert(!entries_get(launches, length));
    json_decref(work);
    json_decref(file);
}
END_TEST

static void assert_alike(json_t *sums, const json_t *total)
{
    const char *key;
    json_t *sum;
    json_object_foreach (sums, key, sum) {
        const json_t *given = json_object_get(total, key);
        double number = json_number_value(sum);
        if (json_is_object(sum))
            assert_alike(sum, given);
        else
            ck_assert_msg(json_is_real(sum)
                              ? fabs(json_number_value(given) - number) <= number / 1e9
                              : json_equal(sum, given),
                          "%s differs", key);
    }
}

static const char *const modes[] = {"--functional", "--launches=1-", "--dispatcher=dyncta"};

START_TEST(the_total_is_the_sum_of_the_launches_as_they_are_listed)
{
    struct outcome run = WARPSIM("run", source_path("configs/examples/reduction.yaml"), modes[_i]);
    assert_status(run, 0);
    json_t *sums = launches_total(work_of(run.report, LIST_LAUNCHES));
    ck_assert(json_number_at(sums, "launches") > 1);
    assert_alike(sums, json_object_get(run.report, "total"));
    json_decref(sums);
    outcome_free(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_are_written_as_jansson_writes_them);
    tcase_add_loop_test(tests, text_is_escaped_as_jansson_escapes_it, 0, COUNT_OF(texts));
    tcase_add_loop_test(tests, a_line_carries_a_record_unless_it_is_cut_short, 0, COUNT_OF(texts));
    tcase_add_loop_test(tests, a_list_of_any_length_is_in_the_order_of_submission, 0,
                        COUNT_OF(lengths));
    tcase_add_loop_test(tests, the_total_is_the_sum_of_the_launches_as_they_are_listed, 0,
                        COUNT_OF(modes));
}
