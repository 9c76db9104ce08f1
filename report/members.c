#include "report/members.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "report/report.h"

enum { USUAL_BYTES = 4096, MOST_DIGITS = 20, PRECISION = 15, DECIMALS = 4 };
enum { LEAST_PLAIN_POWER = -4 }; /* of ten; a smaller number is written with an exponent */

static void add(struct text *object, const char *text)
{
    text_append(object, text, strlen(text));
}

struct text members_begin(void)
{
    struct text object = {0};
    object.bytes = list_grow(NULL, &object.capacity, USUAL_BYTES, 1);
    add(&object, "{");
    return object;
}

char *members_finish(struct text *object)
{
    put_close(object);
    return text_finish(object);
}

json_t *members_to_json(struct text *object)
{
    char *text = members_finish(object);
    json_t *json = json_loads(text, 0, NULL);
    free(text);
    return json;
}

static void add_key(struct text *object, const char *key)
{
    bool is_first = object->bytes[object->length - 1] == '{';
    size_t length = strlen(key);
    char *at = text_extend(object, length + strlen("\"\": ") + (is_first ? 0 : strlen(", ")));
    if (!is_first)
        at = mempcpy(at, ", ", 2);
    *at++ = '"';
    mempcpy(mempcpy(at, key, length), "\": ", 3);
}

static void add_digits(struct text *object, uint64_t number, int least_digits)
{
    char digits[MOST_DIGITS], *end = digits + MOST_DIGITS, *at = end;
    for (; number || end - at < least_digits; number /= 10)
        *--at = (char)('0' + number % 10);
    text_append(object, at, end - at);
}

/* JSON's integers are signed here, as in json_set_count. */
static void add_count(struct text *object, uint64_t count)
{
    if (count > INT64_MAX)
        add(object, "-");
    add_digits(object, count > INT64_MAX ? -count : count, 1);
}

void put_count(struct text *object, const char *key, uint64_t count)
{
    add_key(object, key);
    add_count(object, count);
}

static void add_fraction(struct text *object, uint64_t fraction, int decimals)
{
    for (; decimals > 1 && fraction % 10 == 0; decimals--)
        fraction /= 10;
    add(object, ".");
    add_digits(object, fraction, decimals);
}

void put_real(struct text *object, const char *key, double value)
{
    const uint64_t scale = 10000;
    double scaled = round(value * (double)scale);
    if (signbit(scaled) || !(scaled < 1e15)) {
        put_precise(object, key, four_decimals(value));
        return;
    }
    put_count(object, key, (uint64_t)scaled / scale);
    add_fraction(object, (uint64_t)scaled % scale, DECIMALS);
}

/* Writes what printf's %.15g would for the energies of launches, which it is slow at. The product
 * of a 53-bit significand and at most 5^32 is exact in 128 bits. */
static bool put_small(struct text *object, const char *key, double value)
{
    const uint64_t least = 100000000000000; /* with PRECISION digits */
    if (!(value > 1e-17 && value < 1))
        return false;
    int twos, tens = (int)floor(log10(value)), places = PRECISION - 1 - tens;
    unsigned __int128 exact = (uint64_t)ldexp(frexp(value, &twos), DBL_MANT_DIG);
    for (int i = 0; i < places; i++)
        exact *= 5;
    uint64_t halves = (uint64_t)(exact >> (DBL_MANT_DIG - twos - places - 1));
    uint64_t digits = (halves + 1) / 2;
    bool is_tie = (unsigned __int128)halves << (DBL_MANT_DIG - twos - places - 1) == exact;
    if (is_tie || digits <= least || digits >= 10 * least)
        return false;
    if (tens >= LEAST_PLAIN_POWER) {
        put_count(object, key, 0);
        add_fraction(object, digits, places);
        return true;
    }
    put_count(object, key, digits / least);
    if (digits % least)
        add_fraction(object, digits % least, PRECISION - 1);
    add(object, "e-");
    add_digits(object, -tens, 1);
    return true;
}

void put_precise(struct text *object, const char *key, double value)
{
    if (value == 0 && !signbit(value)) {
        add_key(object, key);
        add(object, "0.0");
    } else if (!put_small(object, key, value)) {
        json_t *real = json_real(value);
        put_json(object, key, real);
        json_decref(real);
    }
}

void put_flag(struct text *object, const char *key, bool flag)
{
    add_key(object, key);
    add(object, flag ? "true" : "false");
}

void put_text(struct text *object, const char *key, const char *text)
{
    bool is_plain = true;
    for (const char *at = text; *at; at++)
        is_plain &= *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\';
    if (is_plain) {
        add_key(object, key);
        add(object, "\"");
        add(object, text);
        add(object, "\"");
        return;
    }
    json_t *string = json_text(text);
    put_json(object, key, string);
    json_decref(string);
}

void put_counts(struct text *object, const char *key, const uint64_t *counts, size_t length)
{
    add_key(object, key);
    add(object, "[");
    for (size_t i = 0; i < length; i++) {
        add(object, i ? ", " : "");
        add_count(object, counts[i]);
    }
    add(object, "]");
}

static int add_piece(const char *bytes, size_t length, void *text)
{
    text_append(text, bytes, length);
    return 0;
}

static void add_value(struct text *text, const json_t *value)
{
    json_dump_callback(value, add_piece, text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(PRECISION));
}

void put_json(struct text *object, const char *key, const json_t *value)
{
    if (!value)
        return;
    add_key(object, key);
    add_value(object, value);
}

void put_open(struct text *object, const char *key)
{
    add_key(object, key);
    add(object, "{");
}

void put_close(struct text *object)
{
    add(object, "}");
}

char *json_line(const json_t *value)
{
    struct text line = {0};
    add_value(&line, value);
    return text_finish(&line);
}
