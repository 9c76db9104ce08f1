/* The special functions against the C library's, in double precision. */
#include "isa/lanes/formats.h"
#include "tests/isa/lanes/rig.h"
#include "tests/support.h"

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

/* Each bound is at least as tight as the PTX ISA's for the hardware. */
static const struct {
    const char *text;
    double (*truth)(double);
    double low, high, relative, absolute;
} functions[] = {
    {"ex2.approx.f32", exp2, -149, 127.9, 0x1p-23, 0x1p-149},
    {"lg2.approx.f32", log2, 0.5, 2, 0, 0x1p-23},
    {"lg2.approx.f32", log2, 2, 1e30, 0x1p-23, 0},
    {"lg2.approx.f32", log2, 1e-44, 1e-37, 0x1p-23, 0},
    {"rsqrt.approx.f32", reciprocal_root, 1e-3, 1e3, 0x1p-23, 0},
    {"sin.approx.f32", sin, -M_PI, M_PI, 0, 0x1p-21},
    {"cos.approx.f32", cos, -M_PI, M_PI, 0, 0x1p-21},
    {"tanh.approx.f32", tanh, -10, 10, 0x1p-19, 0},
};

START_TEST(stay_within_their_bounds)
{
    enum { POINTS = 20011 };
    struct form form = form_of(functions[_i].text);
    for (int point = 0; point <= POINTS; point++) {
        double span = functions[_i].high - functions[_i].low;
        float x = (float)(functions[_i].low + span * point / POINTS);
        double got = f32_value(computed(&form, (uint64_t[4]){f32_bits(x)}));
        double wanted = functions[_i].truth(x);
        if (!(fabs(got - wanted) <=
              fmax(functions[_i].relative * fabs(wanted), functions[_i].absolute)))
            ck_abort_msg("%s of %a is %a, not %a", form.text, x, got, wanted);
    }
}
END_TEST

START_TEST(are_exact_at_powers_of_two)
{
    struct form ex2 = form_of("ex2.approx.f32"), lg2 = form_of("lg2.approx.f32");
    for (int exponent = -149; exponent <= 127; exponent++) {
        uint64_t power = f32_bits(ldexpf(1, exponent)), logarithm = f32_bits((float)exponent);
        ck_assert_uint_eq(computed(&ex2, (uint64_t[4]){logarithm}), power);
        ck_assert_uint_eq(computed(&lg2, (uint64_t[4]){power}), logarithm);
    }
}
END_TEST

/* The steps that ptxas emits for div.rn.f32, which it trusts unless fchk objects. */
static float quick_quotient(float a, float b)
{
    float rough = 1 / b, reciprocal = fmaf(rough, fmaf(-b, rough, 1), rough);
    float quotient = fmaf(a, reciprocal, 0);
    return fmaf(reciprocal, fmaf(-b, quotient, a), quotient);
}

START_TEST(fchk_passes_only_what_the_quick_division_gets_right)
{
    struct form fchk = form_of("fchk.f32");
    ck_assert(!computed(&fchk, (uint64_t[4]){f32_bits(1e-15f), f32_bits(-3e15f)}));
    uint64_t seed = 1;
    for (unsigned thread = 0; thread < 100000; thread++) {
        uint64_t sources[4] = {0};
        for (unsigned i = 0; i < 2; i++)
            sources[i] = thread < SWEEP_THREADS ? column_value(form_column(&fchk, i), thread)
                                                : random_next(&seed);
        float a = f32_value(sources[0]), b = f32_value(sources[1]);
        if (!computed(&fchk, sources) && f32_bits(quick_quotient(a, b)) != f32_bits(a / b))
            ck_abort_msg("%a / %a", a, b);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, stay_within_their_bounds, 0, COUNT_OF(functions));
    tcase_add_test(tests, are_exact_at_powers_of_two);
    tcase_add_test(tests, fchk_passes_only_what_the_quick_division_gets_right);
}
