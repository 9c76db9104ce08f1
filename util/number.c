#include "util/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"

enum { LONGEST = 400 }; /* the largest double, written out, fits */

/* Without the underscores between digits, and without the dot of YAML's .inf and .nan. */
static bool tidy(const char *text, char clean[LONGEST])
{
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        bool separator = *at == '_' && at > text && isxdigit((unsigned char)at[-1]) &&
                         isxdigit((unsigned char)at[1]);
        if (separator || strcasecmp(at, ".inf") == 0 || strcasecmp(at, ".nan") == 0)
            continue;
        if (length + 1 == LONGEST)
            return false;
        clean[length++] = *at;
    }
    clean[length] = '\0';
    return true;
}

/* The power of two that a suffix stands for, or -1. */
static int suffix_shift(const char *suffix)
{
    static const char *const suffixes[] = {"", "KiB", "MiB", "GiB", "TiB"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return 10 * (int)i;
    return -1;
}

static bool not_a_number(const char *text, const char *rest, struct error *error)
{
    error_set(error, ERROR_INPUT, "'%.80s' is not a number", text);
    if (*rest && strchr("kKmMgGtT", *rest) && (!rest[1] || strcasecmp(rest + 1, "B") == 0))
        return error_append(error,
                            ": %s could mean a power of 1,000 or of 1,024; write %ciB or "
                            "the whole number",
                            rest, toupper((unsigned char)*rest));
    if (*rest == ',')
        return error_append(error, ": write it without commas");
    return false;
}

bool number_parse(const char *text, struct number *number, struct error *error)
{
    char clean[LONGEST], *end, *integer_end;
    if (!tidy(text, clean))
        return not_a_number(text, "", error);
    errno = 0;
    double real = strtod(clean, &end);
    if (errno == ERANGE && isinf(real))
        return error_set(error, ERROR_INPUT, "%.80s is too large", text);
    const char *rest = end + strspn(end, " ");
    int shift = suffix_shift(rest);
    if (end == clean || shift < 0)
        return not_a_number(text, end == clean ? "" : rest, error);

    real = ldexp(real, shift);
    *number =
        (struct number){.real = real, .negative = signbit(real), .spelt_real = strchr(text, '.')};
    /* A double cannot hold every 64-bit integer, so plain digits are read again. */
    const char *digits = clean + strspn(clean, " +-");
    errno = 0;
    uint64_t exact = strtoull(digits, &integer_end, strncasecmp(digits, "0x", 2) ? 10 : 16);
    if (integer_end == end && !errno && exact <= UINT64_MAX >> shift) {
        number->whole = true;
        number->magnitude = exact << shift;
    } else if (fabs(real) < 0x1p64 && real == trunc(real)) {
        number->whole = true;
        number->magnitude = (uint64_t)fabs(real);
    }
    return true;
}

bool count_parse(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                 struct error *error)
{
    struct number number;
    if (!number_parse(text, &number, error))
        return false;
    if (!number.whole || number.real < 0 || number.magnitude < least || number.magnitude > most)
        return error_set(error, ERROR_INPUT,
                         "%.80s is not a whole number from %" PRIu64 " to %" PRIu64, text, least,
                         most);
    *value = number.magnitude;
    return true;
}

bool real_parse(const char *text, double least, double most, double *value, struct error *error)
{
    struct number number;
    if (!number_parse(text, &number, error))
        return false;
    if (!isfinite(number.real) || number.real < least || number.real > most) {
        error_set(error, ERROR_INPUT, "%.80s is not a number from %g ", text, least);
        return isinf(most) ? error_append(error, "up") : error_append(error, "to %g", most);
    }
    *value = number.real;
    return true;
}

bool switch_parse(const char *text, bool *value, struct error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return error_set(error, ERROR_INPUT, "'%.80s' is neither true nor false", text);
}

const char *real_format(double value, char text[REAL_TEXT_SIZE])
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, REAL_TEXT_SIZE, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return text;
}

double decimal_read(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double value = strtod_l(text, end, plain);
    freelocale(plain);
    return value;
}
