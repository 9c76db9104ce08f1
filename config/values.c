/* Elements of buffers, and the recipes that fill them. */
#include "config/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "isa/lanes/softfloat.h"
#include "util/alloc.h"
#include "util/bits.h"
#include "util/names.h"

static const struct {
    enum type type;
    const char *numpy_name;
} element_types[] = {
    {TYPE_U8, "uint8"},    {TYPE_U16, "uint16"},    {TYPE_U32, "uint32"},  {TYPE_U64, "uint64"},
    {TYPE_S8, "int8"},     {TYPE_S16, "int16"},     {TYPE_S32, "int32"},   {TYPE_S64, "int64"},
    {TYPE_F16, "float16"}, {TYPE_BF16, "bfloat16"}, {TYPE_F32, "float32"}, {TYPE_F64, "float64"},
};

bool element_type(const char *name, enum type *type, struct error *error)
{
    error_set(error, ERROR_INPUT, "there is no type '%.80s'; the types are", name);
    struct nearest nearest = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(element_types); i++) {
        *type = element_types[i].type;
        const char *own = type_table[*type].name;
        bool as_in_rust = own[0] == 's' && name[0] == 'i' && strcmp(own + 1, name + 1) == 0;
        if (!strcasecmp(name, own) || !strcasecmp(name, element_types[i].numpy_name) || as_in_rust)
            return true;
        nearest_offer(&nearest, own);
        error_append(error, " %s", own);
    }
    return nearest_suggest(&nearest, error);
}

uint64_t element_bits(enum type type, const void *array, uint64_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * element_size(type), element_size(type));
    return bits;
}

void element_store(enum type type, void *array, uint64_t index, uint64_t bits)
{
    memcpy((char *)array + index * element_size(type), &bits, element_size(type));
}

static int64_t sign_extended(enum type type, uint64_t bits)
{
    unsigned unused = 64 - type_table[type].bits;
    return (int64_t)(bits << unused) >> unused;
}

static double half_value(enum type type, uint64_t bits)
{
    struct real real = real_unpack(type, bits);
    double size = real.kind == REAL_FINITE
                      ? ldexp((double)(uint64_t)real.significand, real.exponent)
                  : real.kind == REAL_NAN ? NAN
                                          : INFINITY;
    return real.negative ? -size : size;
}

/* A NaN is the host's quiet one, as in NumPy, and not the GPU's. */
static uint64_t half_round(enum type type, double value)
{
    uint64_t quiet = UINT64_C(1) << (format_of(type).fraction_bits - 1);
    return isnan(value) ? real_nearest(type, copysign(INFINITY, value)) | quiet
                        : real_nearest(type, value);
}

double element_value(enum type type, uint64_t bits)
{
    switch (type) {
    case TYPE_F64: return f64_value(bits);
    case TYPE_F32: return f32_value(bits);
    case TYPE_F16:
    case TYPE_BF16: return half_value(type, bits);
    default:
        return type_table[type].kind == KIND_SIGNED ? (double)sign_extended(type, bits)
                                                    : (double)bits;
    }
}

uint64_t element_round(enum type type, double value)
{
    switch (type) {
    case TYPE_F64: return f64_bits(value);
    case TYPE_F32: return f32_bits((float)value);
    default: return half_round(type, value);
    }
}

bool element_encode(enum type type, struct number number, uint64_t *bits, struct error *error)
{
    const struct type_info *info = &type_table[type];
    bool fits;
    if (info->kind == KIND_FLOAT) {
        *bits = element_round(type, number.real);
        fits = isinf(number.real) || !isinf(element_value(type, *bits));
    } else {
        uint64_t highest = low_bits(info->bits - (info->kind == KIND_SIGNED));
        uint64_t lowest = info->kind == KIND_UNSIGNED ? 0 : low_bits(info->bits - 1) + 1;
        *bits = (number.negative ? -number.magnitude : number.magnitude) & low_bits(info->bits);
        fits = number.whole && number.magnitude <= (number.negative ? lowest : highest);
    }
    char text[REAL_TEXT_SIZE];
    return fits || error_set(error, ERROR_INPUT, "%s does not fit in the type %s",
                             real_format(number.real, text), info->name);
}

const char *element_format(enum type type, uint64_t bits, char text[ELEMENT_TEXT_SIZE])
{
    if (type_table[type].kind == KIND_SIGNED) {
        snprintf(text, ELEMENT_TEXT_SIZE, "%" PRId64, sign_extended(type, bits));
    } else if (type_table[type].kind != KIND_FLOAT) {
        snprintf(text, ELEMENT_TEXT_SIZE, "%" PRIu64, bits);
    } else {
        double value = element_value(type, bits);
        /* Enough digits that 1200 does not become 1.2e+03. */
        int digits = fabs(value) >= 1 && fabs(value) < 1e9 ? (int)log10(fabs(value)) + 1 : 1;
        do
            snprintf(text, ELEMENT_TEXT_SIZE, "%.*g", digits, value);
        while (digits++ < 17 && element_round(type, strtod(text, NULL)) != bits);
    }
    return text;
}

static uint64_t random_element(const struct contents *contents, enum type type, uint64_t index)
{
    uint64_t state = scramble(contents->seed) + scramble(index), random = random_next(&state);
    if (type_table[type].kind != KIND_FLOAT)
        return contents->low + (uint64_t)((unsigned __int128)random * contents->span >> 64);
    double low = element_value(type, contents->low), high = element_value(type, contents->span);
    double fraction = (double)(random >> 11) * 0x1p-53;
    uint64_t bits = element_round(type, low * (1 - fraction) + high * fraction);
    double value = element_value(type, bits);
    return low <= value && value < high ? bits : contents->low;
}

void contents_generate(const struct contents *contents, enum type type, uint64_t first,
                       uint64_t count, void *out)
{
    if (contents->kind == CONTENTS_ARRAY) {
        memcpy(out, (char *)contents->array + first * element_size(type),
               count * element_size(type));
        return;
    }
    bool is_float = type_table[type].kind == KIND_FLOAT;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = contents->low;
        if (contents->kind == CONTENTS_RANDOM)
            bits = random_element(contents, type, first + i);
        else if (contents->kind == CONTENTS_IOTA)
            bits = is_float ? element_round(type, (double)(first + i)) : first + i;
        element_store(type, out, i, bits);
    }
}
