#include "report/letters.h"

void letters_add(struct text *text, const void *bytes, size_t size)
{
    const unsigned char *from = bytes;
    char *letters = text_extend(text, 2 * size);
    for (size_t i = 0; i < size; i++) {
        letters[2 * i] = (char)('a' + from[i] / 16);
        letters[2 * i + 1] = (char)('a' + from[i] % 16);
    }
}

void letters_read(const char *letters, void *bytes, size_t size)
{
    unsigned char *to = bytes;
    for (size_t i = 0; i < size; i++)
        to[i] = (unsigned char)((letters[2 * i] - 'a') * 16 + (letters[2 * i + 1] - 'a'));
}
