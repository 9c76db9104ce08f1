#include "util/number.h"
#include "tests/support.h"

#include <math.h>

#include "util/alloc.h"

START_TEST(reads_counts_as_people_type_them)
{
    static const struct {
        const char *text;
        uint64_t value;
    } cases[] = {
        {"1e6", 1000000},
        {"1_000", 1000},
        {"48KiB", 49152},
        {"1.5 MiB", 1572864},
        {"0x10", 16},
        {"010", 10},
        {"+2.0", 2},
        {"0xffff_ffff", 4294967295},
        {"18446744073709551615", UINT64_MAX},
        {"9007199254740993", 9007199254740993},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t value;
        struct error error;
        assert_ok(count_parse(cases[i].text, 0, UINT64_MAX, &value, &error), error);
        ck_assert_uint_eq(value, cases[i].value);
    }
}
END_TEST

START_TEST(refuses_what_is_no_count)
{
    static const char *const cases[][2] = {
        {"", "not a number"},          {"48KB", "write KiB"},
        {"1,000", "without commas"},   {"1.5", "not a whole number"},
        {"-1", "not a whole number"},  {"1e999", "too large"},
        {"nan", "not a whole number"}, {"12abc", "not a number"},
        {"_1", "not a number"},        {"18446744073709551616", "not a whole number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t value;
        struct error error;
        ck_assert_msg(!count_parse(cases[i][0], 0, UINT64_MAX, &value, &error), "%s", cases[i][0]);
        assert_contains(error.message, cases[i][1]);
    }
}
END_TEST

START_TEST(reads_yamls_infinity)
{
    struct number number;
    struct error error;
    assert_ok(number_parse("-.inf", &number, &error), error);
    ck_assert(number.real == -INFINITY && !number.whole);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_counts_as_people_type_them);
    tcase_add_test(tests, refuses_what_is_no_count);
    tcase_add_test(tests, reads_yamls_infinity);
}
