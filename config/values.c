/* Elements of buffers, and the recipes that fill them. */
#include "config/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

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

/* C has no portable 16-bit floats, so these two are taken apart by hand. */
struct half_format {
    int fraction_bits, bias;
    uint64_t infinity;
};
enum { HALF_SIGN = 0x8000 };

static struct half_format half_format(enum type type)
{
    return type == TYPE_F16 ? (struct half_format){10, 15, 0x7c00}
                            : (struct half_format){7, 127, 0x7f80};
}

static double half_value(struct half_format format, uint64_t bits)
{
    uint64_t magnitude = bits & (HALF_SIGN - 1), fraction = bits & low_bits(format.fraction_bits);
    int exponent = (int)(magnitude >> format.fraction_bits);
    double value = ldexp((double)(fraction | (uint64_t)(exponent > 0) << format.fraction_bits),
                         (exponent ? exponent : 1) - format.bias - format.fraction_bits);
    if (magnitude >= format.infinity)
        value = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -value : value;
}

static uint64_t half_round(struct half_format format, double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    if (!isfinite(value))
        return sign | format.infinity | (isnan(value) ? 1u << (format.fraction_bits - 1) : 0);
    int exponent = (int)fmax(logb(value), 1 - format.bias);
    /* The leading bit, and any carry from rounding, add themselves to the exponent. */
    uint64_t digits = (uint64_t)nearbyint(ldexp(fabs(value), format.fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent + format.bias - 1) << format.fraction_bits) + digits;
    return sign | min_u64(magnitude, format.infinity);
}

union pun {
    uint64_t u64;
    uint32_t u32;
    double f64;
    float f32;
};

double element_value(enum type type, uint64_t bits)
{
    switch (type) {
    case TYPE_F64: return (union pun){.u64 = bits}.f64;
    case TYPE_F32: return (union pun){.u32 = bits}.f32;
    case TYPE_F16:
    case TYPE_BF16: return half_value(half_format(type), bits);
    default:
        return type_table[type].kind == KIND_SIGNED ? (double)sign_extended(type, bits)
                                                    : (double)bits;
    }
}

uint64_t element_round(enum type type, double value)
{
    switch (type) {
    case TYPE_F64: return (union pun){.f64 = value}.u64;
    case TYPE_F32: return (union pun){.f32 = (float)value}.u32;
    default: return half_round(half_format(type), value);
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
