#include "report/csv.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static bool is_formula(const char *text)
{
    char *after_number;
    (void)strtod(text, &after_number);
    bool is_number = !*after_number && !text[strspn(text, "+-.0123456789eE")];
    return !is_number && strspn(text + strspn(text, " "), "=+-@\t\r") > 0;
}

void csv_cell(FILE *out, const char *text, char after)
{
    bool formula = is_formula(text);
    /* Some spreadsheets split at semicolons or tabs. */
    const char *quote = formula || strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(out, "%s%s", quote, formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fprintf(out, "%s%c", quote, after);
}

void csv_varied_headings(FILE *out, const json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(entry, "varied"), key, value) {
        char *heading = text_format("varied.%s", key);
        csv_cell(out, heading, ',');
        free(heading);
    }
}

void csv_varied_values(FILE *out, const json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(entry, "varied"), key, value)
        csv_cell(out, json_string_value(value), ',');
}
