/* Which mul and add are fused. Each case was compiled with ptxas 13.0 for sm_90 to see. */
#include "tests/isa/ptx/snippet.h"

/* a is 1 + 2^-12, so a * a is 1 + 2^-11 + 2^-24, and rounding it drops the last term. */
#define SET_UP                                                                        \
    ".reg .b32 m, n; ld.u32 a, [G]; add.u32 a, a, 0x3f800800; mov.b32 c, 0x3f801000;" \
    "setp.eq.u32 p, t, t;"
#define MUL "mul.f32 m, a, a;"
static const uint32_t ROUNDED = 0, LAST_TERM = 0x33800000, MINUS_LAST_TERM = 0xb3800000;

static void assert_gives(const char *declarations, const char *body, uint32_t result)
{
    char *whole = text_format(SET_UP "%s", body);
    assert_result(declarations, whole, result);
    free(whole);
}

START_TEST(fuses_a_product_that_is_only_summed)
{
    assert_gives("", MUL "sub.f32 r, m, c;", LAST_TERM);
    assert_gives("", MUL "bar.sync 0; @p sub.f32 r, c, m;", MINUS_LAST_TERM);
    assert_gives("", MUL "neg.f32 n, m; mov.b32 b, n; add.f32 r, c, b;", MINUS_LAST_TERM);
    assert_gives("", MUL "add.f32 b, m, c; sub.f32 r, m, c;", LAST_TERM);
    assert_gives("", "mul.f32 a, a, a; sub.f32 r, a, c;", LAST_TERM);
    assert_gives("", "mov.b32 b, a; mul.f32 m, a, b; mov.b32 b, 0; sub.f32 r, m, c;", LAST_TERM);
}
END_TEST

START_TEST(only_a_constant_factor_reaches_other_blocks)
{
    assert_gives("", MUL "div.rn.f32 b, c, a; sub.f32 r, m, c;", ROUNDED);
    assert_gives("", MUL "@!p bra L; sub.f32 r, m, c; L:", ROUNDED);
    assert_gives(
        "", "mul.f32 m, a, 0f3f800800; mov.b32 a, 0; @!p bra L; sub.f32 r, m, c; L:", LAST_TERM);
}
END_TEST

START_TEST(chooses_between_two_products)
{
    assert_gives("", MUL "mul.f32 n, a, a; sub.f32 r, m, n;", LAST_TERM);
    assert_gives("", MUL "mul.f32 n, a, a; sub.f32 r, m, n; add.f32 b, m, a;", MINUS_LAST_TERM);
}
END_TEST

START_TEST(leaves_the_others_alone)
{
    assert_gives("", "mul.rn.f32 m, a, a; sub.f32 r, m, c;", ROUNDED);
    assert_gives("", MUL "sub.rn.f32 r, m, c;", ROUNDED);
    assert_gives("", MUL "sub.ftz.f32 r, m, c;", ROUNDED);
    assert_gives("", MUL "sub.f32 r, m, m;", ROUNDED);
    assert_gives("", "@p " MUL "sub.f32 r, m, c;", ROUNDED);
    assert_gives("", MUL "sub.f32 r, m, c; st.f32 [G+4], m;", ROUNDED);
    assert_gives("", MUL "sub.f32 r, m, c; @p bra L; bar.sync 0; L: add.f32 b, m, c;", ROUNDED);
    assert_gives(".target sm_90, debug", MUL "sub.f32 r, m, c;", ROUNDED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fuses_a_product_that_is_only_summed);
    tcase_add_test(tests, only_a_constant_factor_reaches_other_blocks);
    tcase_add_test(tests, chooses_between_two_products);
    tcase_add_test(tests, leaves_the_others_alone);
}
