/* Comparing arrays and printed lines, whole and as a record keeps them. */
#include "validate/digest.h"
#include "tests/support.h"
#include "util/bits.h"
#include "validate/printed.h"

enum { COUNT = 1000 };

/* 0, 1, 2, ..., with `change` added to one of them. */
static struct digest ramp(struct tolerance tolerance, size_t at, uint32_t change)
{
    uint32_t *values = NEW_ARRAY(uint32_t, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        values[i] = i + (i == at ? change : 0);
    return digest_of("ramp", TYPE_U32, tolerance, values, COUNT);
}

static struct digest recorded(struct digest digest, uint64_t samples)
{
    digest_trim(&digest, samples);
    json_t *json = digest_to_json(&digest);
    digest_free(&digest);
    struct error error;
    assert_ok(digest_from_json(json, &digest, &error), error);
    json_decref(json);
    return digest;
}

/* Frees the simulated one. */
static bool agree(struct digest simulated, const struct digest *native, uint64_t *compared)
{
    char *difference = digest_compare(&simulated, native, compared);
    bool same = !difference;
    free(difference);
    digest_free(&simulated);
    return same;
}

START_TEST(a_record_sees_one_wrong_bit_anywhere)
{
    struct tolerance exact = {0};
    struct digest native = recorded(ramp(exact, 0, 0), 16);
    uint64_t compared, seed = 1;
    ck_assert_uint_eq(native.kept, 16);
    ck_assert(agree(ramp(exact, 0, 0), &native, &compared));
    ck_assert_uint_eq(compared, COUNT);
    for (size_t at = 0; at < COUNT; at++)
        ck_assert(!agree(ramp(exact, at, 1u << random_next(&seed) % 32), &native, &compared));
    digest_free(&native);
}
END_TEST

START_TEST(a_tolerance_is_held_at_each_sample_and_says_how_many)
{
    struct tolerance loose = {.ulps = 2};
    struct digest native = recorded(ramp(loose, 0, 0), 0);
    uint64_t compared, caught = 0;
    for (size_t at = 0; at < COUNT; at++) {
        ck_assert(agree(ramp(loose, at, 2), &native, &compared));
        ck_assert_uint_eq(compared, 128);
        caught += !agree(ramp(loose, at, 3), &native, &compared);
    }
    ck_assert_uint_eq(caught, 128);
    digest_free(&native);
}
END_TEST

START_TEST(a_tolerance_passes_nothing_that_has_no_samples)
{
    struct digest native = recorded(ramp((struct tolerance){0}, 0, 0), 0);
    uint64_t compared;
    ck_assert(!agree(ramp((struct tolerance){.ulps = 2}, 5, 1000), &native, &compared));
    digest_free(&native);
}
END_TEST

START_TEST(order_may_not_matter)
{
    struct tolerance any_order = {.unordered = true};
    uint32_t *reversed = NEW_ARRAY(uint32_t, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        reversed[i] = COUNT - 1 - i;
    struct digest native = recorded(digest_of("ramp", TYPE_U32, any_order, reversed, COUNT), 4);
    uint64_t compared;
    ck_assert(agree(ramp(any_order, 0, 0), &native, &compared));
    ck_assert(!agree(ramp(any_order, 7, 1), &native, &compared));
    digest_free(&native);
}
END_TEST

static const struct {
    const char *simulated, *native, *difference;
} outputs[] = {
    {"a 1\nb 2\n", "b 2\na 1\n", NULL},
    {"0 1 2 ", "2 0 1 ", NULL},
    {"a 1\nb 2\n", "a 2\nb 1\n", "only the simulator printed \"a 1\""},
    {"a\na\nb\n", "a\nb\nb\n", "only the simulator printed \"a\""},
    {"", "late\n", "0 lines in the simulator, 1 on the GPU; only the GPU printed \"late\""},
};

START_TEST(printed_lines_are_compared_in_any_order)
{
    struct printed simulated = {0}, native = {0};
    printed_add(&simulated, outputs[_i].simulated, strlen(outputs[_i].simulated));
    printed_add(&native, outputs[_i].native, strlen(outputs[_i].native));
    char *difference = printed_compare(&simulated, &native);
    ck_assert_int_eq(!difference, !outputs[_i].difference);
    if (difference)
        assert_contains(difference, outputs[_i].difference);
    free(difference);
    printed_free(&simulated);
    printed_free(&native);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_record_sees_one_wrong_bit_anywhere);
    tcase_add_test(tests, a_tolerance_is_held_at_each_sample_and_says_how_many);
    tcase_add_test(tests, a_tolerance_passes_nothing_that_has_no_samples);
    tcase_add_test(tests, order_may_not_matter);
    tcase_add_loop_test(tests, printed_lines_are_compared_in_any_order, 0, COUNT_OF(outputs));
}
