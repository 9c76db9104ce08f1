#include "isa/kir/lexer.h"

#include <ctype.h>
#include <string.h>

#include "util/file.h"

enum { LONGEST_WORD = 1024 };

struct lexer {
    const char *at;
    char *out; /* where the next token's text goes */
    uint32_t line;
    unsigned open_lists; /* inside which a line's end is a mere space */
    struct error *error;
};

static bool is_word_character(char c)
{
    return isascii(c) && (isalnum(c) || c == '_' || c == '$' || c == '.');
}

static bool at_line_end(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

static bool skip_block_comment(struct lexer *lexer)
{
    const char *end = strstr(lexer->at + 2, "*/");
    if (!end)
        return error_set(lexer->error, ERROR_INPUT, "this comment has no end");
    for (; lexer->at < end + 2; lexer->at++)
        lexer->line += at_line_end(lexer->at);
    return true;
}

static bool skip_space(struct lexer *lexer)
{
    static const char no_break_space[] = "\xc2\xa0"; /* comes with code copied from a web page */
    for (;;) {
        const char *at = lexer->at;
        if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            lexer->at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            if (!skip_block_comment(lexer))
                return false;
        } else if (strncmp(at, no_break_space, 2) == 0) {
            lexer->at += 2;
        } else if (*at && strchr(" \t\f\r\n", *at) && (lexer->open_lists || !at_line_end(at))) {
            lexer->line += at_line_end(lexer->at++);
        } else {
            return true;
        }
    }
}

static bool read_word(struct lexer *lexer, bool number)
{
    const char *start = lexer->at++;
    bool decimal = number && !(start[0] == '0' && start[1] && strchr("xXfFdDbB", start[1]));
    while (is_word_character(*lexer->at) ||
           (decimal && tolower(lexer->at[-1]) == 'e' && (*lexer->at == '-' || *lexer->at == '+')))
        lexer->at++;
    if (lexer->at - start > LONGEST_WORD)
        return error_set(lexer->error, ERROR_INPUT, "'%.20s...' is longer than %d characters",
                         start, LONGEST_WORD);
    lexer->out = mempcpy(lexer->out, start, lexer->at - start);
    return true;
}

static bool read_string(struct lexer *lexer)
{
    for (lexer->at++; *lexer->at != '"'; lexer->at++) {
        char c = *lexer->at;
        if (!c || c == '\n' || c == '\r')
            return error_set(lexer->error, ERROR_INPUT, "this string has no closing quote");
        if (c == '\\') {
            const char *letters = ESCAPE_LETTERS, *found = strchrnul(letters, *++lexer->at);
            if (!*found)
                return error_set(lexer->error, ERROR_INPUT,
                                 "a backslash in a string must be followed by one of %s", letters);
            c = ESCAPED_CHARACTERS[found - letters];
        }
        *lexer->out++ = c;
    }
    lexer->at++;
    return true;
}

static bool read_mark(struct lexer *lexer)
{
    unsigned char c = *lexer->at++;
    if (!strchr(",:;()[]{}@!~|+-*=", c))
        return isascii(c) && isgraph(c)
                   ? error_set(lexer->error, ERROR_INPUT, "unexpected '%c'", c)
                   : error_set(lexer->error, ERROR_INPUT,
                               "unexpected byte 0x%02x; only comments and strings may hold more "
                               "than plain ASCII",
                               c);
    if (c == '(' || c == '{')
        lexer->open_lists++;
    if ((c == ')' || c == '}') && lexer->open_lists)
        lexer->open_lists--;
    *lexer->out++ = (char)c;
    return true;
}

static bool read_token(struct lexer *lexer, struct token *token)
{
    const char *at = lexer->at;
    *token = (struct token){*at, lexer->line, lexer->out};
    bool ok = true;
    if (!*at || at_line_end(at)) {
        token->kind = TOKEN_LINE_END;
        lexer->at += *at != '\0';
        lexer->line++;
    } else if (*at == '"') {
        token->kind = TOKEN_STRING;
        ok = read_string(lexer);
    } else if (*at == '%' || is_word_character(*at)) {
        token->kind = isdigit((unsigned char)at[*at == '.']) ? TOKEN_NUMBER : TOKEN_NAME;
        ok = read_word(lexer, token->kind == TOKEN_NUMBER);
    } else {
        ok = read_mark(lexer);
    }
    *lexer->out++ = '\0';
    return ok;
}

bool kir_tokenize(const char *text, struct tokens *tokens, uint32_t *line, struct error *error)
{
    text += byte_order_mark(text);
    *tokens = (struct tokens){.texts = NEW_ARRAY(char, 2 * strlen(text) + 2)};
    struct lexer lexer = {.at = text, .out = tokens->texts, .line = 1, .error = error};
    for (bool more = true; more;) {
        bool ok = skip_space(&lexer);
        more = *lexer.at;
        *line = lexer.line;
        if (!ok || !read_token(&lexer, LIST_ADD(tokens->list)))
            return false;
    }
    *LIST_ADD(tokens->list) = (struct token){TOKEN_END, *line, lexer.out};
    return true;
}

void kir_tokens_free(struct tokens *tokens)
{
    free(tokens->list.items);
    free(tokens->texts);
}
