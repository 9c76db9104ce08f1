/* The tokens of a .kir file. */
#pragma once

#include <stdint.h>

#include "util/alloc.h"
#include "util/error.h"

/* Any other token is a punctuation mark, and its kind is that character. */
enum token_kind { TOKEN_END = 256, TOKEN_LINE_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING };

struct token {
    int kind;
    uint32_t line;
    char *text; /* a string's is without its quotes and escapes */
};

/* The last two are TOKEN_LINE_END and TOKEN_END. */
struct tokens {
    LIST(struct token) list;
    char *texts;
};

/* On failure, `line` says where. The tokens must be freed either way. */
bool kir_tokenize(const char *text, struct tokens *tokens, uint32_t *line, struct error *error);
void kir_tokens_free(struct tokens *tokens);

/* The letters that may follow a backslash in a string, and the characters that they stand for. */
#define ESCAPE_LETTERS "ntrabfv\\\"'"
#define ESCAPED_CHARACTERS "\n\t\r\a\b\f\v\\\"'"
