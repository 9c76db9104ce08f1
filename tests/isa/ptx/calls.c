/* Calls: parameters of every kind, recursion, function pointers and the stack. */
#include "tests/isa/ptx/snippet.h"

static uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static uint32_t signed_fibonacci(uint32_t t)
{
    return t % 2 ? fibonacci(t % 12) : -fibonacci(t % 12);
}

/* A register, a predicate and a local variable all have to outlast the inner calls. */
START_TEST(recursion_keeps_each_level_apart)
{
    assert_results(
        ".func (.reg .b32 f) fib(.reg .b32 n) { .reg .b32 x, y; .reg .pred small, odd;"
        "  .local .b32 kept; st.local.u32 [kept], n; and.b32 x, n, 1; setp.ne.u32 odd, x, 0;"
        "  mov.u32 f, n; setp.lt.u32 small, n, 2; @small ret;"
        "  sub.u32 x, n, 1; call (x), fib, (x); ld.local.u32 y, [kept]; sub.u32 y, y, 2;"
        "  call (y), fib, (y); add.u32 f, x, y;"
        "  and.b32 x, n, 1; setp.ne.xor.u32 odd, x, 0, odd; @odd trap; }",
        "rem.u32 a, t, 12; and.b32 b, t, 1; setp.eq.u32 p, b, 0; call (r), fib, (a);"
        "@p neg.s32 r, r;",
        signed_fibonacci);
}
END_TEST

static uint32_t is_even(uint32_t t)
{
    return t % 16 % 2 == 0;
}

START_TEST(functions_call_each_other)
{
    assert_results(
        ".func (.reg .b32 r) odd(.reg .b32 n);"
        ".func (.reg .b32 r) even(.reg .b32 n) { .reg .pred p; .reg .b32 m; mov.u32 r, 1;"
        "  setp.ne.u32 p, n, 0; sub.u32 m, n, 1; @p call (r), odd, (m); }"
        ".func (.reg .b32 r) odd(.reg .b32 n) { .reg .pred p; .reg .b32 m; mov.u32 r, 0;"
        "  setp.ne.u32 p, n, 0; sub.u32 m, n, 1; @p call (r), even, (m); }",
        "and.b32 a, t, 15; call (r), even, (a);", is_even);
}
END_TEST

static uint32_t doubled_or_squared(uint32_t t)
{
    return t % 2 ? t * t : 2 * t;
}

START_TEST(lanes_meet_again_after_an_indirect_call)
{
    assert_results(
        ".func (.param .b32 y) twice(.param .b32 x) { .reg .b32 v; ld.param.b32 v, [x];"
        "  add.u32 v, v, v; st.param.b32 [y], v; ret; }"
        ".func (.param .b32 y) square(.param .b32 x) { .reg .b32 v; ld.param.b32 v, [x];"
        "  mul.lo.u32 v, v, v; st.param.b32 [y], v; ret; }"
        ".global .u64 table[1] = {twice};",
        "ld.global.u64 A, [table]; and.b32 a, t, 1; setp.ne.u32 p, a, 0; @p mov.u64 A, square;"
        "{ .param .b32 x; .param .b32 y; st.param.b32 [x], t;"
        "  P: .callprototype (.param .b32 _) _ (.param .b32 _); call (y), A, (x), P;"
        "  ld.param.b32 r, [y]; }"
        "activemask.b32 a; not.b32 a, a; or.b32 r, r, a;",
        doubled_or_squared);
}
END_TEST

static uint32_t sum_of_fields(uint32_t t)
{
    return (uint32_t)-3 + t + 0x10 + 1000 * t;
}

/* The first struct travels in registers, the second is given an address, and the others
 * are large. */
START_TEST(structs_go_by_value)
{
    assert_results(
        ".func (.param .align 4 .b8 out[100]) sum(.param .align 8 .b8 small[16],"
        "    .param .align 2 .b8 addressed[6], .param .align 4 .b8 large[400]) {"
        "  .reg .b32 s, v; .reg .b64 V; ld.param.s8 s, [small+1]; ld.param.u64 V, [small+8];"
        "  cvt.u32.u64 v, V; add.u32 s, s, v; mov.b64 V, addressed; ld.local.u16 v, [V+4];"
        "  add.u32 s, s, v; ld.param.u32 v, [large+396]; add.u32 s, s, v;"
        "  st.param.b32 [out+96], s; }",
        ".param .align 8 .b8 x[16]; .param .align 2 .b8 y[6]; .param .align 4 .b8 z[400];"
        ".param .align 4 .b8 w[100]; st.param.v2.b8 [x], {9, -3}; cvt.u64.u32 A, t;"
        "st.param.b64 [x+8], A; st.param.b16 [y+4], 0x10; mul.lo.u32 a, t, 1000;"
        "st.param.b32 [z+396], a; call (w), sum, (x, y, z); ld.param.b32 r, [w+96];",
        sum_of_fields);
}
END_TEST

static uint32_t own_number(uint32_t t)
{
    return t;
}

START_TEST(alloca_lies_between_frames)
{
    assert_results(
        ".func clobber() { .local .align 16 .b8 frame[32];"
        "  st.local.v4.u32 [frame], {9, 9, 9, 9}; st.local.v4.u32 [frame+16], {9, 9, 9, 9}; }",
        "mov.u32 c, 100; AGAIN: stacksave.u64 B; alloca.u64 A, 20, 8; st.local.u32 [A+16], t;"
        "call clobber; ld.local.u32 r, [A+16]; stackrestore.u64 B;"
        "sub.u32 c, c, 1; setp.ne.u32 p, c, 0; @p bra AGAIN;",
        own_number);
}
END_TEST

START_TEST(a_lock_may_spin_through_a_function)
{
    assert_result(
        ".func (.reg .b32 old) try(.reg .b64 at) { atom.cas.b32 old, [at], 0, 1; }",
        "SPIN: call (a), try, (G); setp.ne.u32 p, a, 0; @p bra SPIN;"
        "ld.volatile.u32 a, [G+4]; add.u32 a, a, 1; st.volatile.u32 [G+4], a; fence.sc.gpu;"
        "atom.exch.b32 a, [G], 0; bar.sync 0; ld.volatile.u32 r, [G+4];",
        SNIPPET_THREADS);
}
END_TEST

START_TEST(endless_recursion_runs_off_the_stack)
{
    struct outcome outcome = snippet_run(".func down() { call down; }", "call down;");
    ck_assert(!outcome.ok);
    ck_assert_int_eq(outcome.error.kind, ERROR_ADDRESS);
}
END_TEST

START_TEST(the_driver_provides_printf_and_a_heap)
{
    struct outcome outcome = snippet_run(
        ".extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 values);"
        ".extern .func (.param .b64 p) malloc(.param .b64 size); .extern .func free(.param .b64 p);"
        ".global .b8 format[4] = {37, 100, 33};",
        "setp.ne.u32 p, t, 42; @p bra DONE; call (A), malloc, (4); st.u32 [A], t;"
        "cvta.global.u64 B, format; call (a), vprintf, (B, A); call free, (A); DONE:");
    assert_ok(outcome.ok, outcome.error);
    ck_assert_str_eq(outcome.output, "42!");
}
END_TEST

START_TEST(only_recursion_needs_an_open_stack)
{
    struct module *module;
    const struct kernel *kernel = lift_first(
        ".func leaf() { .local .b8 x[16]; } .func a() { .local .b8 x[32]; call leaf; }"
        ".func b() { .local .b8 x[40]; } .entry k() { .local .b8 x[8]; call a; call b; }",
        &module);
    ck_assert(!kernel->unbounded_stack);
    ck_assert_uint_eq(kernel->local_bytes, 16 + 32 + 16);
    module_free(module);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, recursion_keeps_each_level_apart);
    tcase_add_test(tests, functions_call_each_other);
    tcase_add_test(tests, lanes_meet_again_after_an_indirect_call);
    tcase_add_test(tests, structs_go_by_value);
    tcase_add_test(tests, alloca_lies_between_frames);
    tcase_add_test(tests, a_lock_may_spin_through_a_function);
    tcase_add_test(tests, endless_recursion_runs_off_the_stack);
    tcase_add_test(tests, the_driver_provides_printf_and_a_heap);
    tcase_add_test(tests, only_recursion_needs_an_open_stack);
}
