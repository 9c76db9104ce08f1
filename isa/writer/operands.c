/* Operands in PTX, which has no operand modifiers, scaled indices or narrow values in wide
 * registers. */
#include <inttypes.h>
#include <stdio.h>

#include "isa/print.h"
#include "isa/writer/writer.h"
#include "util/bits.h"

const char *const bank_types[BANK_COUNT] = {"pred", "b16", "b32", "b64"};
const char *const bank_suffixes[BANK_COUNT] = {"p", "h", "r", "rd"};

struct word word_format(const char *format, ...)
{
    struct word word;
    va_list args;
    va_start(args, format);
    vsnprintf(word.text, sizeof word.text, format, args);
    va_end(args);
    return word;
}

void writer_emit(struct writer *writer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_add(&writer->body, "    %s", writer->guard.text);
    text_add_list(&writer->body, format, args);
    text_add(&writer->body, ";\n");
    va_end(args);
}

enum bank bank_of(enum type type)
{
    unsigned bits = type_table[type].bits;
    return bits == 1 ? BANK_PRED : bits <= 16 ? BANK_16 : bits == 32 ? BANK_32 : BANK_64;
}

static enum bank named_bank(enum type type)
{
    return bank_of(type) == BANK_16 ? BANK_32 : bank_of(type);
}

struct word writer_temporary(struct writer *writer, enum bank bank)
{
    return word_format("%%t%s%u", bank_suffixes[bank], writer->temporaries[bank]++);
}

struct word writer_parameter(enum type type, uint64_t offset)
{
    return word_format("%%a%s%" PRIu64, bank_suffixes[named_bank(type)], offset);
}

static struct word named_register(struct operand operand)
{
    return word_format("%%%s%u", bank_suffixes[named_bank(operand.type)], operand.index);
}

/* `operation temporary, value` and what follows. */
static struct word apply(struct writer *writer, enum bank bank, struct word operation,
                         struct word value, const char *rest)
{
    struct word result = writer_temporary(writer, bank);
    writer_emit(writer, "%s %s, %s%s", operation.text, result.text, value.text, rest);
    return result;
}

static struct word moved(struct writer *writer, enum bank bank, struct word value)
{
    return apply(writer, bank, word_format("mov.%s", bank_types[bank]), value, "");
}

void writer_symbol_name(struct text *text, const struct kernel *kernel, const struct symbol *symbol)
{
    /* No name in a .kir file has a `$`, and the host looks up the module's variables by name. */
    if (symbol->space != SPACE_GLOBAL && symbol->space != SPACE_CONST)
        text_add(text, "%s$", kernel->name);
    text_add(text, "%s", symbol->name);
}

static struct word symbol_address(struct writer *writer, uint32_t symbol, enum bank bank)
{
    struct word result = writer_temporary(writer, bank);
    struct text name = {0};
    writer_symbol_name(&name, writer->kernel, &writer->kernel->symbols.items[symbol]);
    writer_emit(writer, "mov.u%d %s, %s", bank == BANK_64 ? 64 : 32, result.text, name.bytes);
    free(text_finish(&name));
    return result;
}

static struct word immediate(struct writer *writer, struct operand operand)
{
    if (operand.type == TYPE_F32)
        return word_format("0f%08" PRIX64, operand.value);
    if (operand.type == TYPE_F64)
        return word_format("0d%016" PRIX64, operand.value);
    struct word number =
        word_format(operand.value >> 16 ? "0x%" PRIx64 : "%" PRIu64, operand.value);
    bool has_literals = operand.type != TYPE_PRED && type_table[operand.type].kind != KIND_FLOAT &&
                        type_table[operand.type].elements == 1;
    return has_literals ? number : moved(writer, bank_of(operand.type), number);
}

static struct word unmodified(struct writer *writer, struct operand operand)
{
    enum bank bank = named_bank(operand.type);
    struct word value;
    switch (operand.kind) {
    case OPERAND_IMMEDIATE: return immediate(writer, operand);
    case OPERAND_LABEL: return word_format("$" LABEL_PREFIX "%u", operand.index);
    case OPERAND_SYMBOL: return symbol_address(writer, operand.index, bank);
    case OPERAND_CONSTANT: value = writer_parameter(operand.type, operand.value); break;
    case OPERAND_SPECIAL:
        value = moved(writer, bank, word_format("%s", special_table[operand.index].name));
        break;
    default: value = named_register(operand);
    }
    return bank == bank_of(operand.type)
               ? value
               : apply(writer, BANK_16, word_format("cvt.u16.u32"), value, "");
}

/* PTX's abs and neg may change a NaN, where the IR's modifiers touch only the sign. */
static struct word change_signs(struct writer *writer, enum type type, struct word value,
                                bool clear)
{
    const struct type_info *info = &type_table[type];
    uint64_t signs = UINT64_C(1) << (info->bits - 1) | UINT64_C(1)
                                                           << (info->bits / info->elements - 1);
    return apply(writer, bank_of(type), word_format("%s.b%u", clear ? "and" : "xor", info->bits),
                 value,
                 word_format(", 0x%" PRIx64, clear ? ~signs & low_bits(info->bits) : signs).text);
}

struct word writer_source(struct writer *writer, struct operand operand)
{
    const struct type_info *type = &type_table[operand.type];
    enum bank bank = bank_of(operand.type);
    struct word value = unmodified(writer, operand);
    bool real = type->kind == KIND_FLOAT;
    if (operand.absolute)
        value = real ? change_signs(writer, operand.type, value, true)
                     : apply(writer, bank, word_format("abs.s%u", type->bits), value, "");
    if (operand.negate)
        value = real ? change_signs(writer, operand.type, value, false)
                     : apply(writer, bank, word_format("neg.s%u", type->bits), value, "");
    if (operand.invert)
        value = apply(writer, bank, word_format("not.%s", bank_types[bank]), value, "");
    return value;
}

static struct word address_part(struct writer *writer, struct operand operand, enum bank bank)
{
    if (operand.kind == OPERAND_SYMBOL)
        return symbol_address(writer, operand.index, bank);
    struct word value = writer_source(writer, operand);
    if (bank_of(operand.type) == bank)
        return value;
    bool is_signed = type_table[operand.type].kind == KIND_SIGNED;
    return apply(writer, bank,
                 word_format(bank == BANK_32 ? "cvt.u32.u64"
                             : is_signed     ? "cvt.s64.s32"
                                             : "cvt.u64.u32"),
                 value, "");
}

struct word writer_address(struct writer *writer, const struct address *at, enum space space)
{
    enum bank bank =
        space == SPACE_SHARED || space == SPACE_LOCAL || space == SPACE_CONST ? BANK_32 : BANK_64;
    int bits = bank == BANK_32 ? 32 : 64;
    int64_t offset = bank == BANK_32 ? (int32_t)at->offset : at->offset;
    struct word sum = at->base.kind == OPERAND_NONE ? moved(writer, bank, word_format("0"))
                                                    : address_part(writer, at->base, bank);
    if (at->index.kind != OPERAND_NONE) {
        bool widens = bank == BANK_64 && bank_of(at->index.type) == BANK_32;
        char sign = type_table[at->index.type].kind == KIND_SIGNED ? 's' : 'u';
        struct word scaled =
            apply(writer, bank,
                  widens ? word_format("mul.wide.%c32", sign) : word_format("mul.lo.s%d", bits),
                  address_part(writer, at->index, widens ? BANK_32 : bank),
                  word_format(", %u", at->scale).text);
        sum = apply(writer, bank, word_format("add.s%d", bits), sum,
                    word_format(", %s", scaled.text).text);
    }
    if (offset != (int32_t)offset) {
        sum = apply(writer, bank, word_format("add.s64"), sum,
                    word_format(", 0x%" PRIx64, (uint64_t)offset).text);
        offset = 0;
    }
    return offset ? word_format("[%s+%d]", sum.text, (int)offset) : word_format("[%s]", sum.text);
}

struct word writer_result(struct writer *writer, struct operand operand, enum type type)
{
    return operand.kind == OPERAND_NONE || bank_of(type) == BANK_16
               ? writer_temporary(writer, bank_of(type))
               : named_register(operand);
}

void writer_keep(struct writer *writer, struct operand operand, struct word result)
{
    if (operand.kind == OPERAND_NONE || bank_of(operand.type) != BANK_16)
        return;
    char sign = type_table[operand.type].kind == KIND_SIGNED ? 's' : 'u';
    writer_emit(writer, "cvt.%c32.%c%u %s, %s", sign, sign, type_table[operand.type].bits,
                named_register(operand).text, result.text);
}

void writer_bytes(struct text *text, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_add(text, "%s%u%s", i ? ", " : " = {", bytes[i], i + 1 == count ? "}" : "");
}
