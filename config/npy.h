/* NumPy's .npy files. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "isa/ops.h"
#include "util/error.h"

enum { MAX_DIMENSIONS = 32 };
struct shape {
    unsigned dimensions;
    uint64_t sizes[MAX_DIMENSIONS];
};

/* Little-endian and in C order, whatever the file was. */
struct npy_array {
    enum type type;
    uint64_t count;
    struct shape shape;
    void *elements; /* the caller frees them */
};

/* `name` is the file that errors speak of. */
bool npy_read(FILE *file, const char *name, struct npy_array *array, struct error *error);
bool npy_load(const char *path, struct npy_array *array, struct error *error);

/* NumPy has no bf16, so that is written as its bits, in u16. */
void npy_write(FILE *file, const struct npy_array *array);
