/* One source for every vector width. The files in Meson's `vector_sources` are compiled once for
 * each width, and name what they export with VECTOR_NAME. Other files declare those exports with
 * VECTOR_DECLARE and choose one with VECTOR_PICK. */
#pragma once

enum vector_width { VECTOR_PORTABLE, VECTOR_AVX2, VECTOR_AVX512, VECTOR_WIDTHS };

extern const char *const vector_width_names[VECTOR_WIDTHS];

/* The widest that this processor runs, or a narrower one that WARPSIM_VECTOR names. */
enum vector_width vector_width_best(void);

#define VECTOR_JOIN(name, width) name##_##width
#define VECTOR_EXPAND(name, width) VECTOR_JOIN(name, width)
#define VECTOR_NAME(name) VECTOR_EXPAND(name, VECTOR_WIDTH)

/* `type` is a function or object type with a one-word name. */
#define VECTOR_DECLARE(type, name) extern type name##_portable, name##_avx2, name##_avx512

#if defined(__x86_64__) && !defined(PORTABLE_ONLY)
#define VECTOR_PICK(name, width)               \
    ((width) == VECTOR_AVX512 ? &name##_avx512 \
     : (width) == VECTOR_AVX2 ? &name##_avx2   \
                              : &name##_portable)
#else
#define VECTOR_PICK(name, width) ((void)(width), &name##_portable)
#endif
