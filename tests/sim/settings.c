#include "sim/settings.h"
#include "tests/support.h"

#include "util/alloc.h"

static enum origin origin_of(const struct settings *settings, const char *key)
{
    size_t index;
    struct error error;
    assert_ok(setting_find(key, &index, &error), error);
    return settings->origin[index];
}

START_TEST(every_preset_is_consistent_and_loads_again_as_shown)
{
    for (const struct preset *preset = presets; preset->name; preset++) {
        struct settings first, again;
        struct error error;
        assert_ok(settings_load(&first, preset->name, &error), error);
        assert_ok(settings_check(&first, &error), error);
        ck_assert_str_eq(first.name, preset->name);
        for (size_t i = 0; i < SETTING_COUNT; i++)
            ck_assert_msg(first.origin[i] != ORIGIN_USER, "%s has no origin", setting_at(i).key);
        assert_ok(settings_put(&first, "gpu.clock_mhz", 1000.0 / 3, ORIGIN_USER, &error), error);
        char *text = settings_describe(&first);
        assert_ok(settings_parse(&again, "shown", text, &error), error);
        ck_assert_mem_eq(&first, &again, sizeof first);
        free(text);
    }
}
END_TEST

START_TEST(a_description_builds_on_its_base)
{
    scratch_file("base.yaml", "base: V100\nmeasured: {sm: {count: 3}}\n");
    const char *path = scratch_file("my gpu.yaml", "base: base.yaml\nfp32: {latency: 0x10}\n");
    struct settings settings;
    struct error error;
    assert_ok(settings_load(&settings, path, &error), error);
    ck_assert_str_eq(settings.name, "my gpu");
    ck_assert_uint_eq(settings.sm_count, 3);
    ck_assert_uint_eq(settings.timing[TIMING_FP32].latency, 16);
    ck_assert_uint_eq(settings.shared_bytes, 98304);
    ck_assert_int_eq(origin_of(&settings, "sm.count"), ORIGIN_MEASURED);
    ck_assert_int_eq(origin_of(&settings, "fp32.latency"), ORIGIN_USER);
}
END_TEST

START_TEST(without_a_base_the_rest_is_assumed)
{
    struct settings settings;
    struct error error;
    assert_ok(settings_parse(&settings, "mine", "sm.warps: 32", &error), error);
    ck_assert_uint_eq(settings.sm_count, 132);
    ck_assert_int_eq(origin_of(&settings, "sm.count"), ORIGIN_ASSUMED);
}
END_TEST

static const char *const refusals[][2] = {
    {"sm.cuont: 1", "gpu.yaml:1: there is no setting 'sm.cuont'; did you mean 'sm.count'?"},
    {"sm:\n  count: 0", "gpu.yaml:2: sm.count: 0 is not a whole number from 1 to"},
    {"sm.count: 1\nfitted: {sm: {count: 2}}", "'sm.count' is given twice"},
    {"bsae: h100", "did you mean 'base'?"},
    {"base: h10", "did you mean 'h100'?"},
    {"base: gpu.yaml", "form a loop"},
    {"format: 2", "only 'format: 1'"},
    {"l1.bytes: 1KiB", "shared.bytes is more than l1.bytes"},
    {"shared.carveouts_kib: 8, 16", "shared.carveouts_kib must be"},
    {"[1]", "must be a map"},
};

START_TEST(a_bad_description_is_refused_by_name)
{
    struct settings settings;
    struct error error;
    ck_assert(!settings_load(&settings, scratch_file("gpu.yaml", refusals[_i][0]), &error) ||
              !settings_check(&settings, &error));
    assert_contains(error.message, refusals[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_preset_is_consistent_and_loads_again_as_shown);
    tcase_add_test(tests, a_description_builds_on_its_base);
    tcase_add_test(tests, without_a_base_the_rest_is_assumed);
    tcase_add_loop_test(tests, a_bad_description_is_refused_by_name, 0, COUNT_OF(refusals));
}
