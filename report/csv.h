/* Comma-separated values, as in RFC 4180 but with plain line feeds. */
#pragma once

#include <stdio.h>

/* Writes one cell of text, and then `after`: a comma or a line feed. Text that a spreadsheet would
 * take for a formula gets an apostrophe in front; a plain number such as -1 is left alone. */
void csv_cell(FILE *out, const char *text, char after);
