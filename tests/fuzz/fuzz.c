#include "tests/fuzz/fuzz.h"

#include <stdio.h>

#include "isa/print.h"
#include "util/bits.h"

char *fuzz_text(const uint8_t *bytes, size_t size)
{
    return text_slice((const char *)bytes, size);
}

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static const char path[] = "input";
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        abort();
    return path;
}

bool fuzz_explained(bool succeeded, const struct error *error)
{
    if (!succeeded && (error->kind == ERROR_NONE || !*error->message))
        abort();
    return succeeded;
}

void fuzz_module(struct module *module, const struct error *error)
{
    enum { MOST_KERNELS = 4 };
    if (!fuzz_explained(module, error))
        return;
    for (size_t entry = 0; entry < min_u64(module->entries.count, MOST_KERNELS); entry++) {
        struct error reason = {0};
        const struct kernel *kernel = module_kernel(module, entry, &reason);
        if (fuzz_explained(kernel, &reason))
            free(kernel_format(kernel, NULL, NULL));
    }
    module_free(module);
}
