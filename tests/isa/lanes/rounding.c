/* Exact floating point against the host's own, in each of the host's rounding modes. */
#include <fenv.h>

#include "isa/lanes/formats.h"
#include "tests/isa/lanes/rig.h"
#include "tests/support.h"

static const struct {
    const char *name;
    int host;
} modes[] = {{"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};

/* Volatile, so that the arithmetic stays between the two changes of mode. */
static double on_host(struct operation o, int mode, const uint64_t sources[4])
{
    volatile double a = to_double(o.type, sources[0]), b = to_double(o.type, sources[1]);
    volatile double c = to_double(o.type, sources[2]), result;
    bool single = o.type == TYPE_F32;
    fesetround(mode);
    switch (o.op) {
    case OP_ADD: result = single ? (float)a + (float)b : a + b; break;
    case OP_MUL: result = single ? (float)a * (float)b : a * b; break;
    case OP_DIV: result = single ? (float)a / (float)b : a / b; break;
    case OP_SQRT: result = single ? sqrtf((float)a) : sqrt(a); break;
    default: result = single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    }
    fesetround(FE_TONEAREST);
    return result;
}

/* Threads past the sweep's own have more random values. */
static void random_sources(const struct form *form, unsigned thread, uint64_t sources[4])
{
    for (unsigned i = 0; i < form->sources; i++)
        sources[i] = column_value(form_column(form, i), thread) & all_bits(form->operation.type);
}

START_TEST(every_mode_matches_the_host)
{
    static const char *const ops[] = {"add", "mul", "fma", "div", "sqrt"};
    for (size_t i = 0; i < 2 * COUNT_OF(ops); i++) {
        char *text = text_format("%s.%s.f%d", ops[i / 2], modes[_i].name, i % 2 ? 64 : 32);
        struct form form = form_of(text);
        free(text);
        for (unsigned thread = 0; thread < 2 * SWEEP_THREADS; thread++) {
            uint64_t sources[4] = {0};
            random_sources(&form, thread, sources);
            double got = to_double(form.operation.type, computed(&form, sources));
            double wanted = on_host(form.operation, modes[_i].host, sources);
            if (isnan(wanted) ? !isnan(got) : f64_bits(got) != f64_bits(wanted))
                ck_abort_msg("%s in thread %u: %a, not %a", form.text, thread, got, wanted);
        }
    }
}
END_TEST

START_TEST(half_precision_matches_software)
{
    struct form form = form_of(_i ? "fma.rn.bf16" : "fma.rn.f16");
    enum type type = form.operation.type;
    for (unsigned thread = 0; thread < 20 * SWEEP_THREADS; thread++) {
        uint64_t s[4] = {0};
        random_sources(&form, thread, s);
        struct real product = real_multiply(real_unpack(type, s[0]), real_unpack(type, s[1]));
        struct real sum = real_add(product, real_unpack(type, s[2]), ROUND_RN);
        if (computed(&form, s) != real_round(type, sum, ROUND_RN, 0))
            ck_abort_msg("%s differs in thread %u", form.text, thread);
    }
}
END_TEST

START_TEST(every_f16_survives_a_trip_through_f32)
{
    for (uint32_t bits = 0; bits <= 0xffff; bits++) {
        uint64_t widened = real_round(TYPE_F32, real_unpack(TYPE_F16, bits), ROUND_RN, 0);
        if (from_float(TYPE_F32, f16_value(bits)) != widened ||
            f16_bits(f16_value(bits)) != (float_is_nan(TYPE_F16, bits) ? 0x7fff : bits))
            ck_abort_msg("%04x", bits);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_mode_matches_the_host, 0, COUNT_OF(modes));
    tcase_add_loop_test(tests, half_precision_matches_software, 0, 2);
    tcase_add_test(tests, every_f16_survives_a_trip_through_f32);
}
