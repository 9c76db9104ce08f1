/* Reading and printing .kir files. */
#include "isa/kir.h"

#include "isa/mnemonic.h"
#include "isa/print.h"
#include "tests/support.h"
#include "util/bits.h"
#include "util/file.h"

static struct module *parse(const char *text)
{
    struct error error;
    struct module *module = kir_parse("k.kir", text, &error);
    assert_ok(module, error);
    return module;
}

static struct module *parse_body(const char *body)
{
    char *text = text_format("kernel k(a: ptr, n: u32, box: f32[4], byte: u8)\n%s", body);
    struct module *module = parse(text);
    free(text);
    return module;
}

static char *printed(const char *text)
{
    struct error error;
    struct module *module = parse(text);
    char *result = module_format(module, &error);
    module_free(module);
    return result;
}

static const char vector_add[] = "kernel vector_add(a: ptr, b: ptr, c: ptr, n: u32)\n"
                                 "    mad.u32        i, %ctaid.x, %ntid.x, %tid.x\n"
                                 "    setp.ge.u32    outside, i, n\n"
                                 "    @outside exit\n"
                                 "    ld.global.f32  x, [a + i*4]\n"
                                 "    ld.global.f32  y, [b + i*4]\n"
                                 "    add.f32        sum, x, y\n"
                                 "    st.global.f32  [c + i*4], sum\n";

START_TEST(names_become_registers_and_parameters)
{
    struct module *module = parse(vector_add);
    const struct kernel *kernel = module->entries.items[0].kernel;
    const struct insn *insns = kernel->insns.items;
    ck_assert_uint_eq(kernel->insns.count, 8);
    ck_assert_uint_eq(kernel->param_bytes, 28);
    ck_assert(kernel->registers == 4 && kernel->predicates == 1);
    ck_assert(insns[0].src[2].kind == OPERAND_SPECIAL && insns[0].src[2].index == SPECIAL_TID_X);
    ck_assert(insns[1].src[1].kind == OPERAND_CONSTANT && insns[1].src[1].value == 24);
    ck_assert(insns[4].at[0].base.value == 8 && insns[4].at[0].scale == 4);
    ck_assert_uint_eq(insns[4].at[0].index.index, insns[0].dst[0].index);
    ck_assert_uint_eq(insns[6].source.line, 8);
    ck_assert_int_eq(insns[7].operation.op, OP_EXIT);
    module_free(module);
}

START_TEST(a_file_may_be_saved_in_many_ways)
{
    char *clean = printed("kernel k(a: ptr, n: u32)\nmov.u32 x, n\nst.global.u32 [a], x\n");
    char *untidy =
        printed("\xef\xbb\xbf# caf\xc3\xa9\r\nkernel k(\r\n\ta: ptr, // first\r\n\tn: u32,\r\n)\r\n"
                "\xc2\xa0mov.u32 x,n; /* two\r\nlines */ st.global.u32 [ a ] , x ;");
    ck_assert_str_eq(untidy, clean);
    free(clean);
    free(untidy);
}

static const struct {
    const char *type, *text;
    uint64_t bits;
} numbers[] = {
    {"u32", "-1", 0xffffffff},
    {"s16", "-32768", 0x8000},
    {"u32", "1e6", 1000000},
    {"u32", "010", 10},
    {"b32", "0b101", 5},
    {"u64", "0xFFFFFFFFFFFFFFFFU", UINT64_MAX},
    {"f32", "2", 0x40000000},
    {"f32", "0.1f", 0x3dcccccd},
    {"f32", "-0.0", 0x80000000},
    {"f32", "1e-45", 1},
    {"f32", "-inf", 0xff800000},
    {"f32", "0f7FC00001", 0x7fc00001},
    {"f32", "1.00000005960464478", 0x3f800001}, /* a tie if it were rounded to a double first */
    {"b32", "1.0", 0x3f800000},
    {"f64", ".1", 0x3fb999999999999a},
    {"f64", "5e-324", 1},
    {"f16", "65504", 0x7bff},
    {"f16", "6e-8", 1},
    {"bf16", "-1.5", 0xbfc0},
    {"f16x2", "1", 0x3c003c00},
    {"pred", "true", 1},
};

START_TEST(numbers_take_the_type_of_their_place)
{
    char *line = text_format("mov.%s x, %s", numbers[_i].type, numbers[_i].text);
    for (int round = 0; round < 2; round++) { /* as written, then as printed */
        struct module *module = parse_body(line);
        const struct kernel *kernel = module->entries.items[0].kernel;
        ck_assert_uint_eq(kernel->insns.items[0].src[0].value, numbers[_i].bits);
        free(line);
        line = insn_format(kernel, kernel->insns.items);
        module_free(module);
    }
    free(line);
}

static const char *const same_meaning[][2] = {
    {"shfl.sync.down.b32 y|p, n, 1;", "shfl.down.b32 y|p, n, 1, 31"},
    {"shfl.up y, n, 1", "shfl.up.b32 y, n, 1, 0"},
    {"ld.global.v2.f32 {x, y}, [8 + 4*n + a - 12]", "ld.global.f32 {x, y}, [a + n*4 - 4]"},
    {"ld.relaxed.gpu.global.u8 x, [n + a]", "ld.volatile.global.u8 x, [a + n]"},
    {"shared s: u32[4]\nld.u32 x, [n + s]", "ld.shared.u32 x, [s + n]"},
    {"ld.f32 x, [box + 4]", "ld.param.f32 x, [box + 4]"},
    {"ld.param.u64 x, [a]", "ld.param.u64 x, [a]"},
    {"setp.hs.u32 p, n, 3", "setp.ge.u32 p, n, 3"},
    {"cvt.s32.f32 x, -|n|", "cvt.rzi.s32.f32 x, -|n|"},
    {"cvt.f32.u32 x, ~n", "cvt.rn.f32.u32 x, ~n"},
    {"sqrt.f32 x, 2", "sqrt.rn.f32 x, 2.0"},
    {"sin x, 2", "sin.approx.f32 x, 2.0"},
    {"bar.red.or p, 1, true", "bar.red.or.pred p, 1, 0, true"},
    {"unpack {_, high}, a", "unpack _, high, a"},
    {"mad.rn.f32 x, 1, 2, 3", "fma.rn.f32 x, 1.0, 2.0, 3.0"},
    {"again: mov.u32 last, x\nmov.u32 x, 1\nbra again", "mov.u32 last, x"},
    {"ret", "exit"},
    {"printf \"%d\\t\\\"%f%%\\n\", -3, 2e0", "printf \"%d\\t\\\"%f%%\\n\", -3, 2.0"},
};

START_TEST(other_spellings_print_the_usual_way)
{
    struct module *module = parse_body(same_meaning[_i][0]);
    const struct kernel *kernel = module->entries.items[0].kernel;
    char *line = insn_format(kernel, kernel->insns.items);
    ck_assert_str_eq(line, same_meaning[_i][1]);
    free(line);
    module_free(module);
}

START_TEST(arrays_are_laid_out_by_their_alignment)
{
    struct module *module = parse("const flag: u8 = 1\nconst w: s16[] = {1, -2}\n"
                                  "kernel k()\nshared a: u8[3]\nshared rest: f32[] align 64\n"
                                  "shared b: f32[2][4]\nlocal c: u64[3]\nld.s16 x, [w]\n");
    const struct kernel *kernel = module->entries.items[0].kernel;
    const struct variable *w = &module->variables.items[1];
    ck_assert(w->size == 4 && w->offset % CONST_BANK_SIZE == 4);
    ck_assert_mem_eq(w->initial.items, "\x01\x00\xfe\xff", 4);
    ck_assert(kernel->shared_bytes == 48 && kernel->local_bytes == 24);
    ck_assert(kernel->symbols.items[1].offset == 64 && kernel->symbols.items[2].offset == 16);
    ck_assert(kernel->symbols.items[4].variable == 1 &&
              kernel->symbols.items[4].offset == w->offset);
    module_free(module);
}

static const char *const mistakes[][2] = {
    {"mov.u32 total, 1\nadd.u32 x, totl, 1",
     "k.kir:3: 'totl' is read but never written; did you mean 'total'?"},
    {"again: add.f32 sum, sum, 1\nbra again", "k.kir:2: 'sum' is read before it has a value"},
    {"mov.u32 y, x\nmov.u32 x, 1", "k.kir:2: 'x' is read before it has a value"},
    {".reg .u32 x", "unknown operation '.reg'"},
    {"mov.u32 x, %tidx", "unknown special register '%tidx'; did you mean '%tid.x'?"},
    {"again:\nbra agian", "k.kir:3: there is no label 'agian'; did you mean 'again'?"},
    {"x:\nx:", "k.kir:3: 'x' is already defined, on line 2"},
    {"mull.u32 x, n, n", "k.kir:2: unknown operation 'mull'; did you mean 'mul'?"},
    {"ld.globl.u32 x, [a]", "ld has no modifier '.globl'; did you mean 'global'?"},
    {"fma.u32 x, n, n, n", "fma has no type '.u32'"},
    {"add x, n, n", "add takes one type"},
    {"setp.u32 p, n, n", "setp needs one of .eq"},
    {"add.rn.rz.f32 x, n, n", "cannot have both .rn and .rz"},
    {"add.ftz.f64 x, a, a", "a GPU has no add.ftz.f64"},
    {"add.u32 x, n", "add.u32 takes 2 to 3 sources, not 1"},
    {"add.f32 x, n, n, n", "add.f32 takes 2 sources, not 3"},
    {"atom.cas.b32 x, [a], 1", "takes 2 sources, not 1"},
    {"add.u64 x, a, n", "'n' is a 32-bit value (see line 1), but this needs a 64-bit value"},
    {"@n exit", "this needs a predicate"},
    {"mov.u32 x, 1\nmov.u64 x, 1", "k.kir:3: 'x' is a 32-bit value (see line 2) and cannot hold"},
    {"add.u32 n, n, 1", "'n' is a parameter and cannot be written"},
    {"add.u32 x, byte, 1", "'byte' has only 8 bits"},
    {"mov.f32 x, box", "'box' is a struct"},
    {"mov.u32 x, 1.5", "1.5 is not a value of type u32"},
    {"mov.u16 x, 65536", "65536 is not a value of type u16"},
    {"mov.f32 x, 1e39", "1e39 is not a value of type f32"},
    {"mov.u32 x, 12ab", "'12ab' is not a number"},
    {"mov.u32 x, |n|", "|x| has no meaning for type u32"},
    {"ld.u32 x, [a + n*4 + n]", "one base and one index"},
    {"ld.u32 x, [a - n]", "an address adds a value"},
    {"ld.u32 {x, y, z}, [a]", "1, 2 or 4 results, not 3"},
    {"ld.v4.u32 {x, y}, [a]", "needs 4 values"},
    {"ld.u64 {w, x, y, z}, [a]", "at most 16 bytes"},
    {"shared s: u32\nld.global.u32 x, [s]", "'s' is in shared memory"},
    {"const c: u32\nst.u32 [c], 1", "'c' is in const memory, which this st cannot reach"},
    {"const c: u32[1] = {1, 2}", "'c' has no room for 2 values"},
    {"const c: u32[20000]", "past its limit of 65536 bytes"},
    {"local c: u32[]", "'c' needs a count"},
    {"shared s: u32[4611686018427387904]", "past its limit"},
    {"printf \"%d %d\", n", "format needs 2 values, not 1"},
    {"printf \"%n\", a", "cannot format '%n'"},
    {"printf \"open", "no closing quote"},
    {"bssy b", "bssy is internal"},
    {"bar.sync 16", "from 0 to 15"},
    {"mov.u32 \xc3\xa9, 1", "unexpected byte 0xc3"},
    {"kernel k()", "k.kir:2: 'k' is already defined, on line 1"},
};

START_TEST(mistakes_are_named)
{
    char *text =
        text_format("kernel k(a: ptr, n: u32, box: f32[4], byte: u8)\n%s\n", mistakes[_i][0]);
    struct error error;
    ck_assert_ptr_null(kir_read("k.kir", text, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    assert_contains(error.message, mistakes[_i][1]);
    free(text);
}

static char *manual(void)
{
    struct error error;
    char *text = file_read_text(source_path("docs/ir.md"), SIZE_MAX, &error);
    assert_ok(text, error);
    return text;
}

/* The code block of the manual that holds these words. */
static char *manual_example(const char *words)
{
    char *text = manual(), *start = strstr(text, words);
    ck_assert_ptr_nonnull(start);
    while (strncmp(start - 3, "```", 3) != 0)
        start--;
    char *example = text_slice(start, strstr(start, "```") - start);
    free(text);
    return example;
}

START_TEST(the_manuals_examples_print_and_read_back)
{
    char *example = manual_example(_i ? "kernel example(" : "kernel block_sum(");
    char *once = printed(example), *twice = printed(once);
    assert_contains(once, _i ? "[tile + %tid.x*4 + 132], w\n" : "@more bra         L6\n");
    ck_assert_str_eq(twice, once);
    free(example);
    free(once);
    free(twice);
}

START_TEST(the_manual_lists_every_operation)
{
    char *text = manual();
    for (unsigned op = 0; op < OP_COUNT; op++) {
        char *quoted = text_format("`%s`", op_table[op].name);
        ck_assert_msg(op_has(op, INTERNAL) || strstr(text, quoted), "docs/ir.md lacks %s", quoted);
        free(quoted);
        for (unsigned other = 0; other < op; other++)
            ck_assert_str_ne(op_table[op].name, op_table[other].name);
    }
    free(text);
}

static char *line_note(void *context, const struct kernel *kernel, size_t insn)
{
    return insn == 5 ? text_format("%s %u", (char *)context, kernel->insns.items[insn].line) : NULL;
}

START_TEST(notes_stand_beside_their_lines)
{
    struct module *module = parse(vector_add);
    char *text = kernel_format(module->entries.items[0].kernel, line_note, "from line");
    assert_contains(text, "sum, x, y                          # from line 7\n");
    free(text);
    module_free(module);
}

START_TEST(damaged_files_are_read_or_refused)
{
    char *example = manual_example(_i ? "kernel example(" : "kernel block_sum(");
    size_t length = strlen(example);
    uint64_t random = _i;
    for (int trial = 0; trial < 2000; trial++) {
        char *text = text_copy(example);
        text[random_next(&random) % length] = example[random_next(&random) % (length + 1)];
        struct error error;
        struct module *module = kir_read("k.kir", text, &error);
        if (!module && strncmp(error.message, "k.kir:", 6) != 0)
            ck_abort_msg("no place in: %s", error.message);
        module_free(module);
        free(text);
    }
    free(example);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, names_become_registers_and_parameters);
    tcase_add_test(tests, a_file_may_be_saved_in_many_ways);
    tcase_add_loop_test(tests, numbers_take_the_type_of_their_place, 0, COUNT_OF(numbers));
    tcase_add_loop_test(tests, other_spellings_print_the_usual_way, 0, COUNT_OF(same_meaning));
    tcase_add_test(tests, arrays_are_laid_out_by_their_alignment);
    tcase_add_loop_test(tests, mistakes_are_named, 0, COUNT_OF(mistakes));
    tcase_add_loop_test(tests, the_manuals_examples_print_and_read_back, 0, 2);
    tcase_add_test(tests, the_manual_lists_every_operation);
    tcase_add_test(tests, notes_stand_beside_their_lines);
    tcase_add_loop_test(tests, damaged_files_are_read_or_refused, 0, 2);
}
