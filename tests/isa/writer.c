/* The PTX writer, held against ptxas. What its output computes is tested with the
 * random kernels. */
#include "isa/kir.h"
#include "isa/kir/forms.h"
#include "isa/mnemonic.h"
#include "isa/source.h"
#include "tests/support.h"
#include "util/text.h"

static const char head[] = "kernel forms(wide: ptr, word: u32)\n"
                           "setp.eq.u32 flag, word, %tid.x\n";

static const char *value_of(enum type type, bool number)
{
    if (number)
        return type == TYPE_PRED ? "true" : "0x1";
    return type == TYPE_PRED ? "flag" : type_words(type) == 2 ? "wide" : "word";
}

/* With all its operands, as names; or with the fewest, as numbers. */
static void add_use(struct text *kir, const char *mnemonic, struct operation operation, bool fewest)
{
    struct operand_count results = destination_count(operation), sources = source_count(operation);
    if (results.vector || sources.vector)
        *(results.vector ? &results.most : &sources.most) = type_words(operation.type) == 2 ? 2 : 4;
    if (operation.op == OP_MMA) {
        struct fragments sizes = mma_fragments(operation);
        results.least = results.most = sizes.c;
        sources.least = sources.most = sizes.a + sizes.b + sizes.c;
    }
    if (operation.op == OP_MATCH && operation.variant == VARIANT_ANY)
        results.most = 1;
    if (operation.op == OP_ADD && operation.flags)
        sources.most = 2;
    text_add(kir, "%s%s", fewest ? "" : "@!flag ", mnemonic);
    const char *gap = " ";
    for (unsigned i = 0; i < (fewest ? results.least : results.most); i++, gap = ", ")
        text_add(kir, "%s%s_%u", i ? "|" : " ", type_table[result_type(operation, i)].name, i);
    for (unsigned i = 0; i < op_addresses(operation.op); i++, gap = ", ")
        text_add(kir, "%s[wide%s]", gap, fewest ? "" : " + word*12 - 16");
    for (unsigned i = 0; i < (fewest ? sources.least : sources.most); i++, gap = ", ") {
        char letter = source_letter(operation.op, i);
        enum type type = letter == 'x' ? operation.type : operand_letter_type(operation, letter);
        bool threads = i == 1 && op_table[operation.op].timing == TIMING_BARRIER;
        text_add(kir, "%s%s", gap, letter == 'i' ? "16" : threads ? "64" : value_of(type, fewest));
    }
    text_add(kir, "\n");
}

/* Tries the stem with every subset of the modifiers that are left, in their order. */
static unsigned add_forms(struct text *kir, const char *stem, const char *modifiers)
{
    struct operation operation;
    struct error error;
    unsigned count = 0;
    if (mnemonic_parse(stem, &operation, &error)) {
        if (kir_form_settle(&operation, &error)) {
            add_use(kir, stem, operation, false);
            add_use(kir, stem, operation, true);
            count++;
        }
    } else if (!strstr(error.message, "needs one of")) {
        return 0;
    }
    for (int length; (length = (int)strcspn(modifiers += strspn(modifiers, " "), " "));
         modifiers += length) {
        char *longer = text_format("%s.%.*s", stem, length, modifiers);
        count += add_forms(kir, longer, modifiers + length);
        free(longer);
    }
    return count;
}

static unsigned add_operation(struct text *kir, enum op op)
{
    const struct op_info *info = &op_table[op];
    bool two_types = op == OP_MMA || strchr(info->operands, 's');
    unsigned count = 0;
    for (unsigned type = 0; type < TYPE_COUNT; type++) {
        for (unsigned second = 0; second < (two_types ? TYPE_COUNT : 1); second++) {
            char stem[MNEMONIC_SIZE];
            if (type ? word_listed(info->types, type_table[type].name) : !*info->types)
                count += add_forms(kir, mnemonic_format((struct operation){op, type, second}, stem),
                                   op == OP_LD ? "global shared local const volatile nc cg"
                                               : info->modifiers);
        }
    }
    return count;
}

static void assemble(const char *name, const char *kir)
{
    need_program("ptxas");
    struct error error;
    size_t size;
    void *cubin = source_cubin(scratch_file(name, kir), (struct source_options){0},
                               SIMULATED_CAPABILITY, &size, &error);
    assert_ok(cubin, error);
    free(cubin);
}

START_TEST(ptxas_accepts_every_form_that_the_reader_does)
{
    struct text kir = {0};
    text_add(&kir, "%sexit\n", head); /* ptxas checks what follows, and spends no time on it */
    for (unsigned op = 0; op < OP_COUNT; op++)
        if (!op_has(op, INTERNAL) && op != OP_BRA && op != OP_PRINTF)
            ck_assert_msg(add_operation(&kir, op), "%s has no form", op_table[op].name);
    assemble("forms.kir", kir.bytes);
    free(text_finish(&kir));
}

START_TEST(ptxas_accepts_every_kind_of_operand_and_name)
{
    assemble("caf\xc3\xa9 \"1\".kir",
             "const add: f32[2] = {1, 2}\nglobal max: u64\n"
             "kernel sin(a: ptr, box: f32[4], byte: s8, half: f16, real: f64) max_threads 96\n"
             "shared tile: u32[8]; shared rest: u8[]; local stack: u64[2]\n"
             "cvt.s32.s8 i, byte; add.f16 h, -|half|, 0.5; add.s16 s, -|i|, ~%laneid\n"
             "ld.f32 x, [box + i*4]; ld.f32 y, [add + i]; st.u64 [max], %clock64\n"
             "st.u32 [tile + a], rest; st.u64 [stack + 8], stack; ld.u8 b, [a + 0x123456789]\n"
             "top: setp.lt.f32 p, x, y; @p bra top\n"
             "@p printf \"%d %lu %f %g %p %c\\n\", a, i, x, real, i, b; printf \"\"\n"
             "kernel second()\nprintf \"%d\", 1\n");
}

START_TEST(products_and_sums_are_never_fused)
{
    struct error error;
    char *ptx = kir_to_ptx("k.kir", "kernel k(x: f32)\nmul.f32 y, x, x\nadd.f32 y, y, 1\n",
                           SIMULATED_CAPABILITY, &error);
    assert_ok(ptx, error);
    assert_contains(ptx, "mul.rn.f32 ");
    assert_contains(ptx, ".loc 1 3 0\n    add.rn.f32 %r0, %r0, 0f3F800000;");
    free(ptx);
}

static const char *const miscompiled[][2] = {
    {"bfe.s32 y, x, 36, 5", ", 31, 1;"},
    {"bfe.u32 y, x, 36, 5", ", 31, 0;"},
    {"bfi.b32 y, x, x, 5, 36", ", 5, 27;"},
    {"bfi.b32 y, x, 7, 0, 32", "mov.b32 %r0, "},
    {"setp.eq.u32 p, x, 0; @p testp.finite.f32 p, x", "@%p0 mov.pred %p0, "},
    {"again: red.shared.add.u64 [x], 1; bra again", "pmevent 0;\n    red."},
};

START_TEST(avoids_what_ptxas_miscompiles)
{
    struct error error;
    char *kir = text_format("kernel k(x: u32)\n%s\n", miscompiled[_i][0]);
    char *ptx = kir_to_ptx("k.kir", kir, SIMULATED_CAPABILITY, &error);
    assert_ok(ptx, error);
    assert_contains(ptx, miscompiled[_i][1]);
    free(ptx);
    free(kir);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ptxas_accepts_every_form_that_the_reader_does);
    tcase_add_test(tests, ptxas_accepts_every_kind_of_operand_and_name);
    tcase_add_test(tests, products_and_sums_are_never_fused);
    tcase_add_loop_test(tests, avoids_what_ptxas_miscompiles, 0, COUNT_OF(miscompiled));
}
