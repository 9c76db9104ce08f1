/* Input past the limits. */
#include <sys/resource.h>
#include <unistd.h>

#include "tests/command.h"
#include "util/file.h"
#include "util/text.h"

enum { MOST_MEMORY = 1 << 30 };

#define LAUNCH(kernel, rest) "{kernel: " kernel ", block: 64, " rest "}"
#define ONE_LAUNCH(kernel, rest) "launches: [" LAUNCH(kernel, rest) "]\n"
#define NOTHING_TO_DO ONE_LAUNCH("k.kir", "grid: 1")
#define TENFOLD(key, x) \
#key ": &" #key " [" x "," x "," x "," x "," x "," x "," x "," x "," x "," x "]\n"

/* A file is its head, then `repeats` times its body with a number for %u, and then zeros up to
 * `size`. */
static const struct {
    const char *config, *message, *file, *head, *body;
    unsigned repeats;
    off_t size;
} limits[] = {
    {"", "limit of 16777216 bytes", "c.yaml", .size = (16 << 20) + 1},
    {"", "limit of 32 levels", "c.yaml", "", "[", 100000},
    {TENFOLD(a, "1") TENFOLD(b, "*a") TENFOLD(c, "*b") TENFOLD(d, "*c") TENFOLD(e, "*d")
         TENFOLD(f, "*e") TENFOLD(g, "*f"),
     "counting what aliases stand for"},
    {"", "4096 keys", "c.yaml", "", "key%u: 1\n", 4097},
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
            text_add(&text, limits[_i].body, i);
        const char *path = scratch_file(limits[_i].file, text.bytes);
        ck_assert(!limits[_i].size || truncate(path, limits[_i].size) == 0);
        free(text.bytes);
    }
    /* A refusal that first did the work would be killed. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){20, 20});
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY, MOST_MEMORY});
#endif
    struct outcome outcome = WARPSIM("run", config);
    assert_status(outcome, 2);
    assert_contains(outcome.err, limits[_i].message);
    outcome_free(&outcome);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, input_past_a_limit_is_refused, 0, COUNT_OF(limits));
}
