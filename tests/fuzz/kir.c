/* The .kir reader, with the passes and the PTX writer. */
#include "isa/source.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {0};
    char *text = fuzz_text(bytes, size);
    struct module *module = kir_read("input", text, &error);
    if (module)
        free(kir_to_ptx("input", text, SIMULATED_CAPABILITY, &error));
    fuzz_module(module, &error);
    free(text);
    return 0;
}
