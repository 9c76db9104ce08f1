/* Reads one instruction. The operation's letters say what each operand is. */
#include <string.h>

#include "isa/kir/forms.h"
#include "isa/kir/number.h"
#include "isa/kir/reader.h"
#include "isa/mnemonic.h"

static bool read_name(struct reader *reader, struct scope *scope, const char *what,
                      struct operand *operand)
{
    const char *text = reader->token->text;
    if (reader_at_number(reader) || !reader_accept(reader, TOKEN_NAME))
        return reader_unexpected(reader, what);
    operand->kind = scope == &reader->labels ? OPERAND_LABEL : OPERAND_REGISTER;
    operand->index = scope_name(scope, text)->number;
    return true;
}

/* With TYPE_NONE, the value keeps its own type. */
static bool read_value(struct reader *reader, enum type type, struct operand *operand)
{
    bool invert = reader_accept(reader, '!') || reader_accept(reader, '~');
    bool negate = reader_accept(reader, '-');
    if (reader_at_number(reader)) {
        *operand = operand_immediate(type ? type : kir_number_type(reader->token->text, negate), 0);
        operand->invert = invert;
        return reader_number(reader, negate, operand->type, &operand->value);
    }
    *operand = (struct operand){
        .type = type, .invert = invert, .negate = negate, .absolute = reader_accept(reader, '|')};
    return read_name(reader, &reader->values, "a name or a number", operand) &&
           (!operand->absolute || reader_expect(reader, '|', "the closing '|'"));
}

/* A product of numbers and at most one name. */
static bool read_term(struct reader *reader, struct operand *name, uint64_t *factor)
{
    *name = (struct operand){0};
    *factor = 1;
    do {
        uint64_t number = 1;
        if (!reader_at_number(reader) && name->kind != OPERAND_NONE)
            return error_set(reader->error, ERROR_INPUT,
                             "an address scales a value only by a number; use mad first");
        if (reader_at_number(reader)
                ? !reader_number(reader, false, TYPE_U64, &number)
                : !read_name(reader, &reader->values, "a name or a number", name))
            return false;
        *factor *= number;
    } while (reader_accept(reader, '*'));
    return true;
}

static bool read_address(struct reader *reader, struct address *address)
{
    if (!reader_expect(reader, '[', "an address in [ ]"))
        return false;
    do {
        struct operand name;
        uint64_t factor;
        bool negative = reader_accept(reader, '-');
        if (!read_term(reader, &name, &factor))
            return false;
        if (name.kind == OPERAND_NONE) {
            address->offset = (int64_t)((uint64_t)address->offset + (negative ? -factor : factor));
        } else if (negative || !factor || factor > INT32_MAX) {
            return error_set(reader->error, ERROR_INPUT, "an address adds a value 1 to %d times",
                             INT32_MAX);
        } else if (factor == 1 && address->base.kind == OPERAND_NONE) {
            address->base = name;
        } else if (address->index.kind == OPERAND_NONE) {
            address->index = name;
            address->scale = factor;
        } else {
            return error_set(
                reader->error, ERROR_INPUT,
                "an address has one base and one index, as in [a + i*4 + 8]; use mad first");
        }
    } while (reader_accept(reader, '+') || reader->token->kind == '-');
    return reader_expect(reader, ']', "'+' or ']'");
}

static bool read_result(struct reader *reader, struct insn *insn)
{
    const char *text = reader->token->text;
    if (!destination_letter(insn->operation.op, insn->destinations))
        return error_set(reader->error, ERROR_INPUT, "too many results for %s",
                         op_table[insn->operation.op].name);
    if (reader_at_number(reader) || !reader_accept(reader, TOKEN_NAME))
        return reader_unexpected(reader, "a name for the result");
    struct operand *result = &insn->dst[insn->destinations++];
    if (strcmp(text, "_") == 0)
        return true;
    result->type = result_type(insn->operation, insn->destinations - 1);
    return reader_write_value(reader, text, result);
}

static bool read_results(struct reader *reader, struct insn *insn)
{
    bool listed = reader_accept(reader, '{');
    unsigned least = destination_count(insn->operation).least;
    do {
        if (!read_result(reader, insn))
            return false;
    } while (reader_accept(reader, '|') ||
             ((listed || insn->destinations < least) && reader_accept(reader, ',')));
    return !listed || reader_expect(reader, '}', "',' or '}'");
}

static enum type source_type(const struct insn *insn, unsigned index, char letter)
{
    if (insn->operation.op != OP_MMA)
        return operand_letter_type(insn->operation, letter);
    struct fragments fragments = mma_fragments(insn->operation);
    return index >= fragments.a + fragments.b || fragments.result == TYPE_F64 ? fragments.result
                                                                              : TYPE_B32;
}

static bool at_last_operand(const struct reader *reader)
{
    const struct token *token = reader->token;
    while (token->kind != ',' && token->kind != ';' && token->kind != TOKEN_LINE_END)
        token++;
    return token->kind != ',';
}

static bool read_source(struct reader *reader, struct insn *insn)
{
    enum op op = insn->operation.op;
    if (op == OP_BAR_RED && insn_sources(insn) < 2 && at_last_operand(reader))
        for (unsigned i = insn_sources(insn); i < 2; i++)
            insn->src[i] = operand_immediate(TYPE_U32, 0);
    unsigned index = insn_sources(insn);
    char letter = source_letter(op, index);
    if (!letter)
        return error_set(reader->error, ERROR_INPUT, "too many operands for %s", op_table[op].name);
    if (letter == 'l')
        return read_name(reader, &reader->labels, "a label", &insn->src[index]);
    return read_value(reader, source_type(insn, index, letter), &insn->src[index]);
}

/* Braces only group sources for the eye. */
static bool read_source_group(struct reader *reader, struct insn *insn)
{
    bool listed = reader_accept(reader, '{');
    do {
        if (!read_source(reader, insn))
            return false;
    } while (listed && reader_accept(reader, ','));
    return !listed || reader_expect(reader, '}', "',' or '}'");
}

static bool read_operands(struct reader *reader, struct insn *insn)
{
    enum op op = insn->operation.op;
    bool first = true;
    if (destination_letter(op, 0)) {
        if (!read_results(reader, insn))
            return false;
        first = false;
    }
    for (unsigned i = 0; i < op_addresses(op); i++, first = false)
        if ((!first && !reader_expect(reader, ',', "',' and an address")) ||
            !read_address(reader, &insn->at[i]))
            return false;
    if (strchr(op_table[op].operands, 'k')) {
        if (!reader_expect(reader, TOKEN_STRING, "a string in quotes"))
            return false;
        insn->text = text_copy(reader->token[-1].text);
        first = false;
    }
    for (; reader->token->kind != TOKEN_LINE_END && reader->token->kind != ';'; first = false)
        if ((!first && !reader_expect(reader, ',', "',' or the end of the line")) ||
            !read_source_group(reader, insn))
            return false;
    return true;
}

bool reader_instruction(struct reader *reader)
{
    struct insn *insn = LIST_ADD(reader->kernel->insns);
    *insn = (struct insn){.source = {1, reader->token->line}, .line = reader->token->line};
    if (reader_accept(reader, '@')) {
        insn->guard = (struct operand){.type = TYPE_PRED, .invert = reader_accept(reader, '!')};
        if (!read_name(reader, &reader->values, "a predicate's name", &insn->guard))
            return false;
    }
    const char *mnemonic = reader->token->text;
    if (!reader_expect(reader, TOKEN_NAME, "an operation") ||
        !mnemonic_parse(mnemonic, &insn->operation, reader->error) ||
        !kir_form_settle(&insn->operation, reader->error) || !read_operands(reader, insn))
        return false;
    if (insn->operation.op == OP_SHFL && insn_sources(insn) == 2)
        insn->src[2] =
            operand_immediate(TYPE_U32, insn->operation.variant == VARIANT_UP ? 0 : WARP_LANES - 1);

    const char *vector = strstr(mnemonic, ".v2") ? "2" : strstr(mnemonic, ".v4") ? "4" : NULL;
    if (vector && insn->destinations + insn_sources(insn) != (unsigned)(*vector - '0'))
        return error_set(reader->error, ERROR_INPUT, "%s needs %s values in { }", mnemonic, vector);
    return true;
}
