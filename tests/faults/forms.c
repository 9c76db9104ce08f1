/* A kernel is faulted, or is not, whether it runs as it was written or compiled further. */
#include "tests/command.h"

static const char *const forms[] = {NULL, "ptx", "sass"};

/* Runs 64 threads, with a buffer `out` and dynamic shared memory of `bytes` each. */
static struct outcome run_as(const char *form, const char *file, const char *kernel, unsigned bytes)
{
    if (form && strcmp(form, "sass") == 0)
        need_machine_code();
    scratch_file(file, kernel);
    char *text =
        text_format("buffers: {out: {type: u8, count: %u}}\n"
                    "launches: [{kernel: %s, grid: 1, block: 64, shared: %u, args: [out]}]\n",
                    bytes, file, bytes);
    const char *config = scratch_file("c.yaml", text);
    free(text);
    setenv("XDG_CACHE_HOME", scratch_path("cache"), true);
    return WARPSIM("run", config, "--functional", "--max-instructions", "500000",
                   form ? "--isa" : NULL, form);
}

static const char *const endless[][2] = {
    {"again: red.global.add.u32 [out], 1\n bra again", "stopped at the limit"},
    {"again: ld.volatile.global.u32 x, [out]\n setp.eq.u32 p, x, 0\n @p bra again", "deadlock"},
    {"shr.u32 warp, %tid.x, 5\n bar.sync warp", "waiting at barrier 0 for warps 1"},
};

START_TEST(a_kernel_that_cannot_end_is_stopped)
{
    const char *const *kernel = endless[_i / COUNT_OF(forms)];
    char *text = text_format("kernel stuck(out: ptr)\n%s\n", kernel[0]);
    struct outcome outcome = run_as(forms[_i % COUNT_OF(forms)], "k.kir", text, 4);
    assert_status(outcome, 1);
    assert_contains(outcome.err, kernel[1]);
    assert_contains(outcome.err, "kernel stuck");
    assert_contains(outcome.err, "block (0,0,0), warp 1, lanes ffffffff: at ");
    outcome_free(&outcome);
    free(text);
}
END_TEST

#define KEEP "\n st.global.b32 [%rd], %r0;"

/* Each needs exactly so many bytes. The widened loads are as nvcc 13 writes them. */
static const struct {
    unsigned needs, needs_as_machine_code;
    const char *body;
} accesses[] = {
    {16, 16, "ld.global.u32 %r0, [%rd + 12];" KEEP},
    {16, 16, "ld.global.u32 %r0, [%rd + 12];\n prmt.b32 %r0, %r0, 0, 0x123;" KEEP},
    {16, 16, "atom.global.cas.b32 %r0, [%rd + 12], 1, 2;" KEEP},
    {16, 16, "ld.shared.u32 %r0, [s + 12];" KEEP},
    {16, 16, "atom.shared.exch.b32 %r0, [s + 12], 1;" KEEP},
    {14, 14, "atom.global.cas.b16 %h0, [%rd + 12], 1, 2;\n st.global.b16 [%rd], %h0;"},
    {15, 14,
     "ld.shared.v4.u8 {%h0, %h1, %h2, %h3}, [s + 12];\n mad.lo.u16 %h0, %h0, %h1, %h2;\n"
     "st.global.u8 [%rd], %h0;"},
    {25, 20,
     "ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [s + 16];\n mad.lo.u32 %r0, %r0, %r1, %r2;" KEEP},
};

START_TEST(one_byte_too_few_is_a_fault)
{
    bool compiled = _i % 2;
    unsigned needs = compiled ? accesses[_i / 2].needs_as_machine_code : accesses[_i / 2].needs;
    char *text = text_format(".version 8.0\n.target sm_90\n.address_size 64\n"
                             ".extern .shared .align 16 .b8 s[];\n"
                             ".visible .entry k(.param .u64 out) {\n"
                             ".reg .b16 %%h<4>;\n.reg .b32 %%r<4>;\n.reg .b64 %%rd;\n"
                             "ld.param.u64 %%rd, [out];\n%s\n}\n",
                             accesses[_i / 2].body);
    for (unsigned lacking = 0; lacking <= 1; lacking++) {
        struct outcome outcome = run_as(compiled ? "sass" : "ptx", "k.ptx", text, needs - lacking);
        assert_status(outcome, (int)lacking);
        if (lacking)
            assert_contains(outcome.err, "out-of-bounds");
        outcome_free(&outcome);
    }
    free(text);
}
END_TEST

static const char *const bad_calls[][2] = {
    {"call (%rd1), malloc, (4);\n call free, (%rd1);\n st.volatile.u32 [%rd1], 1;",
     "has been freed"},
    {"call (%rd1), malloc, (4);\n call free, (%rd1);\n call free, (%rd1);", "already free"},
    {"st.u64 [%rd0 + 8], %rd1;\n ld.volatile.u64 %rd1, [%rd0];\n"
     "shape: .callprototype _ ();\n call %rd1, shape;",
     "a call through a null pointer"},
};

START_TEST(a_misuse_of_the_heap_or_of_a_function_pointer_is_a_fault)
{
    char *text = text_format(".version 8.0\n.target sm_90\n.address_size 64\n"
                             ".extern .func (.param .b64 p) malloc(.param .b64 size);\n"
                             ".extern .func free(.param .b64 p);\n.func idle() { ret; }\n"
                             ".visible .entry k(.param .u64 out) {\n.reg .b64 %%rd<2>;\n"
                             "ld.param.u64 %%rd0, [out];\n mov.u64 %%rd1, idle;\n%s\n}\n",
                             bad_calls[_i / 2][0]);
    struct outcome outcome = run_as(_i % 2 ? "sass" : "ptx", "k.ptx", text, 16);
    assert_status(outcome, 1);
    assert_contains(outcome.err, bad_calls[_i / 2][1]);
    outcome_free(&outcome);
    free(text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_misuse_of_the_heap_or_of_a_function_pointer_is_a_fault, 0,
                        2 * COUNT_OF(bad_calls));
    tcase_add_loop_test(tests, a_kernel_that_cannot_end_is_stopped, 0,
                        COUNT_OF(endless) * COUNT_OF(forms));
    tcase_add_loop_test(tests, one_byte_too_few_is_a_fault, 0, 2 * COUNT_OF(accesses));
}
