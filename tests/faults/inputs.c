/* Kernels that never end, and input past the limits. */
#include <sys/resource.h>
#include <unistd.h>

#include "tests/command.h"
#include "util/file.h"
#include "util/text.h"

#define LAUNCH(kernel, rest) "{kernel: " kernel ", block: 64, " rest "}"
#define ONE_LAUNCH(kernel, rest) "launches: [" LAUNCH(kernel, rest) "]\n"
#define NOTHING_TO_DO ONE_LAUNCH("k.kir", "grid: 1")
#define TEN(x) "[" x "," x "," x "," x "," x "," x "," x "," x "," x "," x "]\n"

static const char *const forms[] = {NULL, "ptx", "sass"};
static const char *const endless[][2] = {
    {"again: red.global.add.u32 [out], 1\n bra again", "stopped at the limit"},
    {"again: ld.volatile.global.u32 x, [out]\n setp.eq.u32 p, x, 0\n @p bra again", "deadlock"},
    {"shr.u32 warp, %tid.x, 5\n bar.sync warp", "waiting at barrier 0 for warps 1"},
};

START_TEST(a_kernel_that_cannot_end_is_stopped_in_every_form)
{
    const char *form = forms[_i % COUNT_OF(forms)], *const *kernel = endless[_i / COUNT_OF(forms)];
    if (_i % COUNT_OF(forms) == 2 && !HAVE_NVDISASM)
        skip_test("no CUDA Toolkit");
    char *text = text_format("kernel stuck(out: ptr)\n%s\n", kernel[0]);
    scratch_file("k.kir", text);
    const char *config = scratch_file("c.yaml", "buffers: {a: {type: u32, count: 1}}\n" ONE_LAUNCH(
                                                    "k.kir", "grid: 1, args: [a]"));
    setenv("XDG_CACHE_HOME", scratch_path("cache"), true);
    struct outcome outcome = WARPSIM("run", config, "--functional", "--max-instructions", "500000",
                                     form ? "--isa" : NULL, form);
    assert_status(outcome, 1);
    assert_contains(outcome.err, kernel[1]);
    assert_contains(outcome.err, "kernel stuck");
    assert_contains(outcome.err, "block (0,0,0), warp 1, lanes ffffffff: at ");
    outcome_free(&outcome);
    free(text);
}
END_TEST

/* A file is its head, then `repeats` times its body, and then zeros up to `size`. */
static const struct {
    const char *config, *message, *file, *head, *body;
    unsigned repeats;
    off_t size;
} limits[] = {
    {"", "limit of 16777216 bytes", "c.yaml", .size = (16 << 20) + 1},
    {"", "limit of 32 levels", "c.yaml", "", "[", 100000},
    {"a: &a " TEN("1") "b: &b " TEN("*a") "c: &c " TEN("*b") "d: &d " TEN("*c") "e: &e " TEN(
         "*d") "f: &f " TEN("*e") "g: " TEN("*f"),
     "aliases"},
    {"", "4096", "c.yaml", "a: &a 1\nb:\n", "- *a\n", 4097},
    {NOTHING_TO_DO, "limit of 16777216 bytes", "k.kir", .size = (16 << 20) + 1},
    {NOTHING_TO_DO, "262144", "k.kir", "kernel k()\n", "nop\n", 262145},
    {ONE_LAUNCH("k.ptx", "grid: 1"), "limit of 268435456 bytes", "k.ptx", .size = (256 << 20) + 1},
    {ONE_LAUNCH("k.ptx", "grid: 1"), "nest", "k.ptx",
     ".version 8.0\n.target sm_90\n.address_size 64\n.global .u32 x = ", "(", 100000},
    {"gpu: g.yaml\n" NOTHING_TO_DO, "base", "g.yaml", "base: g.yaml\n"},
    {"buffers: {a: {type: u8, count: 1e11}}\n" NOTHING_TO_DO, "gpu.memory_bytes"},
    {"launches: [{repeat: 1000001, launches: [" LAUNCH("k.kir", "grid: 1") "]}]", "1000000"},
    {ONE_LAUNCH("k.kir", "grid: [1, 65536]"), "limit.grid_yz"},
    {ONE_LAUNCH("k.kir", "grid: 2147483648"), "limit.grid_x"},
    {NOTHING_TO_DO, "524288", "k.kir", "kernel k()\n local l: u8[524289]\n st.local.u8 [l], 0"},
};

START_TEST(input_past_a_limit_is_refused)
{
    scratch_file("k.kir", "kernel k()\n exit\n");
    const char *config = scratch_file("c.yaml", limits[_i].config);
    if (limits[_i].file) {
        struct text text = {0};
        text_add(&text, "%s", limits[_i].head ? limits[_i].head : "#");
        for (unsigned i = 0; i < limits[_i].repeats; i++)
            text_add(&text, "%s", limits[_i].body);
        const char *path = scratch_file(limits[_i].file, text.bytes);
        ck_assert(!limits[_i].size || truncate(path, limits[_i].size) == 0);
        free(text.bytes);
    }
    /* A refusal that first did the work would be killed. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){20, 20});
    struct outcome outcome = WARPSIM("run", config);
    assert_status(outcome, 2);
    assert_contains(outcome.err, limits[_i].message);
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_kernel_that_cannot_end_is_stopped_in_every_form, 0,
                        COUNT_OF(endless) * COUNT_OF(forms));
    tcase_add_loop_test(tests, input_past_a_limit_is_refused, 0, COUNT_OF(limits));
}
