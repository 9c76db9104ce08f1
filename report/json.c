/* Reading and writing JSON. */
#include "report/report.h"

#include <string.h>

#include "util/file.h"

enum { MAX_JSON_BYTES = 1 << 30 };

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = text_copy(text);
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

double json_number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool json_write(const char *path, const json_t *json, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    json_dumpf(json, output.stream, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', output.stream);
    return output_commit(&output, error);
}

json_t *json_read(const char *path, struct error *error)
{
    char *text = file_read_text(path, MAX_JSON_BYTES, error);
    json_error_t problem;
    json_t *json = text ? json_loads(text, JSON_REJECT_DUPLICATES, &problem) : NULL;
    if (text && !json)
        error_set(error, ERROR_INPUT, "%s:%d: %s", path, problem.line, problem.text);
    free(text);
    return json;
}
