/* Every vector handler, at every width that this host runs, against the generic one. */
#include "isa/lanes/handlers.h"
#include "isa/lanes/formats.h"
#include "tests/isa/lanes/rig.h"
#include "tests/support.h"
#include "util/bits.h"

enum { WARPS = SWEEP_THREADS / WARP_LANES };

static row_handler *chosen(const struct form *form, enum vector_width width)
{
    struct row_op op = {.operation = form->operation};
    return row_handler_for(&op, width);
}

static void compare_widths(const struct form *form, const struct rig *start, uint32_t active)
{
    struct rig wanted = *start;
    rig_run(&wanted, generic_handler(form->operation), active);
    for (enum vector_width width = 0; width <= vector_width_best(); width++) {
        struct rig got = *start;
        rig_run(&got, chosen(form, width), active);
        if (memcmp(got.destinations, wanted.destinations, sizeof got.destinations) != 0 ||
            memcmp(got.sources, wanted.sources, sizeof got.sources) != 0)
            ck_abort_msg("%s differs on %s, mask %08x", form->text, vector_width_names[width],
                         active);
    }
}

START_TEST(agree_with_the_generic_handler)
{
    form_list forms = all_forms();
    uint64_t seed = 1;
    EACH_ITEM (form, forms) {
        row_handler *generic =
            op_has(form->operation.op, PURE) ? generic_handler(form->operation) : NULL;
        if (!generic || chosen(form, VECTOR_PORTABLE) == generic)
            continue;
        for (unsigned warp = 0; warp < WARPS; warp++) {
            struct rig rig;
            rig_prepare(&rig, form);
            rig_load(&rig, form, warp);
            compare_widths(form, &rig, UINT32_MAX);
            /* Again under a mask, with the result on top of a source or of half of one. */
            rig.op.dst[0] = rig.op.src[random_next(&seed) % form->sources] + warp % 2 * sizeof(row);
            rig.op.inverted = warp;
            compare_widths(form, &rig, (uint32_t)random_next(&seed));
        }
    }
    free(forms.items);
}
END_TEST

/* Two elements of `type`, or one of 32 bits: integers of up to `bits` bits, times 2^exponent. */
static uint32_t short_values(uint64_t *seed, enum type type, unsigned bits, int exponent)
{
    uint32_t packed = 0;
    for (unsigned at = 0; at < 32; at += bits_of(type)) {
        int whole = (int)(random_next(seed) & low_bits(bits + 1)) - (1 << bits);
        packed |= (uint32_t)from_float(type, ldexpf((float)whole, exponent)) << at;
    }
    return packed;
}

START_TEST(mma_agrees_on_both_sides_of_where_sums_become_exact)
{
    static const char *const texts[] = {"mma.m16n8k16.f32.f16", "mma.m16n8k16.f16.f16",
                                        "mma.m16n8k8.f32.bf16", "mma.m16n8k8.f32.tf32"};
    uint64_t seed = 1;
    for (unsigned round = 0; round < 2000; round++) {
        struct form form = form_of(texts[round % COUNT_OF(texts)]);
        struct rig rig;
        rig_prepare(&rig, &form);
        unsigned bits = random_next(&seed) % 11, c_bits = random_next(&seed) % 24;
        int exponent = (int)(random_next(&seed) % 30) - 22;
        int c_exponent = 2 * exponent + (int)(random_next(&seed) % 12) - 4;
        for (unsigned i = 0; i < form.sources; i++)
            EACH_LANE (lane)
                rig.sources[i][0].lane[lane] =
                    i < form.sources - form.destinations
                        ? short_values(&seed, form.operation.second_type, bits, exponent)
                        : short_values(&seed, form.operation.type, c_bits, c_exponent);
        compare_widths(&form, &rig, UINT32_MAX);
    }
}
END_TEST

/* From sums that vanish to those that overflow, with terms of very different sizes. */
START_TEST(mma_agrees_at_every_size)
{
    static const char *const texts[] = {"mma.m16n8k8.f32.bf16", "mma.m16n8k8.f32.tf32"};
    uint64_t seed = 1;
    for (unsigned round = 0; round < 2000; round++) {
        struct form form = form_of(texts[round % COUNT_OF(texts)]);
        struct rig rig;
        rig_prepare(&rig, &form);
        int a = (int)(random_next(&seed) % 250) - 135, sum = (int)(random_next(&seed) % 280) - 160;
        uint64_t spread = 1 + random_next(&seed) % 40, c_bits = random_next(&seed) % 2 * 23;
        unsigned factors = form.sources - form.destinations;
        for (unsigned i = 0; i < form.sources; i++) {
            int exponent = i + 1 < factors ? a : i < factors ? sum - a : sum;
            EACH_LANE (lane)
                rig.sources[i][0].lane[lane] = short_values(
                    &seed, i < factors ? form.operation.second_type : TYPE_F32,
                    i < factors ? 7 : c_bits, exponent - (int)(random_next(&seed) % spread));
        }
        compare_widths(&form, &rig, UINT32_MAX);
    }
}
END_TEST

START_TEST(leave_inactive_lanes_alone)
{
    const uint32_t active = 0x7e5a0ff1;
    form_list forms = all_forms();
    EACH_ITEM (form, forms) {
        if (!op_has(form->operation.op, PURE))
            continue;
        struct rig before;
        rig_prepare(&before, form);
        rig_load(&before, form, WARPS - 1);
        struct rig after = before;
        rig_run(&after, chosen(form, vector_width_best()), active);
        for (unsigned i = 0; i < form->destinations; i++) {
            enum type type = form_destination_type(form, i);
            EACH_BIT (lane, ~active)
                if (lane_get(after.destinations[i], type, lane) !=
                    lane_get(before.destinations[i], type, lane))
                    ck_abort_msg("%s wrote lane %u", form->text, (unsigned)lane);
        }
    }
    free(forms.items);
}
END_TEST

/* A row that is not in the plainest spelling would never run, and nothing else would show it. */
START_TEST(every_hot_handler_is_chosen_for_its_operation)
{
    const struct hot_handler *lists[] = {hot_narrow_portable, hot_floats_portable,
                                         hot_wide_portable, hot_addressing_portable,
                                         hot_mma_portable};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct hot_handler *hot = lists[i]; hot->run; hot++) {
            char name[MNEMONIC_SIZE];
            ck_assert_msg(chosen(&(struct form){.operation = hot->operation}, VECTOR_PORTABLE) ==
                              hot->run,
                          "%s", mnemonic_format(hot->operation, name));
        }
    }
}
END_TEST

START_TEST(the_spellings_of_compilers_are_hot)
{
    static const char *const texts[] = {
        "add.s32",        "mad.lo.s32",         "mul.wide.s32",        "add.s64",
        "shl.b64",        "setp.ge.or.s32",     "setp.ne.s16",         "selp.f32",
        "fma.rn.f32",     "fma.rm.f32",         "cvt.s64.s32",         "cvt.u32.u64",
        "mov.f64",        "ex2.approx.ftz.f32", "shf.r.clamp.b32",     "cvt.rzi.ftz.u32.f32",
        "cvt.rn.f32.s32", "rcp.approx.ftz.f64", "mma.m16n8k16.f32.f16"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct form form = form_of(texts[i]);
        ck_assert_msg(chosen(&form, VECTOR_PORTABLE) != generic_handler(form.operation), "%s",
                      texts[i]);
    }
}
END_TEST

START_TEST(narrow_results_are_extended_by_their_sign)
{
    static const struct {
        const char *text;
        uint32_t wanted;
    } cases[] = {{"mov.s8", 0xffffff80}, {"mov.u8", 0x80},          {"mov.s16", 0xffff8080},
                 {"mov.f16", 0x8080},    {"add.s16", 0xffff8080},   {"or.u16", 0x8080},
                 {"or.s16", 0xffff8080}, {"cvt.s8.u32", 0xffffff80}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct form form = form_of(cases[i].text);
        struct rig rig;
        rig_prepare(&rig, &form);
        rig.sources[0][0].lane[3] = 0x12348080;
        rig_run(&rig, chosen(&form, vector_width_best()), UINT32_MAX);
        ck_assert_msg(rig.destinations[0][0].lane[3] == cases[i].wanted, "%s", form.text);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agree_with_the_generic_handler);
    tcase_add_test(tests, mma_agrees_on_both_sides_of_where_sums_become_exact);
    tcase_add_test(tests, mma_agrees_at_every_size);
    tcase_add_test(tests, leave_inactive_lanes_alone);
    tcase_add_test(tests, every_hot_handler_is_chosen_for_its_operation);
    tcase_add_test(tests, the_spellings_of_compilers_are_hot);
    tcase_add_test(tests, narrow_results_are_extended_by_their_sign);
}
