/* Reading and writing JSON. */
#include "report/report.h"

#include <math.h>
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

void json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

/* Four decimals are more than the model knows, and keep reports readable. */
double four_decimals(double value)
{
    return round(value * 1e4) / 1e4;
}

void json_set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(four_decimals(value)));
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

static void write_plain(FILE *out, const json_t *json)
{
    json_dumpf(json, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static void write_batches(FILE *out, const json_t *list, int depth)
{
    struct entries_walk walk = {list};
    const char *before = "";
    fputc('[', out);
    for (const char *line; (line = entries_next_line(&walk)); before = ",")
        fprintf(out, "%s\n%*s%s", before, depth + 1, "", line);
    fprintf(out, "\n%*s]", depth, "");
    entries_walk_end(&walk);
}

/* As Jansson would indent it, but a long list gets one line for each entry. */
static void write_value(FILE *out, const json_t *json, int depth)
{
    if (!json_object_size(json) && !json_array_size(json)) {
        write_plain(out, json);
        return;
    }
    if (entries_are_batched(json)) {
        write_batches(out, json, depth);
        return;
    }
    const char *before = json_is_array(json) ? "[" : "{", *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value) {
        json_t *name = json_string(key);
        fprintf(out, "%s\n%*s", before, depth + 1, "");
        write_plain(out, name);
        json_decref(name);
        fputs(": ", out);
        write_value(out, value, depth + 1);
        before = ",";
    }
    EACH_ENTRY (entry, json) {
        fprintf(out, "%s\n%*s", before, depth + 1, "");
        write_value(out, entry, depth + 1);
        before = ",";
    }
    fprintf(out, "\n%*s%c", depth, "", json_is_array(json) ? ']' : '}');
}

bool json_write(const char *path, const json_t *json, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    write_value(output.stream, json, 0);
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
