/* The types of a matrix's elements. Any of them is read as a complex double, which holds it
 * exactly, so that each operation is written once. */
#pragma once

#include <complex.h>

#include "isa/lanes/formats.h"

/* With cudaDataType's numbers. */
enum element {
    F32 = 0,
    F64 = 1,
    F16 = 2,
    I8 = 3,
    C32 = 4,
    C64 = 5,
    CI8 = 7,
    U8 = 8,
    I32 = 10,
    BF16 = 14,
    I64 = 24,
    E4M3 = 28,
    E5M2 = 29,
    TF32 = 32768, /* ours: an f32 that tensor cores round as they read it */
    CTF32,
};

typedef double complex number;

// clang-format off

/* X(element, name, bytes) */
#define ELEMENTS(X)                                                                              \
    X(F32, "f32", 4) X(F64, "f64", 8) X(F16, "f16", 2) X(I8, "s8", 1) X(C32, "complex f32", 8)   \
    X(C64, "complex f64", 16) X(CI8, "complex s8", 2) X(U8, "u8", 1) X(I32, "s32", 4)            \
    X(BF16, "bf16", 2) X(I64, "s64", 8) X(E4M3, "e4m3", 1) X(E5M2, "e5m2", 1) X(TF32, "tf32", 4) \
    X(CTF32, "complex tf32", 8)
#define AS_ELEMENT_NAME(element, name, bytes) type == element ? name :
#define AS_ELEMENT_BYTES(element, name, bytes) case element: return bytes;

// clang-format on

static inline const char *element_name(enum element type)
{
    return ELEMENTS(AS_ELEMENT_NAME) "an unknown type";
}

static inline int element_bytes(enum element type) /* 0 for an unknown type */
{
    switch (type) {
        ELEMENTS(AS_ELEMENT_BYTES)
    }
    return 0;
}

static inline bool is_complex(enum element type)
{
    return type == C32 || type == C64 || type == CI8 || type == CTF32;
}

static inline bool is_8_bit_float(enum element type)
{
    return type == E4M3 || type == E5M2;
}

static inline bool is_storable(enum element type) /* the others are only read */
{
    return element_bytes(type) && type != CI8 && type < TF32;
}

static inline enum element real_part(enum element type)
{
    return type == C32 ? F32 : type == C64 ? F64 : type;
}

static inline enum element complex_of(enum element type)
{
    return type == F32 ? C32 : type == F64 ? C64 : type;
}

/* A complex product would make a NaN of an infinite real number. */
ALWAYS_INLINE number times(number a, number b)
{
    return cimag(a) == 0 && cimag(b) == 0 ? creal(a) * creal(b) : a * b;
}

static inline number divided(number a, number b)
{
    return cimag(a) == 0 && cimag(b) == 0 ? creal(a) / creal(b) : a / b;
}

number element_read(enum element type, const void *bytes);
void element_write(enum element type, void *bytes, number value);

/* The same for many real numbers, which lie `step` elements apart. */
void elements_read(enum element type, const char *bytes, int64_t step, int64_t count,
                   double *restrict values);
void elements_write(enum element type, char *bytes, int64_t step, int64_t count,
                    const double *restrict values);
