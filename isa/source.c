/* Chooses the form in which a kernel file runs, and reads it. */
#include "isa/source.h"

#include "isa/kir.h"

typedef struct module *text_reader(const char *name, const char *text, struct error *error);

/* Frees the text, which may be NULL after an error. */
static struct module *read_text(text_reader *reader, const char *path, char *text,
                                struct error *error)
{
    struct module *module = text ? reader(path, text, error) : NULL;
    free(text);
    return module;
}

struct module *source_open(const char *path, struct source_options options, char **note,
                           struct error *error)
{
    enum source_kind kind = source_kind(path, error);
    if (kind == SOURCE_KIR && options.isa == CHOOSE_DEFAULT)
        return read_text(kir_read, path, source_text(path, error), error);
    if (options.isa == CHOOSE_PTX || (kind == SOURCE_PTX && options.isa == CHOOSE_DEFAULT))
        return read_text(ptx_read, path, source_ptx(path, options, error), error);

    size_t size;
    void *cubin = source_cubin(path, options, SIMULATED_CAPABILITY, &size, error);
    if (!cubin)
        return NULL;
    struct module *module = cubin_read(path, cubin, size, error);
    free(cubin);
    if (module || kind != SOURCE_CUDA || options.isa == CHOOSE_SASS)
        return module;
    struct error reason = *error;
    module = read_text(ptx_read, path, source_ptx(path, options, error), error);
    if (module && note)
        *note = text_copy(reason.message);
    return module;
}

struct module *source_open_as_written(const char *path, struct source_options options, char **note,
                                      struct error *error)
{
    if (source_kind(path, error) == SOURCE_KIR && options.isa == CHOOSE_DEFAULT)
        return read_text(kir_parse, path, source_text(path, error), error);
    return source_open(path, options, note, error);
}
