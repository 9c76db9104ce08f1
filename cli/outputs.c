#include "cli/outputs.h"

#include <string.h>

#include "isa/source.h"
#include "report/views.h"
#include "util/file.h"

static const enum option_id outputs[] = {OPTION_HTML, OPTION_WARPS_CSV, OPTION_TRACE, OPTION_JSON,
                                         OPTION_CSV,  OPTION_JUNIT,     OPTION_RECORD};

static bool name_different_files(const struct arguments *arguments, enum option_id one,
                                 enum option_id other, struct error *error)
{
    if (!option_text(arguments, other))
        return true;
    char *path = path_resolved(option_text(arguments, one));
    char *other_path = path_resolved(option_text(arguments, other));
    bool different = strcmp(path, other_path) != 0;
    free(path);
    free(other_path);
    return different ||
           error_set(error, ERROR_INPUT, "--%s and --%s both name '%s'", option_table[one].name,
                     option_table[other].name, option_text(arguments, one));
}

/* With its file left out, as in `compare --csv *.yaml`, an option takes the first input's name. */
static bool spares_inputs(const struct arguments *arguments, enum option_id option,
                          struct error *error)
{
    const char *path = option_text(arguments, option);
    if (path_has_suffix(path, ".yaml") || path_has_suffix(path, ".yml") ||
        source_kind(path, error) != SOURCE_UNKNOWN)
        return error_set(error, ERROR_INPUT,
                         "--%s takes the file to write, but %s is named like a config or a kernel",
                         option_table[option].name, path);
    return option == OPTION_RECORD || name_different_files(arguments, option, OPTION_REPLAY, error);
}

bool outputs_writable(const struct arguments *arguments, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = option_text(arguments, outputs[i]);
        if (!path)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!name_different_files(arguments, outputs[i], outputs[earlier], error))
                return false;
        if (!spares_inputs(arguments, outputs[i], error) || !file_writable(path, error))
            return false;
    }
    return !option_text(arguments, OPTION_HTML) || page_available(error);
}

FILE *text_stream(const struct arguments *arguments)
{
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (strcmp(option_text(arguments, outputs[i]) ?: "", "-") == 0)
            return stderr;
    return stdout;
}

bool write_json_option(const struct arguments *arguments, const json_t *json, struct error *error)
{
    const char *path = option_text(arguments, OPTION_JSON);
    return !path || json_write(path, json, error);
}
