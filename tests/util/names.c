#include "util/names.h"
#include "tests/support.h"

static const char *nearest_of(const char *wanted)
{
    static const char *const names[] = {"sm.count", "sm.registers", "l2.latency"};
    struct nearest nearest = {.wanted = wanted};
    for (int i = 0; i < 3; i++)
        nearest_offer(&nearest, names[i]);
    return nearest.best;
}

START_TEST(finds_the_name_behind_a_slip)
{
    ck_assert_str_eq(nearest_of("sm.cuont"), "sm.count");
    ck_assert_str_eq(nearest_of("SM.Register"), "sm.registers");
}
END_TEST

START_TEST(offers_nothing_for_a_stranger)
{
    ck_assert_ptr_null(nearest_of("bandwidth"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_the_name_behind_a_slip);
    tcase_add_test(tests, offers_nothing_for_a_stranger);
}
