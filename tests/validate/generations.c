/* The opcode sweep and random kernels, as each generation's machine code, give what an H100 gave.
 */
#include <glob.h>
#include <stdlib.h>

#include "tests/support.h"
#include "validate/generate/opcodes.h"
#include "validate/generate/random.h"
#include "validate/record.h"
#include "validate/sides.h"

static const char *const gpus[] = {"t4", "a100", "rtx4090", "rtx5090", "a10"};

static struct compiled_for gpu_of(const struct config *config, const void *gpu)
{
    (void)config;
    return (struct compiled_for){((const struct settings *)gpu)->gpu_compute_capability};
}

static struct outcome simulate(const char *path, const struct settings *gpu)
{
    struct error error;
    struct config_options options = {CHOOSE_SASS, .gpu_of = gpu_of, .context = gpu};
    struct config *config = config_read(path, options, &error);
    assert_ok(config, error);
    const char *note = config->sources.items[0].module->note;
    ck_assert_msg(!note, "%s", note);
    struct outcome outcome = {0};
    run_simulated(config, gpu, &(struct run_options){.functional = true, .jobs = 1},
                  &(struct outcome){0}, &outcome);
    ck_assert_msg(!outcome.failure, "%s: %s", gpu->name, outcome.failure);
    config_free(config);
    return outcome;
}

/* `expected` may have more buffers. The inputs are those of the forms that remain, so they differ.
 */
static void compare(const struct outcome *found, const struct outcome *expected,
                    struct error *wrong)
{
    EACH_ITEM (buffer, found->buffers) {
        const struct digest *same = expected->buffers.items, *end = same + expected->buffers.count;
        while (same < end && strcmp(same->name, buffer->name) != 0)
            same++;
        ck_assert_msg(same < end, "nothing is expected of %s", buffer->name);
        uint64_t compared;
        char *difference =
            strcmp(buffer->name, "in") != 0 ? digest_compare(buffer, same, &compared) : NULL;
        if (difference)
            error_append(wrong, "%s: %s\n", buffer->name, difference);
        free(difference);
    }
}

/* Every config in the scratch folder is held against the record. */
static void assert_all_agree(const struct settings *gpu, const char *record_path)
{
    struct error error, wrong = {0};
    struct record record = {0};
    assert_ok(record_read(source_path(record_path), &record, &error), error);
    glob_t configs;
    ck_assert_int_eq(glob(scratch_path("*.yaml"), 0, NULL, &configs), 0);
    for (char **path = configs.gl_pathv; *path; path++) {
        struct outcome found = simulate(*path, gpu);
        const struct outcome *expected = NULL;
        EACH_ITEM (recorded, record.outcomes)
            expected = strcmp(recorded->name, basename(*path)) == 0 ? recorded : expected;
        ck_assert_ptr_nonnull(expected);
        compare(&found, expected, &wrong);
        outcome_free(&found);
    }
    globfree(&configs);
    record_free(&record);
    ck_assert_msg(!*wrong.message, "%s: %s", gpu->name, wrong.message);
}

static struct settings load(const char *name)
{
    need_machine_code();
    skip_when_sanitized();
    struct settings gpu;
    struct error error;
    assert_ok(settings_load(&gpu, name, &error), error);
    return gpu;
}

START_TEST(the_opcode_sweep_agrees_with_the_record)
{
    struct settings gpu = load(gpus[_i]);
    struct error error;
    assert_ok(generate_opcodes(scratch_path("."), gpu.gpu_compute_capability, &error), error);
    assert_all_agree(&gpu, "validate/records/opcodes.json");
}
END_TEST

/* Turing lacks some of their instructions, so it has other kernels, which the H100 has run too. */
START_TEST(random_kernels_agree_with_the_record)
{
    struct settings gpu = load(gpus[_i]);
    struct error error;
    const char *count = getenv("RANDOM_KERNELS") ?: "20";
    unsigned capability = gpu.gpu_compute_capability;
    assert_ok(generate_random(scratch_path("."), strtoul(count, NULL, 10), 1, capability, &error),
              error);
    assert_all_agree(&gpu, capability >= 80 ? "validate/records/h100-random.json"
                                            : "validate/records/h100-random-turing.json");
}
END_TEST

void add_tests(TCase *tests)
{
    /* The sweep is slow, and the A10's code is the RTX 4090's without 8-bit floats. */
    tcase_add_loop_test(tests, the_opcode_sweep_agrees_with_the_record, 0, COUNT_OF(gpus) - 1);
    tcase_add_loop_test(tests, random_kernels_agree_with_the_record, 0, COUNT_OF(gpus));
}
