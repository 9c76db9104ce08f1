/* Results that the PTX ISA leaves open or words loosely, as an H100 gave them. */
#include <inttypes.h>

#include "tests/isa/lanes/rig.h"
#include "tests/support.h"

// clang-format off
static const struct {
    const char *text;
    uint64_t sources[4], wanted;
} corners[] = {
    {"mul.rn.ftz.f32", {0x00800000, 0x3f7fffff}, 0},
    {"mul.rp.ftz.f32", {0x80800000, 0xbf7fffff}, 0},
    {"mul.rn.ftz.f16", {0x8400, 0x3bff}, 0x8000},
    {"fma.rn.ftz.f32", {0x00800000, 0x3f7fffff, 1}, 0},
    {"div.full.ftz.f32", {0x00ffffff, 0x40000000}, 0},
    {"rcp.rn.ftz.f64", {0x000fffffffffffff}, 0x7fd0000000000001},
    {"cvt.f32.f32", {0xff880001}, 0xff880001},
    {"cvt.f32.bf16", {0x7f89}, 0x7f890000},
    {"cvt.ftz.f64.f32", {0xffc80001}, 0x7fffffffe0000000},
    {"cvt.rm.ftz.f16.f32", {0x80000001}, 0x8001},
    {"cvt.rna.tf32.f32", {0x7f880001}, 0x7f880000},
    {"cvt.rna.satfinite.tf32.f32", {0xff880001}, 0xff87e000},
    {"bfe.u64", {0xffffffffffffff7f, 0x30, 0x101}, 0xffff},
    {"bfi.b64", {0, 0x7f, 0x101, 4}, 0x7f},
    {"fns.b32", {0xffff, 8, 0x80000000}, 0},
};
// clang-format on

START_TEST(lanes_give_the_cards_values)
{
    struct form form = form_of(corners[_i].text);
    uint64_t got = computed(&form, corners[_i].sources);
    ck_assert_msg(got == corners[_i].wanted, "%s gave %" PRIx64, form.text, got);
}
END_TEST

START_TEST(an_absent_lane_shuffles_in_zero)
{
    struct form form = form_of("shfl.down.b32");
    struct rig rig;
    rig_prepare(&rig, &form);
    EACH_LANE (lane) {
        rig.sources[0][0].lane[lane] = 100 + lane;
        rig.sources[1][0].lane[lane] = 16;
        rig.sources[2][0].lane[lane] = 31;
    }
    rig_run(&rig, row_handler_for(&rig.op, vector_width_best()), 0xfffff);
    static const uint32_t wanted[20] = {116, 117, 118, 119, [16] = 116, 117, 118, 119};
    ck_assert_mem_eq(rig.destinations[0][0].lane, wanted, sizeof wanted);
}
END_TEST

START_TEST(atomics_treat_nans_by_their_space)
{
    const uint64_t old = 0x7ff1000000000001, value = 0x7ff2000000000002;
    ck_assert_uint_eq(atomic_result(form_of("atom.global.add.f64").operation, 0, value, 0), value);
    ck_assert_uint_eq(atomic_result(form_of("atom.shared.add.f64").operation, old, value, 0),
                      0x7ff9000000000001);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lanes_give_the_cards_values, 0, COUNT_OF(corners));
    tcase_add_test(tests, an_absent_lane_shuffles_in_zero);
    tcase_add_test(tests, atomics_treat_nans_by_their_space);
}
