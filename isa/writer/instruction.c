/* One IR instruction as PTX. Most are the same instruction there; the rest become a few. */
#include <string.h>

#include "isa/kir/forms.h"
#include "isa/mnemonic.h"
#include "isa/writer/writer.h"

/* PTX's spelling where it is longer: in place of the name, and after the modifiers. */
static const struct {
    const char *name, *after_modifiers;
} spellings[OP_COUNT] = {
    [OP_SHFL] = {"shfl.sync"},
    [OP_VOTE] = {"vote.sync"},
    [OP_MATCH] = {"match", ".sync"},
    [OP_REDUX] = {"redux.sync"},
    [OP_MOVMATRIX] = {"movmatrix.sync.aligned.m8n8", ".b16"},
    [OP_MMA] = {"mma.sync.aligned", ".row.col"},
    [OP_LDMATRIX] = {"ldmatrix.sync.aligned.m8n8", ".b16"},
    [OP_STMATRIX] = {"stmatrix.sync.aligned.m8n8", ".b16"},
    [OP_CP_ASYNC] = {"cp.async", ".shared.global"},
    [OP_FENCE] = {"fence.sc"},
    /* Unlike bar, these let a warp's lanes arrive by different paths. */
    [OP_BAR_SYNC] = {"barrier.sync"},
    [OP_BAR_ARRIVE] = {"barrier.arrive"},
    [OP_BAR_RED] = {"barrier.red"},
};

/* The words of an instruction's operands, ready to use. */
struct words {
    struct word dst[MAX_DESTINATIONS], src[MAX_SOURCES];
    unsigned results, sources;
};

static enum type bits_type(enum type type)
{
    return type_table[type].bits == 8 ? type : type_named(bank_types[bank_of(type)]);
}

static bool is_bitwise(struct operation operation)
{
    switch (operation.op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_NOT:
    case OP_SHL:
    case OP_MOV: return true;
    case OP_LD:
    case OP_ST: return word_listed(HALVES, type_table[operation.type].name);
    case OP_ATOM:
    case OP_RED:
    case OP_REDUX:
        return operation.variant == VARIANT_EXCH || operation.variant == VARIANT_CAS ||
               (operation.variant >= VARIANT_AND && operation.variant <= VARIANT_XOR);
    default: return false;
    }
}

static bool can_saturate(const struct type_info *to, const struct type_info *from)
{
    if (to->kind == KIND_FLOAT || from->kind == KIND_FLOAT)
        return true;
    return to->kind == from->kind ? to->bits < from->bits
                                  : from->kind == KIND_SIGNED || to->bits <= from->bits;
}

/* Says what the IR leaves unsaid. An explicit .rn also keeps ptxas from fusing mul and add. */
static struct operation as_ptx_has_it(struct operation operation)
{
    const char *modifiers = op_table[operation.op].modifiers;
    bool real = type_table[operation.type].kind == KIND_FLOAT;
    if (real && !operation.round && op_has(operation.op, BY_TYPE) && word_listed(modifiers, "rn"))
        operation.round = ROUND_RN;
    if (!real && !operation.variant && word_listed(modifiers, "lo"))
        operation.variant = VARIANT_LO;
    if (operation.op == OP_FENCE && !operation.variant)
        operation.variant = VARIANT_GPU;
    if (operation.op == OP_MOVMATRIX)
        operation.flags |= FLAG_TRANS;
    if (operation.op == OP_CVT &&
        !can_saturate(&type_table[operation.type], &type_table[operation.second_type]))
        operation.flags &= ~FLAG_SAT;
    if (is_bitwise(operation))
        operation.type = bits_type(operation.type);
    if (operation.op == OP_MOV && type_table[operation.type].bits == 8)
        operation.type = TYPE_B16;
    if (operation.variant == VARIANT_ADD && operation.type == TYPE_S64)
        operation.type = TYPE_U64;
    return operation;
}

static void add_type(struct text *text, enum type type)
{
    if (type)
        text_add(text, ".%s", type_table[type].name);
}

static void add_mnemonic(struct text *text, struct operation operation, unsigned vector)
{
    enum op op = operation.op;
    char untyped[MNEMONIC_SIZE];
    struct operation modifiers = operation;
    modifiers.type = modifiers.second_type = modifiers.third_type = TYPE_NONE;
    mnemonic_format(modifiers, untyped);
    text_add(text, "%s", spellings[op].name ? spellings[op].name : op_table[op].name);
    if (op == OP_LDMATRIX || op == OP_STMATRIX)
        text_add(text, ".x%u", vector);
    if (op == OP_CP_ASYNC && !operation.flags)
        text_add(text, ".ca");
    text_add(text, "%s%s", untyped + strlen(op_table[op].name),
             spellings[op].after_modifiers ? spellings[op].after_modifiers : "");
    if ((op == OP_LD || op == OP_ST) && vector > 1)
        text_add(text, ".v%u", vector);
    if ((op == OP_ATOM || op == OP_RED) && word_listed(HALVES, type_table[operation.type].name))
        text_add(text, ".noftz");
    add_type(text, operation.type);
    add_type(text, operation.second_type);
    if (op == OP_MMA) {
        add_type(text, operation.third_type ? operation.third_type : operation.second_type);
        add_type(text, operation.type);
    }
}

static void add_words(struct text *operands, const struct word *words, unsigned count,
                      const char *between, bool braces)
{
    for (unsigned i = 0; i < count; i++)
        text_add(operands, "%s%s%s%s",
                 i                  ? between
                 : operands->length ? ", "
                                    : " ",
                 braces && !i ? "{" : "", words[i].text, braces && i + 1 == count ? "}" : "");
}

static void emit_direct(struct writer *writer, struct operation operation,
                        const struct words *words)
{
    enum op op = operation.op;
    bool matrix = op == OP_MMA || op == OP_LDMATRIX || op == OP_STMATRIX;
    struct text mnemonic = {0}, operands = {0};
    add_mnemonic(&mnemonic, as_ptx_has_it(operation), words->results + words->sources);
    bool braces = matrix || (op == OP_LD && words->results > 1);
    add_words(&operands, words->dst, words->results, braces ? ", " : "|", braces);
    for (unsigned i = 0; i < op_addresses(op); i++) {
        struct word address =
            writer_address(writer, &writer->insn->at[i], address_space(operation, i));
        add_words(&operands, &address, 1, "", false);
    }
    if (op == OP_MMA) {
        struct fragments sizes = mma_fragments(operation);
        add_words(&operands, words->src, sizes.a, ", ", true);
        add_words(&operands, words->src + sizes.a, sizes.b, ", ", true);
        add_words(&operands, words->src + sizes.a + sizes.b, sizes.c, ", ", true);
    } else {
        add_words(&operands, words->src, words->sources, ", ",
                  matrix || (op == OP_ST && words->sources > 1));
    }
    writer_emit(writer, "%s%s", mnemonic.bytes, operands.length ? operands.bytes : "");
    free(text_finish(&mnemonic));
    free(text_finish(&operands));
}

/* Computes an operation of two sources into a new temporary. */
static struct word binary(struct writer *writer, struct operation operation, struct word a,
                          struct word b)
{
    enum type type = operand_letter_type(operation, destination_letter(operation.op, 0));
    struct words words = {{writer_temporary(writer, bank_of(type))}, {a, b}, 1, 2};
    emit_direct(writer, operation, &words);
    return words.dst[0];
}

static void emit_add_with_carry(struct writer *writer, enum type type, const struct words *words)
{
    const struct operation add = {OP_ADD, type}, below = {OP_SETP, type, .compare = COMPARE_LT};
    struct word sum = binary(writer, add, words->src[0], words->src[1]);
    struct word carry = binary(writer, below, sum, words->src[0]);
    if (words->sources == 3) {
        struct word one = writer_temporary(writer, bank_of(type));
        writer_emit(writer, "selp.%s %s, 1, 0, %s", type_table[type].name, one.text,
                    words->src[2].text);
        sum = binary(writer, add, sum, one);
        carry = binary(writer, (struct operation){OP_OR, TYPE_PRED}, carry,
                       binary(writer, below, sum, one));
    }
    writer_emit(writer, "mov.%s %s, %s", type_table[type].name, words->dst[0].text, sum.text);
    if (words->results == 2)
        writer_emit(writer, "mov.pred %s, %s", words->dst[1].text, carry.text);
}

static void emit_predicate_table(struct writer *writer, struct words words)
{
    struct word result = words.dst[0];
    for (unsigned i = 0; i < 3; i++) {
        struct word bit = writer_temporary(writer, BANK_32);
        writer_emit(writer, "selp.b32 %s, -1, 0, %s", bit.text, words.src[i].text);
        words.src[i] = bit;
    }
    words.dst[0] = writer_temporary(writer, BANK_32);
    emit_direct(writer, (struct operation){OP_LOP3, TYPE_B32}, &words);
    writer_emit(writer, "setp.ne.b32 %s, %s, 0", result.text, words.dst[0].text);
}

/* PTX has no second predicate for a half, but has one for the test of an integer. */
static void emit_two_predicates_of_half(struct writer *writer, struct operation operation,
                                        struct words words)
{
    struct operation plain = operation;
    plain.variant = VARIANT_NONE;
    struct word holds = binary(writer, plain, words.src[0], words.src[1]);
    words.src[0] = writer_temporary(writer, BANK_32);
    words.src[1] = word_format("0");
    writer_emit(writer, "selp.b32 %s, 1, 0, %s", words.src[0].text, holds.text);
    emit_direct(
        writer,
        (struct operation){OP_SETP, TYPE_B32, .compare = COMPARE_NE, .variant = operation.variant},
        &words);
}

/* ptxas 13.0 drops the guard of a testp, but keeps that of a move. */
static void emit_guarded_test(struct writer *writer, struct operation operation, struct words words)
{
    struct word result = words.dst[0];
    words.dst[0] = writer_temporary(writer, BANK_PRED);
    emit_direct(writer, operation, &words);
    writer_emit(writer, "mov.pred %s, %s", result.text, words.dst[0].text);
}

static bool has_constant_field(const struct insn *insn)
{
    unsigned sources = insn_sources(insn);
    return (insn->operation.op == OP_BFE || insn->operation.op == OP_BFI) &&
           insn->src[sources - 2].kind == OPERAND_IMMEDIATE &&
           insn->src[sources - 1].kind == OPERAND_IMMEDIATE;
}

/* ptxas 13.0 folds a constant bit field wrongly when it starts past the top or is as long as the
 * value, so it gets the part of the field that lies within the value. */
static void emit_constant_field(struct writer *writer, struct operation operation,
                                struct words words)
{
    const struct type_info *type = &type_table[operation.type];
    const struct operand *field = &writer->insn->src[words.sources - 2];
    unsigned start = (uint8_t)field[0].value, length = (uint8_t)field[1].value;
    if (start >= type->bits) {
        start = type->bits - 1;
        length = length && operation.op == OP_BFE && type->kind == KIND_SIGNED; /* the sign */
    }
    if (length > type->bits - start)
        length = type->bits - start;
    words.src[words.sources - 2] = word_format("%u", start);
    words.src[words.sources - 1] = word_format("%u", length);
    if (length == type->bits) {
        operation.op = OP_MOV;
        words.sources = 1;
    }
    emit_direct(writer, operation, &words);
}

/* Whether ptxas makes the atomic a loop of compare-and-swaps. */
static bool is_retried(struct operation operation)
{
    const struct type_info *type = &type_table[operation.type];
    if ((operation.op != OP_ATOM && operation.op != OP_RED) || operation.variant == VARIANT_CAS ||
        operation.variant == VARIANT_EXCH)
        return false;
    return type->bits == 16 ||
           (operation.space != SPACE_GLOBAL && (type->kind == KIND_FLOAT || type->bits == 64));
}

static bool is_in_loop(const struct kernel *kernel, const struct insn *insn)
{
    size_t at = insn - kernel->insns.items;
    for (; insn < kernel->insns.items + kernel->insns.count; insn++)
        if (insn->src[0].kind == OPERAND_LABEL && insn->src[0].index <= at)
            return true;
    return false;
}

/* ptxas 13.0 merges the loop of retries with one whose body it begins, and then counts that loop's
 * turns in a uniform register although the lanes part. An event that nothing hears keeps the two
 * loops apart. */
static void emit_retried_atomic(struct writer *writer, struct operation operation,
                                const struct words *words)
{
    if (is_in_loop(writer->kernel, writer->insn))
        writer_emit(writer, "pmevent 0");
    emit_direct(writer, operation, words);
}

/* Adds or drops the operands that only one of the IR and PTX may leave out. */
static void complete_operands(struct writer *writer, struct words *words)
{
    const struct insn *insn = writer->insn;
    enum op op = insn->operation.op;
    if (source_letter(op, words->sources) == 'M') {
        words->src[words->sources] = writer_temporary(writer, BANK_32);
        writer_emit(writer, "activemask.b32 %s", words->src[words->sources++].text);
    }
    if (op == OP_SETP && type_table[insn->operation.type].elements > words->results)
        words->dst[words->results++] = writer_temporary(writer, BANK_PRED);
    if (op == OP_BAR_SYNC && !words->sources)
        words->src[words->sources++] = word_format("0");
    if ((op == OP_BAR_SYNC || op == OP_BAR_RED) && insn->src[1].kind == OPERAND_IMMEDIATE &&
        !insn->src[1].value) {
        words->src[1] = words->src[2];
        words->sources--;
    }
    if (op == OP_ADD && words->sources == 3) {
        words->src[0] = binary(writer, insn->operation, words->src[0], words->src[2]);
        words->sources--;
    }
}

static void emit_operation(struct writer *writer, const struct words *words)
{
    struct operation operation = writer->insn->operation;
    const struct word *dst = words->dst, *src = words->src;
    if (operation.op == OP_PACK)
        writer_emit(writer, "mov.b64 %s, {%s, %s}", dst[0].text, src[0].text, src[1].text);
    else if (operation.op == OP_UNPACK)
        writer_emit(writer, "mov.b64 {%s, %s}, %s", dst[0].text, dst[1].text, src[0].text);
    else if (operation.op == OP_ADDC)
        emit_add_with_carry(writer, operation.type, words);
    else if (operation.op == OP_LOP3 && operation.type == TYPE_PRED)
        emit_predicate_table(writer, *words);
    else if (operation.op == OP_SETP && words->results == 2 &&
             (operation.type == TYPE_F16 || operation.type == TYPE_BF16))
        emit_two_predicates_of_half(writer, operation, *words);
    else if (operation.op == OP_TESTP && writer->insn->guard.kind)
        emit_guarded_test(writer, operation, *words);
    else if (has_constant_field(writer->insn))
        emit_constant_field(writer, operation, *words);
    else if (is_retried(operation))
        emit_retried_atomic(writer, operation, words);
    else if (operation.op != OP_NOP)
        emit_direct(writer, operation, words);
}

/* Whether ptxas refuses a number in the place of this source. */
static bool needs_register(enum op op)
{
    return op == OP_PACK || op == OP_UNPACK || op == OP_MMA || op == OP_STMATRIX ||
           op == OP_MOVMATRIX || op == OP_CVT;
}

static struct word source_word(struct writer *writer, struct operand operand)
{
    struct word value = writer_source(writer, operand);
    if (*value.text == '%' || !needs_register(writer->insn->operation.op))
        return value;
    struct word copy = writer_temporary(writer, bank_of(operand.type));
    writer_emit(writer, "mov.%s %s, %s", bank_types[bank_of(operand.type)], copy.text, value.text);
    return copy;
}

void writer_instruction(struct writer *writer)
{
    const struct insn *insn = writer->insn;
    if (insn->operation.op == OP_PRINTF) {
        writer_printf(writer);
        return;
    }
    struct words words = {.results = insn->destinations, .sources = insn_sources(insn)};
    for (unsigned i = 0; i < words.sources; i++)
        words.src[i] = source_word(writer, insn->src[i]);
    for (unsigned i = 0; i < words.results; i++)
        words.dst[i] = writer_result(writer, insn->dst[i], result_type(insn->operation, i));
    complete_operands(writer, &words);
    emit_operation(writer, &words);
    for (unsigned i = 0; i < insn->destinations; i++)
        writer_keep(writer, insn->dst[i], words.dst[i]);
}
