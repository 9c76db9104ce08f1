#include "util/text.h"

#include <stdio.h>
#include <string.h>

#include "util/alloc.h"

void text_add_list(struct text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t room = text->capacity - text->length;
    size_t size = vsnprintf(room ? text->bytes + text->length : NULL, room, format, args) + 1;
    if (size > room) {
        text->bytes = list_grow(text->bytes, &text->capacity, text->length + size, 1);
        vsnprintf(text->bytes + text->length, size, format, again);
    }
    va_end(again);
    text->length += size - 1;
}

void text_add(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_add_list(text, format, args);
    va_end(args);
}

char *text_extend(struct text *text, size_t length)
{
    if (text->length + length >= text->capacity)
        text->bytes = list_grow(text->bytes, &text->capacity, text->length + length + 1, 1);
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    memcpy(text_extend(text, length), bytes, length);
}

char *text_finish(struct text *text)
{
    char *bytes = text->bytes ? text->bytes : text_copy("");
    *text = (struct text){0};
    return bytes;
}
