/* What an operation's operands must be, and the check that they are. */
#include <string.h>

#include "isa/mnemonic.h"

static const char *source_letters(enum op op)
{
    const char *letters = strchr(op_table[op].operands, '=') + 1;
    return letters + strspn(letters, "ak");
}

static char nth_letter(const char *letters, unsigned index)
{
    for (const char *at = letters; *at && *at != '='; at++)
        if (*at != '?' && (index-- == 0 || at[1] == '*'))
            return *at;
    return 0;
}

char destination_letter(enum op op, unsigned index)
{
    return index < MAX_DESTINATIONS ? nth_letter(op_table[op].operands, index) : 0;
}

char source_letter(enum op op, unsigned index)
{
    return index < MAX_SOURCES ? nth_letter(source_letters(op), index) : 0;
}

unsigned op_addresses(enum op op)
{
    return strspn(strchr(op_table[op].operands, '=') + 1, "a");
}

enum space address_space(struct operation operation, unsigned which)
{
    return operation.op != OP_CP_ASYNC ? operation.space : which ? SPACE_GLOBAL : SPACE_SHARED;
}

static struct operand_count count_letters(const char *letters, unsigned limit)
{
    struct operand_count count = {0};
    for (const char *at = letters; *at && *at != '='; at++) {
        if (*at == '*') {
            count.vector = at[-1] != 'x';
            count.least = count.vector;
            count.most = count.vector ? 4 : limit;
        } else if (*at == '?') {
            count.least--;
        } else {
            count.least++;
            count.most++;
        }
    }
    return count;
}

struct operand_count destination_count(struct operation operation)
{
    return count_letters(op_table[operation.op].operands, MAX_DESTINATIONS);
}

struct operand_count source_count(struct operation operation)
{
    struct operand_count count = count_letters(source_letters(operation.op), MAX_SOURCES);
    bool last;
    switch (operation.op) {
    case OP_ATOM: last = operation.variant == VARIANT_CAS; break;
    case OP_SETP:
    case OP_SET: last = operation.variant != VARIANT_NONE; break;
    case OP_CVT:
        last = type_table[operation.type].elements > type_table[operation.second_type].elements;
        break;
    case OP_ADD:
        if (type_table[operation.type].kind != KIND_FLOAT)
            return count;
        last = false;
        break;
    default: return count;
    }
    count.least = count.most = count.least + last;
    return count;
}

static bool check_count(struct operand_count wanted, unsigned count, const char *what,
                        struct error *error)
{
    if (count >= wanted.least && count <= wanted.most && !(wanted.vector && count == 3))
        return true;
    if (wanted.vector)
        return error_set(error, ERROR_INPUT, "takes 1, 2 or 4 %ss, not %u", what, count);
    error_set(error, ERROR_INPUT, "takes %u", wanted.least);
    if (wanted.most > wanted.least)
        error_append(error, " to %u", wanted.most);
    return error_append(error, " %s%s, not %u", what, wanted.most == 1 ? "" : "s", count);
}

bool types_fit(enum type one, enum type other)
{
    return (one == TYPE_PRED) == (other == TYPE_PRED) && type_words(one) == type_words(other);
}

const char *type_width_name(enum type type)
{
    return type == TYPE_PRED       ? "a predicate"
           : type_words(type) == 2 ? "a 64-bit value"
           : type_words(type) == 1 ? "a 32-bit value"
                                   : "without a type";
}

/* What the operand should have been, or NULL. */
static const char *misfit(struct operation operation, char letter, struct operand operand)
{
    if ((letter == 'l') != (operand.kind == OPERAND_LABEL))
        return letter == 'l' ? "a label" : "a value";
    if (letter == 'i')
        return operand.kind == OPERAND_IMMEDIATE ? NULL : "a number";
    if (letter == 'x')
        return type_words(operand.type) ? NULL : "a value with a type";
    enum type type = operand_letter_type(operation, letter);
    return letter == 'l' || types_fit(type, operand.type) ? NULL : type_width_name(type);
}

static bool check_destinations(const struct insn *insn, struct error *error)
{
    if (!check_count(destination_count(insn->operation), insn->destinations, "result", error))
        return false;
    for (unsigned i = 0; i < MAX_DESTINATIONS; i++) {
        struct operand operand = insn->dst[i];
        if (operand.kind == OPERAND_NONE)
            continue;
        if (i >= insn->destinations)
            return error_set(error, ERROR_INPUT, "has a result past its count of results");
        const char *wanted =
            operand.kind == OPERAND_REGISTER || operand.kind == OPERAND_TEMPORARY
                ? misfit(insn->operation, destination_letter(insn->operation.op, i), operand)
                : "a register";
        if (wanted)
            return error_set(error, ERROR_INPUT, "needs %s for result %u", wanted, i + 1);
    }
    return true;
}

static bool check_sources(const struct insn *insn, struct error *error)
{
    unsigned count = insn_sources(insn);
    if (!check_count(source_count(insn->operation), count, "source", error))
        return false;
    for (unsigned i = 0; i < count; i++) {
        const char *wanted =
            misfit(insn->operation, source_letter(insn->operation.op, i), insn->src[i]);
        if (wanted)
            return error_set(error, ERROR_INPUT, "needs %s for source %u", wanted, i + 1);
    }
    return true;
}

static bool is_address_part(struct operand operand)
{
    return operand.kind == OPERAND_NONE || (operand.type != TYPE_PRED && type_words(operand.type));
}

static bool check_others(const struct insn *insn, struct error *error)
{
    const char *space = space_names[insn->operation.space];
    if (*space && !word_listed(op_table[insn->operation.op].modifiers, space))
        return error_set(error, ERROR_INPUT, "cannot %s .%s memory",
                         op_has(insn->operation.op, STORES) ? "write to" : "read", space);
    if (insn->guard.kind != OPERAND_NONE && insn->guard.type != TYPE_PRED)
        return error_set(error, ERROR_INPUT, "needs a predicate for its guard");
    for (size_t i = 0; i < COUNT_OF(insn->at); i++)
        if (!is_address_part(insn->at[i].base) || !is_address_part(insn->at[i].index))
            return error_set(error, ERROR_INPUT, "needs integers in its address");
    if (!insn->text && strchr(op_table[insn->operation.op].operands, 'k'))
        return error_set(error, ERROR_INPUT, "needs a string");
    return true;
}

bool insn_verify(const struct insn *insn, struct error *error)
{
    char name[MNEMONIC_SIZE];
    return (check_destinations(insn, error) && check_sources(insn, error) &&
            check_others(insn, error)) ||
           error_prefix(error, "%s ", mnemonic_format(insn->operation, name));
}
