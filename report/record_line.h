/* A record as one line of text, for another process of the same build. */
#pragma once

#include "report/record.h"

/* Adds no line break. The line begins with a letter, which no JSON object does. */
void record_line_add(struct text *line, const struct work_record *record);

/* False for any other line, and for one that was cut short. */
bool record_line_read(const char *line, size_t length, struct work_record *record);
