#include "isa/kir/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/lanes/softfloat.h"
#include "isa/mnemonic.h"
#include "util/bits.h"

enum notation { WHOLE, REAL, RAW, RAW_F32, RAW_F64 };

bool kir_word_is_number(const char *word)
{
    return word_listed("inf nan true false", word);
}

static enum notation notation_of(const char *text)
{
    switch (text[0] == '0' ? tolower(text[1]) : 0) {
    case 'x':
    case 'b': return RAW;
    case 'f': return RAW_F32;
    case 'd': return RAW_F64;
    default: return word_listed("true false", text) || !strpbrk(text, ".eEn") ? WHOLE : REAL;
    }
}

static bool parse_digits(const char *text, enum notation notation, uint64_t *value)
{
    if (!isdigit(text[0])) {
        *value = text[0] == 't';
        return true;
    }
    const char *digits = notation == WHOLE ? text : text + 2;
    int base = notation == WHOLE ? 10 : tolower(text[1]) == 'b' ? 2 : 16;
    char *end;
    errno = 0;
    *value = strtoull(digits, &end, base);
    if (notation == RAW_F32 || notation == RAW_F64)
        return !*end && end - digits == (notation == RAW_F32 ? 8 : 16);
    return !errno && end > digits && (!*end || word_listed("u U", end));
}

enum type kir_number_type(const char *text, bool negative)
{
    enum notation notation = notation_of(text);
    uint64_t value = 0;
    if (notation != WHOLE && notation != RAW)
        return notation == RAW_F32 ? TYPE_F32 : TYPE_F64;
    parse_digits(text, notation, &value);
    if (negative)
        return value <= UINT64_C(1) << 31 ? TYPE_S32 : TYPE_S64;
    return value <= UINT32_MAX ? TYPE_U32 : TYPE_U64;
}

static bool real_bits(const char *text, double value, bool negative, enum type type, uint64_t *bits)
{
    unsigned width = type_table[type].bits / type_table[type].elements;
    enum type element = width == 64                                ? TYPE_F64
                        : width == 32                              ? TYPE_F32
                        : type == TYPE_BF16 || type == TYPE_BF16X2 ? TYPE_BF16
                                                                   : TYPE_F16;
    /* Going through a double would round twice. */
    *bits = real_nearest(element, width == 32 ? strtof(text, NULL) : value);
    bool overflows = isdigit(text[text[0] == '.']) && *bits == real_nearest(element, INFINITY);
    *bits |= (uint64_t)negative << (width - 1);
    if (type_table[type].elements == 2)
        *bits |= *bits << width;
    return width >= 16 && !overflows;
}

static bool whole_bits(uint64_t value, bool negative, enum type type, uint64_t *bits)
{
    unsigned width = type_table[type].bits;
    *bits = (negative ? -value : value) & low_bits(width);
    return value <= (negative ? UINT64_C(1) << (width - 1) : low_bits(width));
}

bool kir_number_parse(const char *text, bool negative, enum type type, uint64_t *bits,
                      struct error *error)
{
    enum notation notation = notation_of(text);
    enum type_kind kind = type_table[type].kind;
    uint64_t whole = 0;
    char *end;
    double real = strtod(text, &end);
    bool is_real = notation == REAL || (notation == WHOLE && kind == KIND_FLOAT);
    if (is_real ? *end && !word_listed("f F", end) : !parse_digits(text, notation, &whole))
        return error_set(error, ERROR_INPUT, "'%s' is not a number of up to 64 bits", text);

    bool fits;
    if (is_real && (kind == KIND_FLOAT || kind == KIND_BITS)) {
        fits = real_bits(text, real, negative, type, bits);
    } else if (is_real) {
        fits = real == floor(real) && real < 0x1p64 &&
               whole_bits((uint64_t)real, negative, type, bits);
    } else if (notation == RAW_F32 || notation == RAW_F64) {
        fits = type_table[type].bits == (notation == RAW_F32 ? 32 : 64);
        *bits = whole ^ (uint64_t)negative << (type_table[type].bits - 1);
    } else {
        fits = !(negative && kind == KIND_FLOAT) && whole_bits(whole, negative, type, bits);
    }
    return fits || error_set(error, ERROR_INPUT, "%s%s is not a value of type %s",
                             negative ? "-" : "", text, type_table[type].name);
}

/* The fewest digits that read back as the same bits. */
static bool format_real(enum type type, uint64_t bits, char text[NUMBER_SIZE])
{
    double value = type == TYPE_F32 ? f32_value(bits) : f64_value(bits);
    for (int digits = 6; digits <= 17 && !isnan(value); digits++) {
        int length = snprintf(text, NUMBER_SIZE, "%.*g", digits, value);
        if ((type == TYPE_F32 ? strtof(text, NULL) : strtod(text, NULL)) == value) {
            snprintf(text + length, NUMBER_SIZE - length, "%s", strpbrk(text, ".en") ? "" : ".0");
            return true;
        }
    }
    return false;
}

const char *kir_number_format(enum type type, uint64_t bits, char text[NUMBER_SIZE])
{
    const struct type_info *info = &type_table[type];
    unsigned width = info->bits ? info->bits : 64;
    bits &= low_bits(width);
    if (type == TYPE_PRED)
        return bits ? "true" : "false";
    if (type == TYPE_F32 || type == TYPE_F64) {
        if (!format_real(type, bits, text))
            snprintf(text, NUMBER_SIZE, "0%c%0*" PRIX64, width == 32 ? 'f' : 'd', (int)width / 4,
                     bits);
    } else if (info->kind == KIND_SIGNED && info->elements == 1 && bits >> (width - 1)) {
        snprintf(text, NUMBER_SIZE, "-%" PRIu64, -bits & low_bits(width));
    } else if (info->kind == KIND_FLOAT || bits >> (info->kind == KIND_BITS ? 8 : 24)) {
        snprintf(text, NUMBER_SIZE, "0x%" PRIx64, bits);
    } else {
        snprintf(text, NUMBER_SIZE, "%" PRIu64, bits);
    }
    return text;
}
