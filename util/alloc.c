#include "util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/bits.h"

static void *checked(void *memory)
{
    if (!memory) {
        fputs("warpsim: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *alloc_aligned(size_t size)
{
    size = round_up(size + 1, CACHE_LINE);
    return memset(checked(aligned_alloc(CACHE_LINE, size)), 0, size);
}

void *alloc_copy(const void *bytes, size_t size)
{
    void *copy = alloc_zeroed(1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *text_copy(const char *text)
{
    return checked(strdup(text));
}

char *text_slice(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

void *list_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    *capacity = max_u64(max_u64(needed, 2 * *capacity), 8);
    return checked(reallocarray(items, *capacity, size));
}
