/* Whether two arrays agree. */
#include "config/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"
#include "util/bits.h"
#include "util/text.h"

/* An element's place on the number line: neighbours differ by one, and the zeros share a place. */
static uint64_t rank(enum type type, uint64_t bits)
{
    uint64_t sign = low_bits(type_table[type].bits - 1) + 1;
    switch (type_table[type].kind) {
    case KIND_FLOAT: return bits & sign ? sign - (bits ^ sign) : sign + bits;
    case KIND_SIGNED: return bits ^ sign;
    default: return bits;
    }
}

bool elements_agree(enum type type, struct tolerance tolerance, uint64_t got, uint64_t wanted)
{
    if (got == wanted)
        return true;
    if (!tolerance.by_value && !tolerance.ulps && !(tolerance.relative + tolerance.absolute > 0))
        return false;
    double a = element_value(type, got), b = element_value(type, wanted);
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);
    uint64_t from = rank(type, got), to = rank(type, wanted);
    uint64_t ulps = max_u64(from, to) - min_u64(from, to);
    double distance = type_table[type].kind == KIND_FLOAT ? fabs(a - b) : (double)ulps;
    return ulps <= tolerance.ulps || distance <= tolerance.absolute ||
           distance <= tolerance.relative * fabs(b);
}

static uint64_t sort_key(enum type type, uint64_t bits)
{
    return isnan(element_value(type, bits)) ? UINT64_MAX : rank(type, bits);
}

static int by_value(const void *left, const void *right, void *context)
{
    enum type type = *(enum type *)context;
    uint64_t a = element_bits(type, left, 0), b = element_bits(type, right, 0);
    uint64_t a_key = sort_key(type, a), b_key = sort_key(type, b);
    return a_key != b_key ? (a_key > b_key) - (a_key < b_key) : (a > b) - (a < b);
}

void elements_sort(enum type type, void *array, uint64_t count)
{
    qsort_r(array, count, element_size(type), by_value, &type);
}

struct differences arrays_compare(enum type type, struct tolerance tolerance, void *got,
                                  void *wanted, uint64_t count)
{
    if (tolerance.unordered) {
        elements_sort(type, got, count);
        elements_sort(type, wanted, count);
    }
    struct differences differences = {0};
    if (memcmp(got, wanted, count * element_size(type)) == 0)
        return differences;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t a = element_bits(type, got, i), b = element_bits(type, wanted, i);
        if (elements_agree(type, tolerance, a, b))
            continue;
        if (differences.count < DIFFERENCES_SHOWN)
            differences.first[differences.count] = (struct difference){i, a, b};
        differences.count++;
    }
    return differences;
}

char *differences_format(const struct differences *differences, enum type type, uint64_t count)
{
    struct text text = {0};
    text_add(&text, "%" PRIu64 " of %" PRIu64 " values differ", differences->count, count);
    for (uint64_t i = 0; i < min_u64(differences->count, DIFFERENCES_SHOWN); i++) {
        const struct difference *one = &differences->first[i];
        char got[ELEMENT_TEXT_SIZE], wanted[ELEMENT_TEXT_SIZE];
        if (!strcmp(element_format(type, one->got, got),
                    element_format(type, one->wanted, wanted))) {
            snprintf(got, sizeof got, "NaN 0x%" PRIx64, one->got);
            snprintf(wanted, sizeof wanted, "NaN 0x%" PRIx64, one->wanted);
        }
        text_add(&text, "%s [%" PRIu64 "] is %s, expected %s", i ? ";" : ":", one->index, got,
                 wanted);
    }
    return text_finish(&text);
}
