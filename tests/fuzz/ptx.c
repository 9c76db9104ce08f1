/* The PTX reader, with the passes. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {0};
    char *text = fuzz_text(bytes, size);
    fuzz_module(ptx_read("input", text, &error), &error);
    free(text);
    return 0;
}
