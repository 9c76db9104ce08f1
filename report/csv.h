/* Comma-separated values, as in RFC 4180 but with plain line feeds. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Writes one cell of text, and then `after`: a comma or a line feed. Text that a spreadsheet would
 * take for a formula gets an apostrophe in front; a plain number such as -1 is left alone. */
void csv_cell(FILE *out, const char *text, char after);

/* A cell and a comma for each key of the "varied" of a run, a mean or a comparison. A heading is
 * varied.KEY, since a parameter may have the name of another column. */
void csv_varied_headings(FILE *out, const json_t *entry);
void csv_varied_values(FILE *out, const json_t *entry);
