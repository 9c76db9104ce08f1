#include "cli/kernel_file.h"

struct module *kernel_file_open(const struct arguments *arguments, bool as_written,
                                struct error *error)
{
    struct source_options options = {0};
    if (!isa_from(arguments, &options.isa, error))
        return NULL;
    char *note = NULL;
    struct module *module = (as_written ? source_open_as_written : source_open)(
        arguments->operands.items[0], options, &note, error);
    if (note)
        fprintf(stderr, "warpsim: %s\n", note);
    free(note);
    return module;
}

bool no_kernel_options(const struct arguments *arguments, struct error *error)
{
    static const enum option_id options[] = {OPTION_ISA, OPTION_ENTRY, OPTION_AS};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (option_text(arguments, options[i]))
            return error_set(error, ERROR_INPUT, "--%s needs a kernel file",
                             option_table[options[i]].name);
    return true;
}
