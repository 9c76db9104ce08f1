/* A string built piece by piece. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct text { /* empty when zeroed */
    char *bytes;
    size_t length, capacity;
};

__attribute__((format(printf, 2, 3))) void text_add(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_add_list(struct text *text, const char *format,
                                                         va_list args);

void text_append(struct text *text, const char *bytes, size_t length);

/* Lengthens the text, and returns the place of the new bytes for the caller to fill. */
char *text_extend(struct text *text, size_t length);

/* Hands over the string, and leaves the text empty. */
__attribute__((returns_nonnull)) char *text_finish(struct text *text);
