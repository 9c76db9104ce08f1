#include "report/csv.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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
