#include "runtime/blas/elements.h"

/* A program's pointer need not be aligned. */
#define READ(type, index)                                                        \
    ({                                                                           \
        type held;                                                               \
        memcpy(&held, (const char *)bytes + (index) * sizeof held, sizeof held); \
        held;                                                                    \
    })
#define WRITE(type, value) memcpy(bytes, &(type){value}, sizeof(type))

static float nearest_tf32(uint32_t bits)
{
    uint32_t unit = 1 << TF32_PADDING, is_odd = bits >> TF32_PADDING & 1;
    return isnan(f32_value(bits)) ? NAN : f32_value((bits + unit / 2 - 1 + is_odd) & -unit);
}

/* An e4m3 is an f16 whose exponent has a bit less, and which has no infinity. */
static float e4m3_value(uint8_t bits)
{
    return (bits & 0x7f) == 0x7f ? NAN
                                 : f16_value((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 0x1p8f;
}

ALWAYS_INLINE number read_one(enum element type, const void *bytes)
{
    switch (type) {
    case F32: return READ(float, 0);
    case F64: return READ(double, 0);
    case F16: return f16_value(READ(uint16_t, 0));
    case BF16: return to_float(TYPE_BF16, READ(uint16_t, 0));
    case TF32: return nearest_tf32(READ(uint32_t, 0));
    case E4M3: return e4m3_value(READ(uint8_t, 0));
    case E5M2: return f16_value(READ(uint8_t, 0) << 8);
    case I8: return READ(int8_t, 0);
    case U8: return READ(uint8_t, 0);
    case I32: return READ(int32_t, 0);
    case I64: return READ(int64_t, 0);
    case C32: return READ(float complex, 0);
    case C64: return READ(double complex, 0);
    case CI8: return __builtin_complex((double)READ(int8_t, 0), (double)READ(int8_t, 1));
    case CTF32:
        return __builtin_complex(nearest_tf32(READ(uint32_t, 0)), nearest_tf32(READ(uint32_t, 1)));
    }
    return NAN;
}

static uint8_t saturated_8_bit_float(enum type type, float value)
{
    return real_round(type, real_unpack(TYPE_F32, f32_bits(value)), ROUND_RN, FLAG_SATFINITE);
}

static int64_t nearest_within(double value, double least, double most)
{
    return isnan(value) ? 0 : (int64_t)nearbyint(fmax(least, fmin(most, value)));
}

/* The narrow floats are rounded from an f32, which is what a card computes. */
ALWAYS_INLINE void write_one(enum element type, void *bytes, number value)
{
    double real = creal(value);
    switch (type) {
    case F32: WRITE(float, real); break;
    case F64: WRITE(double, real); break;
    case F16: WRITE(uint16_t, f16_bits(real)); break;
    case BF16: WRITE(uint16_t, bf16_bits(real)); break;
    case E4M3: WRITE(uint8_t, saturated_8_bit_float(TYPE_E4M3X2, real)); break;
    case E5M2: WRITE(uint8_t, saturated_8_bit_float(TYPE_E5M2X2, real)); break;
    case I8: WRITE(int8_t, nearest_within(real, INT8_MIN, INT8_MAX)); break;
    case U8: WRITE(uint8_t, nearest_within(real, 0, UINT8_MAX)); break;
    case I32: WRITE(uint32_t, nearest_within(real, -0x1p62, 0x1p62)); break; /* it wraps */
    case I64: WRITE(int64_t, nearest_within(real, -0x1p62, 0x1p62)); break;
    case C32: WRITE(float complex, value); break;
    case C64: WRITE(double complex, value); break;
    case CI8:
    case TF32:
    case CTF32: __builtin_trap(); /* see is_storable */
    }
}

number element_read(enum element type, const void *bytes)
{
    return read_one(type, bytes);
}

void element_write(enum element type, void *bytes, number value)
{
    write_one(type, bytes, value);
}

/* A loop is vectorised only where its type and its step are constants. */
#define EACH_ELEMENT(bytes_each, statement)                               \
    if (step == 1)                                                        \
        for (int64_t i = 0, stride = (bytes_each); i < count; i++)        \
            statement;                                                    \
    else                                                                  \
        for (int64_t i = 0, stride = step * (bytes_each); i < count; i++) \
            statement;

void elements_read(enum element type, const char *bytes, int64_t step, int64_t count,
                   double *restrict values)
{
#define AS_READING(element, name, size)                                              \
    case element:                                                                    \
        EACH_ELEMENT(size, values[i] = creal(read_one(element, bytes + i * stride))) \
        break;
    switch (type) {
        ELEMENTS(AS_READING)
    }
}

void elements_write(enum element type, char *bytes, int64_t step, int64_t count,
                    const double *restrict values)
{
#define AS_WRITING(element, name, size) \
    case element: EACH_ELEMENT(size, write_one(element, bytes + i * stride, values[i])) break;
    switch (type) {
        ELEMENTS(AS_WRITING)
    }
}
