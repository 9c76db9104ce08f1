/* What each name in a kernel stands for. */
#include <string.h>

#include "isa/kir.h"
#include "isa/kir/forms.h"
#include "isa/kir/number.h"
#include "isa/kir/reader.h"
#include "isa/mnemonic.h"
#include "util/bits.h"
#include "util/names.h"

static struct name *scope_find(const struct scope *scope, const char *text)
{
    struct name *name;
    HASH_FIND_STR(scope->table, text, name);
    return name;
}

struct name *scope_name(struct scope *scope, const char *text)
{
    struct name *name = scope_find(scope, text);
    if (name)
        return name;
    name = NEW(struct name);
    *name = (struct name){.text = text, .number = scope->list.count};
    for (unsigned special = 0; *text == '%' && special < PTX_SPECIALS; special++)
        if (strcmp(text, special_table[special].name) == 0)
            *name = (struct name){text, NAME_SPECIAL, special_table[special].type, special,
                                  .number = name->number};
    *LIST_ADD(scope->list) = name;
    HASH_ADD_KEYPTR(hh, scope->table, text, strlen(text), name);
    return name;
}

void scope_clear(struct scope *scope)
{
    HASH_CLEAR(hh, scope->table);
    EACH_ITEM (name, scope->list)
        free(*name);
    free(scope->list.items);
    *scope = (struct scope){0};
}

struct name *reader_declare(struct reader *reader, struct scope *scope, const char *text,
                            enum name_kind kind)
{
    struct name *name = scope_name(scope, text);
    bool plain = !strpbrk(text, ".%$") && !kir_word_is_number(text) && strcmp(text, "_") != 0;
    if (kind != NAME_LABEL && !plain) {
        error_set(reader->error, ERROR_INPUT,
                  "'%s' cannot be declared; use a name of letters, digits and '_'", text);
        return NULL;
    }
    if (name->kind != NAME_UNKNOWN) {
        error_set(reader->error, ERROR_INPUT, "'%s' is already defined, on line %u", text,
                  name->line);
        return NULL;
    }
    name->kind = kind;
    name->line = reader->line;
    return name;
}

static const struct name *file_array(const struct reader *reader, const char *text)
{
    const struct name *name = scope_find(&reader->file, text);
    return name && name->kind == NAME_ARRAY ? name : NULL;
}

static bool wrong_width(struct reader *reader, const struct name *name, enum type wanted)
{
    error_set(reader->error, ERROR_INPUT, "'%s' is %s", name->text, type_width_name(name->type));
    if (name->line)
        error_append(reader->error, " (see line %u)", name->line);
    return error_append(reader->error, ", but this needs %s; %s makes one", type_width_name(wanted),
                        wanted == TYPE_PRED       ? "setp"
                        : name->type == TYPE_PRED ? "selp"
                                                  : "cvt");
}

bool reader_write_value(struct reader *reader, const char *text, struct operand *operand)
{
    struct kernel *kernel = reader->kernel;
    struct name *name = scope_name(&reader->values, text);
    if (name->kind == NAME_UNKNOWN && !file_array(reader, text)) {
        uint32_t *used = operand->type == TYPE_PRED ? &kernel->predicates : &kernel->registers;
        name->kind = NAME_VALUE;
        name->type = operand->type;
        name->line = reader->line;
        name->index = *used;
        *used += type_words(name->type);
        *LIST_ADD(kernel->names) =
            (struct value_name){text_copy(text), operand_register(name->type, name->index)};
    }
    *operand = operand_register(operand->type, name->number);
    if (name->kind != NAME_VALUE)
        return error_set(reader->error, ERROR_INPUT,
                         "'%s' is %s and cannot be written; give the result another name", text,
                         name->kind == NAME_PARAM     ? "a parameter"
                         : name->kind == NAME_SPECIAL ? "a special register"
                                                      : "an array");
    if (!types_fit(name->type, operand->type))
        return error_set(
            reader->error, ERROR_INPUT,
            "'%s' is %s (see line %u) and cannot hold %s; give the result another name", text,
            type_width_name(name->type), name->line, type_width_name(operand->type));
    return true;
}

static void offer_names(struct nearest *nearest, const struct scope *scope)
{
    EACH_ITEM (name, scope->list)
        if ((*name)->kind != NAME_UNKNOWN && (*name)->kind != NAME_KERNEL)
            nearest_offer(nearest, (*name)->text);
}

static bool unknown_value(struct reader *reader, const char *text)
{
    struct nearest nearest = {.wanted = text};
    offer_names(&nearest, &reader->values);
    offer_names(&nearest, &reader->file);
    for (unsigned special = 0; special < PTX_SPECIALS; special++)
        nearest_offer(&nearest, special_table[special].name);
    error_set(reader->error, ERROR_INPUT,
              *text == '%' ? "unknown special register '%s'" : "'%s' is read but never written",
              text);
    return nearest_suggest(&nearest, reader->error);
}

static bool resolve_label(struct reader *reader, struct operand *operand)
{
    const struct name *label = reader->labels.list.items[operand->index];
    operand->index = label->index;
    if (label->kind == NAME_LABEL)
        return true;
    struct nearest nearest = {.wanted = label->text};
    offer_names(&nearest, &reader->labels);
    error_set(reader->error, ERROR_INPUT, "there is no label '%s'", label->text);
    return nearest_suggest(&nearest, reader->error);
}

/* An array of the file becomes one of the kernel's symbols when it is first used. */
static struct name *name_of(struct reader *reader, struct operand operand)
{
    struct name *name = reader->values.list.items[operand.index];
    const struct name *array = name->kind == NAME_UNKNOWN ? file_array(reader, name->text) : NULL;
    if (array) {
        const struct variable *variable = &reader->module->variables.items[array->index];
        name->kind = NAME_ARRAY;
        name->index = reader->kernel->symbols.count;
        *LIST_ADD(reader->kernel->symbols) =
            (struct symbol){text_copy(name->text), variable->space,  variable->size,
                            variable->align,       variable->offset, array->index};
    }
    return name;
}

static bool check_modifiers(struct reader *reader, struct operand operand)
{
    const struct type_info *type = &type_table[operand.type];
    bool real = type->kind == KIND_FLOAT && type->bits / type->elements >= 16;
    bool whole = type->kind != KIND_FLOAT && type->bits >= 16 && type->elements == 1;
    const char *bad = operand.absolute && !real && !(whole && type->kind == KIND_SIGNED) ? "|x|"
                      : operand.negate && !real && !whole                                ? "-x"
                      : operand.invert && type->kind == KIND_FLOAT                       ? "~x"
                                                                                         : NULL;
    return !bad ||
           error_set(reader->error, ERROR_INPUT, "%s has no meaning for type %s", bad, type->name);
}

/* Of a value whose place has no type. A narrow integer has been extended already. */
static enum type own_type(const struct name *name)
{
    const struct type_info *type = &type_table[name->type];
    if (name->kind != NAME_VALUE || name->type == TYPE_PRED || type->kind == KIND_FLOAT ||
        type->bits >= 32)
        return name->type;
    return type->kind == KIND_SIGNED ? TYPE_S32 : TYPE_U32;
}

static bool resolve_array(struct reader *reader, const struct name *name, struct operand *operand)
{
    bool global = reader->kernel->symbols.items[name->index].space == SPACE_GLOBAL;
    operand->kind = OPERAND_SYMBOL;
    if (!operand->type)
        operand->type = global ? TYPE_U64 : TYPE_U32;
    const struct type_info *type = &type_table[operand->type];
    return (type->kind != KIND_FLOAT && type->bits >= (global ? 64 : 32)) ||
           error_set(reader->error, ERROR_INPUT,
                     "'%s' is an array, whose address is no %s; ld reads what it holds", name->text,
                     type->name);
}

static bool resolve_param(struct reader *reader, const struct name *name, struct operand *operand)
{
    const struct param *param = &reader->kernel->params.items[name->index];
    operand->kind = OPERAND_CONSTANT;
    operand->index = PARAM_BANK;
    operand->value = param->offset;
    if (!param->type)
        return error_set(reader->error, ERROR_INPUT, "'%s' is a struct; read it with ld.param",
                         name->text);
    if (param->size < 4 && type_table[operand->type].bits > 8 * param->size)
        return error_set(reader->error, ERROR_INPUT, "'%s' has only %u bits; widen it with cvt",
                         name->text, 8 * param->size);
    return true;
}

static bool resolve_value(struct reader *reader, struct operand *operand)
{
    const struct name *name = name_of(reader, *operand);
    operand->index = name->index;
    if (name->kind == NAME_UNKNOWN)
        return unknown_value(reader, name->text);
    if (name->kind == NAME_ARRAY)
        return resolve_array(reader, name, operand);
    if (!operand->type) {
        operand->type = own_type(name);
        if (name->kind == NAME_PARAM && name->type && type_table[name->type].bits < 32)
            operand->type = TYPE_U32; /* and so too wide for it */
    }
    if (name->kind == NAME_SPECIAL)
        operand->kind = OPERAND_SPECIAL;
    if (name->kind == NAME_PARAM && !resolve_param(reader, name, operand))
        return false;
    return types_fit(name->type, operand->type) || wrong_width(reader, name, operand->type);
}

static bool resolve_operand(struct reader *reader, struct operand *operand)
{
    if (operand->kind == OPERAND_LABEL)
        return resolve_label(reader, operand);
    if (operand->kind == OPERAND_REGISTER && !resolve_value(reader, operand))
        return false;
    return operand->kind == OPERAND_NONE || check_modifiers(reader, *operand);
}

/* In a parameter's own space, its name is its address. */
static bool resolve_address_part(struct reader *reader, enum space space, struct operand *part)
{
    struct kernel *kernel = reader->kernel;
    struct name *name = part->kind == OPERAND_REGISTER ? name_of(reader, *part) : NULL;
    if (!name || name->kind != NAME_PARAM || (name->type && space != SPACE_PARAM))
        return resolve_operand(reader, part);
    const struct param *param = &kernel->params.items[name->index];
    if (!name->symbol) {
        *LIST_ADD(kernel->symbols) =
            (struct symbol){text_copy(param->name), SPACE_PARAM, param->size,
                            kir_alignment(param->size), param->offset};
        name->symbol = kernel->symbols.count;
    }
    *part = (struct operand){.kind = OPERAND_SYMBOL, .type = TYPE_U32, .index = name->symbol - 1};
    return true;
}

/* The space of an access that names none is that of its array. */
static bool settle_space(struct reader *reader, struct operation *operation, enum space space,
                         const struct symbol *array)
{
    const struct op_info *info = &op_table[operation->op];
    if (space == array->space)
        return true;
    if (space != SPACE_GENERIC || !word_listed(info->modifiers, space_names[array->space]))
        return error_set(reader->error, ERROR_INPUT,
                         "'%s' is in %s memory, which this %s cannot reach", array->name,
                         space_names[array->space], info->name);
    operation->space = array->space;
    return kir_form_settle(operation, reader->error);
}

static bool resolve_address(struct reader *reader, struct insn *insn, unsigned which)
{
    struct address *at = &insn->at[which];
    enum space space = address_space(insn->operation, which);
    if (!resolve_address_part(reader, space, &at->base) ||
        !resolve_address_part(reader, at->base.kind == OPERAND_SYMBOL ? SPACE_GENERIC : space,
                              &at->index))
        return false;
    if (at->scale == 1 && at->base.kind != OPERAND_SYMBOL &&
        (at->index.kind == OPERAND_SYMBOL ||
         type_words(at->index.type) > type_words(at->base.type))) {
        struct operand base = at->index;
        at->index = at->base;
        at->base = base;
    }
    if (at->index.kind == OPERAND_SYMBOL)
        return error_set(reader->error, ERROR_INPUT, "an array cannot be an index");
    if (type_table[at->base.type].kind == KIND_FLOAT ||
        type_table[at->index.type].kind == KIND_FLOAT)
        return error_set(reader->error, ERROR_INPUT,
                         "an address cannot hold a float; convert it with cvt");
    if (at->base.kind == OPERAND_SYMBOL)
        return settle_space(reader, &insn->operation, space,
                            &reader->kernel->symbols.items[at->base.index]);
    return space != SPACE_PARAM || error_set(reader->error, ERROR_INPUT,
                                             "ld.param needs a parameter's name in its address");
}

static bool resolve_insn(struct reader *reader, struct insn *insn)
{
    reader->line = insn->line;
    if (!resolve_operand(reader, &insn->guard))
        return false;
    for (unsigned i = 0; i < op_addresses(insn->operation.op); i++)
        if (!resolve_address(reader, insn, i))
            return false;
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        if (!resolve_operand(reader, &insn->src[i]))
            return false;
    for (unsigned i = 0; i < insn->destinations; i++)
        if (!resolve_operand(reader, &insn->dst[i]))
            return false;
    return insn_verify(insn, reader->error) && kir_form_check(insn, reader->error);
}

bool reader_resolve_kernel(struct reader *reader)
{
    EACH_ITEM (insn, reader->kernel->insns)
        if (!resolve_insn(reader, insn))
            return false;
    if (reader->kernel->names.count)
        qsort(reader->kernel->names.items, reader->kernel->names.count, sizeof(struct value_name),
              value_name_order);
    return true;
}
