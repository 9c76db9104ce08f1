/* The simulator against what a real H100 did, and the ways in which that can fail. */
#include "isa/image.h"
#include "tests/validate/harness.h"
#include "util/bits.h"
#include "util/file.h"
#include "validate/fingerprint.h"
#include "validate/generate/random.h"
#include "validate/record.h"

enum { REPLAYED_RANDOM_KERNELS = 200, ONE_FILE_OF_KERNELS = 20 };

#define EXAMPLES source_path("configs/examples/*.yaml")
#define H100 source_path("validate/records/h100.json")
#define H100_RANDOM source_path("validate/records/h100-random.json")

/* vector_add, in a folder of its own. */
static const char *copied_example(void)
{
    edited(source_path("kernels/vector_add.kir"), "", "", scratch_path("vector_add.kir"));
    return edited(source_path("configs/examples/vector_add.yaml"), "../../kernels/", "",
                  scratch_path("vector_add.yaml"));
}

START_TEST(the_examples_agree)
{
    skip_when_sanitized();
    assert_run(VALIDATE_ALL(EXAMPLES, "--replay", H100), 0, "against NVIDIA H100");
}
END_TEST

START_TEST(random_kernels_agree)
{
    struct error error;
    assert_ok(
        generate_random(scratch_path(""), REPLAYED_RANDOM_KERNELS, 1, SIMULATED_CAPABILITY, &error),
        error);
    assert_run(VALIDATE_ALL(scratch_path("*.yaml"), "--replay", H100_RANDOM), 0, "kernels: 200,");
}
END_TEST

START_TEST(random_kernels_agree_from_machine_code)
{
    need_machine_code();
    struct error error;
    assert_ok(
        generate_random(scratch_path(""), ONE_FILE_OF_KERNELS, 1, SIMULATED_CAPABILITY, &error),
        error);
    assert_run(VALIDATE_ALL(scratch_path("*.yaml"), "--replay", H100_RANDOM, "--isa", "sass"), 0,
               "kernels: 20,");
}
END_TEST

START_TEST(one_flipped_result_bit_fails)
{
    const char *config = copied_example(), *record = scratch_path("flipped.json");
    edited(H100, "3f3fef80 4799e2b3", "3f3fef80 4799e2b2", record);
    struct run run = VALIDATE(config, "--replay", record, "--functional");
    assert_run(run, 1, "results: c: 1 of 16 sampled values differ");
    assert_contains(run.text, "(0x4799e2b3), GPU 78789.39 (0x4799e2b2)");
    edited(H100, "d9916d7b6330f82f", "d9916d7b6330f82e", record);
    assert_run(VALIDATE(config, "--replay", record, "--functional"), 1, "c: the values differ");
}
END_TEST

START_TEST(half_the_registers_fail)
{
    assert_run(
        VALIDATE_ALL(EXAMPLES, "--replay", H100, "--functional", "--set", "sm.registers=32768"), 1,
        "expand: 5 blocks per SM in the simulator, limited by registers");
}
END_TEST

START_TEST(a_stale_record_fails_and_says_what_changed)
{
    const char *config = copied_example(), *kernel = scratch_path("vector_add.kir");
    assert_run(VALIDATE(config, "--replay", H100, "--set", "block=128"), 1, "stale: the inputs");
    edited(config, "seed: 1", "seed: 2", config);
    assert_run(VALIDATE(config, "--replay", H100), 1, "stale: the inputs have changed");
    copied_example();
    edited(kernel, "add.f32", "sub.f32", kernel);
    assert_run(VALIDATE(config, "--replay", H100), 1, "stale: the kernels have changed");
    assert_run(VALIDATE(triple_config(""), "--replay", H100), 1, "the record has no triple.yaml");
}
END_TEST

/* Two headers include each other, as those with guards may, and a third comes after them. */
START_TEST(a_change_in_any_header_makes_a_record_stale)
{
    const char *kernel = scratch_file("k.cu", "#include \"a.h\"\n#include \"last.h\"\n");
    scratch_file("a.h", "#include \"b.h\"\n");
    scratch_file("b.h", "#include \"a.h\"\n#include \"absent.h\"\n");
    struct config config = {.sources = {&(struct config_source){.path = (char *)kernel}, 1}};
    struct fingerprint before, after;
    struct error error;
    scratch_file("last.h", "#define N 1\n");
    assert_ok(fingerprint_config(&config, &before, &error), error);
    scratch_file("last.h", "#define N 2\n");
    assert_ok(fingerprint_config(&config, &after, &error), error);
    ck_assert_uint_ne(before.kernels, after.kernels);
}
END_TEST

static void save_as_on_windows(const char *path)
{
    struct error error;
    struct output output;
    const char *text = text_of(path);
    assert_ok(output_open(&output, path, &error), error);
    fputs("\xef\xbb\xbf", output.stream);
    for (; *text; text++)
        fprintf(output.stream, "%s%c", *text == '\n' ? "\r" : "", *text);
    assert_ok(output_commit(&output, &error), error);
}

START_TEST(a_checkout_with_other_line_endings_and_no_toolkit_replays)
{
    const char *config = copied_example();
    const char *record = edited(H100, "", "", scratch_path("h100.json"));
    save_as_on_windows(config);
    save_as_on_windows(scratch_path("vector_add.kir"));
    save_as_on_windows(record);
    setenv("PATH", "", true);
    assert_run(VALIDATE(config, "--replay", record, "--functional"), 0, "1 passed");
}
END_TEST

static const char *const damage[][3] = {
    {"\"format\":1", "\"format\":2", "format 2"},
    {"\"runs\"", "\"launches\"", "not a record"},
    {"\"threads\":256", "\"threads\":-1", "'threads'"},
    {"\"samples\":\"", "\"samples\":\"x", "hexadecimal"},
    {"\"input_hash\"", "\"other\"", "input_hash"},
    {"]}\n]}", "", "damaged.json"},
};

START_TEST(a_damaged_record_is_bad_input)
{
    const char *record = edited(H100, damage[_i][0], damage[_i][1], scratch_path("damaged.json"));
    assert_run(VALIDATE(copied_example(), "--replay", record), 2, damage[_i][2]);
}
END_TEST

START_TEST(the_reader_survives_changed_bytes)
{
    static const char bytes[] = "09af-\"{}[], :e";
    const char *path = scratch_path("changed.json");
    uint64_t seed = 1, refused = 0;
    for (int round = 0; round < 300; round++) {
        char *text = text_copy(text_of(H100));
        size_t size = strlen(text);
        text[random_next(&seed) % size] = bytes[random_next(&seed) % strlen(bytes)];
        FILE *file = fopen(path, "w");
        fputs(text, file);
        fclose(file);
        free(text);
        struct record record;
        struct error error;
        if (!record_read(path, &record, &error)) {
            refused++;
            assert_contains(error.message, "changed.json");
        }
        record_free(&record);
    }
    ck_assert_uint_gt(refused, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_examples_agree);
    tcase_add_test(tests, random_kernels_agree);
    tcase_add_test(tests, random_kernels_agree_from_machine_code);
    tcase_add_test(tests, one_flipped_result_bit_fails);
    tcase_add_test(tests, half_the_registers_fail);
    tcase_add_test(tests, a_stale_record_fails_and_says_what_changed);
    tcase_add_test(tests, a_change_in_any_header_makes_a_record_stale);
    tcase_add_test(tests, a_checkout_with_other_line_endings_and_no_toolkit_replays);
    tcase_add_loop_test(tests, a_damaged_record_is_bad_input, 0, COUNT_OF(damage));
    tcase_add_test(tests, the_reader_survives_changed_bytes);
}
