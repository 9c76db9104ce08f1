/* PTX's literals and constant expressions, which follow C's on 64-bit integers and doubles. */
#include <errno.h>

#include "isa/ir.h"
#include "isa/ptx/lexer.h"
#include "util/alloc.h"
#include "util/bits.h"
#include "util/number.h"

enum { MAX_NESTING = 200 };

static struct ptx_number from_double(double value)
{
    return (struct ptx_number){NUMBER_F64, f64_bits(value)};
}

static double to_double(struct ptx_number number)
{
    return number.kind == NUMBER_F32 ? f32_value(number.bits) : f64_value(number.bits);
}

static bool is_real(struct ptx_number number)
{
    return number.kind >= NUMBER_F32;
}

static struct ptx_number literal(struct lexer *lexer)
{
    struct token token = lexer->token;
    if (token.kind != TOKEN_NUMBER) {
        ptx_fail_expected(lexer, "a number");
        return (struct ptx_number){0};
    }
    const char *last = token.text + token.length;
    int prefix = token.text[0] == '0' && token.length > 2 ? token.text[1] | 0x20 : 0;
    struct ptx_number number = {0};
    char *end = NULL;
    errno = 0;
    if (prefix == 'f' || prefix == 'd') {
        number.kind = prefix == 'f' ? NUMBER_F32 : NUMBER_F64;
        if (token.length == (prefix == 'f' ? 10 : 18))
            number.bits = strtoull(token.text + 2, &end, 16);
    } else if (prefix != 'x' && strcspn(token.text, ".eE,; \n") < token.length) {
        number = from_double(decimal_read(token.text, &end));
        errno = 0;
    } else {
        number.bits =
            prefix == 'b' ? strtoull(token.text + 2, &end, 2) : strtoull(token.text, &end, 0);
        number.kind = *end == 'U' || number.bits > INT64_MAX ? NUMBER_UNSIGNED : NUMBER_SIGNED;
        end += *end == 'U';
    }
    if (end != last || errno)
        ptx_fail(lexer, "'%.*s' is not a valid number", TOKEN_TEXT(token));
    ptx_next(lexer);
    return number;
}

uint64_t ptx_integer(struct lexer *lexer, uint64_t most)
{
    struct ptx_number number = literal(lexer);
    if (is_real(number) || number.bits > most)
        ptx_fail(lexer, "expected a whole number of at most %llu", (unsigned long long)most);
    return lexer->failed ? 0 : number.bits;
}

uint64_t ptx_number_bits(struct lexer *lexer, struct ptx_number number, bool is_float,
                         unsigned bits)
{
    unsigned own_bits = number.kind == NUMBER_F32 ? 32 : 64;
    if (is_real(number) ? own_bits == bits : !is_float)
        return bits == 1 ? number.bits != 0 : number.bits & low_bits(bits);
    if (is_real(number) && is_float && bits == 64)
        return f64_bits(to_double(number));
    if (is_real(number) && is_float && bits == 32)
        return f32_bits((float)to_double(number));
    return ptx_fail(lexer, is_real(number) ? "this operand cannot be a floating-point number"
                                           : "this operand cannot be an integer: write 1.0 for 1");
}

static struct ptx_number conditional(struct lexer *lexer, unsigned depth);

static struct ptx_number unary(struct lexer *lexer, unsigned depth)
{
    struct ptx_number number = {0};
    if (depth > MAX_NESTING) {
        ptx_fail(lexer, "an expression is nested more than %d deep", MAX_NESTING);
    } else if (ptx_accept(lexer, "WARP_SZ")) {
        number.bits = WARP_LANES;
    } else if (ptx_accept(lexer, "(")) {
        bool to_unsigned = ptx_accept(lexer, ".u64");
        bool cast = to_unsigned || ptx_accept(lexer, ".s64");
        if (!cast)
            number = conditional(lexer, depth + 1);
        ptx_expect(lexer, ")");
        if (cast)
            number = (struct ptx_number){to_unsigned, unary(lexer, depth + 1).bits};
    } else if (ptx_listed("+ - ! ~", lexer->token)) {
        char sign = *ptx_next(lexer).text;
        number = unary(lexer, depth + 1);
        if (sign == '-' && is_real(number))
            number.bits ^= UINT64_C(1) << (number.kind == NUMBER_F32 ? 31 : 63);
        else if (sign == '-')
            number.bits = -number.bits;
        else if (sign == '!')
            number = (struct ptx_number){NUMBER_SIGNED, !number.bits};
        else if (sign == '~')
            number = (struct ptx_number){NUMBER_UNSIGNED, ~number.bits};
    } else {
        number = literal(lexer);
    }
    return number;
}

static struct ptx_number apply_real(struct lexer *lexer, struct token mark, double a, double b)
{
    switch (*mark.text) {
    case '+': return from_double(a + b);
    case '-': return from_double(a - b);
    case '*': return from_double(a * b);
    case '/': return from_double(a / b);
    default:
        ptx_fail(lexer, "'%.*s' needs integers", TOKEN_TEXT(mark));
        return (struct ptx_number){0};
    }
}

static struct ptx_number divide(struct lexer *lexer, char mark, struct ptx_number a, uint64_t b)
{
    if (!b)
        ptx_fail(lexer, "a constant is divided by zero");
    else if (mark == '%')
        a = (struct ptx_number){NUMBER_UNSIGNED, a.bits % b};
    else if (a.kind == NUMBER_UNSIGNED)
        a.bits /= b;
    else
        a.bits = b == UINT64_MAX ? -a.bits : (uint64_t)((int64_t)a.bits / (int64_t)b);
    return a;
}

static struct ptx_number apply(struct lexer *lexer, struct token mark, struct ptx_number a,
                               struct ptx_number b)
{
    if (is_real(a) && is_real(b))
        return apply_real(lexer, mark, to_double(a), to_double(b));
    if (is_real(a) || is_real(b))
        ptx_fail(lexer, "an expression mixes integers and floating-point numbers");
    uint64_t x = a.bits, y = b.bits;
    if (token_is(mark, "<<"))
        return (struct ptx_number){a.kind, x << y % 64};
    if (token_is(mark, ">>"))
        return (struct ptx_number){a.kind, a.kind ? x >> y % 64 : (uint64_t)((int64_t)x >> y % 64)};
    if (ptx_listed("&& ||", mark))
        return (struct ptx_number){NUMBER_SIGNED, *mark.text == '&' ? x && y : x || y};

    enum number_kind kind = a.kind || b.kind ? NUMBER_UNSIGNED : NUMBER_SIGNED;
    bool less = kind ? x < y : (int64_t)x < (int64_t)y, or_equal = mark.length == 2;
    switch (*mark.text) {
    case '+': return (struct ptx_number){kind, x + y};
    case '-': return (struct ptx_number){kind, x - y};
    case '*': return (struct ptx_number){kind, x * y};
    case '&': return (struct ptx_number){NUMBER_UNSIGNED, x & y};
    case '|': return (struct ptx_number){NUMBER_UNSIGNED, x | y};
    case '^': return (struct ptx_number){NUMBER_UNSIGNED, x ^ y};
    case '=': return (struct ptx_number){NUMBER_SIGNED, x == y};
    case '!': return (struct ptx_number){NUMBER_SIGNED, x != y};
    case '<': return (struct ptx_number){NUMBER_SIGNED, x == y ? or_equal : less};
    case '>': return (struct ptx_number){NUMBER_SIGNED, x == y ? or_equal : !less};
    default: return divide(lexer, *mark.text, (struct ptx_number){kind, x}, y);
    }
}

/* Higher binds tighter; 0 for a token that is no binary operator. */
static unsigned precedence(struct token token)
{
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (token.kind != TOKEN_MARK || strchr(",;]}", *token.text))
        return 0;
    for (unsigned level = 0; level < COUNT_OF(levels); level++)
        if (ptx_listed(levels[level], token))
            return level + 1;
    return 0;
}

static struct ptx_number binary(struct lexer *lexer, unsigned above, unsigned depth)
{
    struct ptx_number left = unary(lexer, depth);
    for (unsigned level; (level = precedence(lexer->token)) > above;) {
        struct token mark = ptx_next(lexer);
        left = apply(lexer, mark, left, binary(lexer, level, depth + 1));
    }
    return left;
}

static struct ptx_number conditional(struct lexer *lexer, unsigned depth)
{
    struct ptx_number condition = binary(lexer, 0, depth);
    if (!ptx_accept(lexer, "?"))
        return condition;
    struct ptx_number if_true = conditional(lexer, depth + 1);
    ptx_expect(lexer, ":");
    struct ptx_number if_false = conditional(lexer, depth + 1);
    return condition.bits ? if_true : if_false;
}

struct ptx_number ptx_expression(struct lexer *lexer)
{
    return conditional(lexer, 0);
}
