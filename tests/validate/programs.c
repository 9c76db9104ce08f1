/* `validate -- PROGRAM` against records of tests/programs/ on a real H100. */
#include <inttypes.h>
#include <limits.h>

#include "tests/validate/harness.h"
#include "validate/fingerprint.h"

static const char *program;

/* Each nvcc makes other bytes of the same source, so the record is told of this build's. */
static const char *record_of(const char *name)
{
    char relative[PATH_MAX], hash[64];
    snprintf(relative, sizeof relative, "programs/%s", name);
    program = cuda_program(relative);
    struct error error;
    struct fingerprint built;
    assert_ok(fingerprint_program(program, (char *[]){NULL}, &built, &error), error);
    snprintf(relative, sizeof relative, "tests/validate/%s.json", name);
    snprintf(hash, sizeof hash, "\"kernel_hash\":\"%016" PRIx64 "\",\"was\"", built.kernels);
    return edited(source_path(relative), "\"kernel_hash\"", hash, scratch_path("record.json"));
}

#define REPLAY(record, ...) VALIDATE("--replay", record, "--isa", "ptx", __VA_ARGS__)

static const char *const recorded[] = {"pitched_memory", "streams_threads"};

START_TEST(programs_agree)
{
    const char *record = record_of(recorded[_i]);
    assert_run(REPLAY(record, "--", program), 0, "1 passed");
}
END_TEST

static const char *const differences[][3] = {
    {"\"exit_status\":0", "\"exit_status\":3", "exit_status: 0 in the simulator, 3 on the GPU"},
    {"16ff58ae", "16ff58af", "copy 0: 1 of 16 sampled values differ"},
    {"\"api_blocks\":16", "\"api_blocks\":15", "occupancy: shade: 16 blocks per SM"},
    {"\"kernel\":\"shade\"", "\"kernel\":\"other\"", "other: only the GPU launched it"},
};

START_TEST(each_kind_of_difference_fails)
{
    const char *record = record_of("pitched_memory");
    edited(record, differences[_i][0], differences[_i][1], record);
    assert_run(REPLAY(record, "--", program), 1, differences[_i][2]);
}
END_TEST

START_TEST(a_tolerance_covers_the_last_bit_of_a_float)
{
    const char *record = record_of("pitched_memory");
    edited(record, "16ff58ae", "16ff58af", record);
    assert_run(REPLAY(record, "--tolerance", "1e-6", "--", program), 0, "1 passed");
}
END_TEST

START_TEST(other_arguments_make_a_record_stale)
{
    const char *record = record_of("pitched_memory");
    assert_run(REPLAY(record, "--", program, "7"), 1, "stale: the inputs");
}
END_TEST

START_TEST(a_native_run_that_hangs_or_launches_nothing_fails)
{
    attach_mock_card();
    assert_run(VALIDATE("--timeout", "1", "--", "sleep", "100"), 1, "after the timeout of 1 s");
    assert_run(VALIDATE("--no-profile", "--", "true"), 1, "no kernel ran on the GPU");
    assert_run(VALIDATE("--", scratch_path("absent")), 2, "cannot run");
    setenv("MOCK_DEVICES", "0", true);
    assert_run(VALIDATE("--", "true"), 77, "no GPU");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, programs_agree, 0, COUNT_OF(recorded));
    tcase_add_loop_test(tests, each_kind_of_difference_fails, 0, COUNT_OF(differences));
    tcase_add_test(tests, a_tolerance_covers_the_last_bit_of_a_float);
    tcase_add_test(tests, other_arguments_make_a_record_stale);
    tcase_add_test(tests, a_native_run_that_hangs_or_launches_nothing_fails);
}
