/* Bytes as text, two letters for each, so that they can go in a line or in a JSON string. */
#pragma once

#include "util/text.h"

void letters_add(struct text *text, const void *bytes, size_t size);

/* Reads twice `size` letters. Other characters give other bytes, and do no harm. */
void letters_read(const char *letters, void *bytes, size_t size);
