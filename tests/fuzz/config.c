/* The readers of configs and of GPU descriptions. */
#include "config/config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {0};
    struct settings settings;
    const char *path = fuzz_file(bytes, size);
    struct config *config = config_read(path, (struct config_options){0}, &error);
    if (fuzz_explained(config, &error)) {
        if (settings_load(&settings, DEFAULT_GPU, &error))
            fuzz_explained(config_set(config, &settings, &error), &error);
        config_free(config);
    }
    error = (struct error){0};
    char *text = fuzz_text(bytes, size);
    if (fuzz_explained(settings_parse(&settings, path, text, &error), &error))
        fuzz_explained(settings_check(&settings, &error), &error);
    free(text);
    return 0;
}
