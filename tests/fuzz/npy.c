/* The reader of .npy files. */
#include "config/npy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {0};
    struct npy_array array;
    if (fuzz_explained(npy_load(fuzz_file(bytes, size), &array, &error), &error))
        free(array.elements);
    return 0;
}
