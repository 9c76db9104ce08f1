#include "util/names.h"

#include <ctype.h>
#include <string.h>

#include "util/bits.h"

enum { LONGEST = 63 };

/* Edits that turn one name into the other; a swap of neighbours is one, and case is ignored. */
static unsigned edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    unsigned cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            unsigned best = min_u64(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = min_u64(best, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_u64(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    unsigned distance = edit_distance(nearest->wanted, name);
    bool close = distance <= 1 + strnlen(nearest->wanted, LONGEST) / 3;
    if (close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

bool nearest_suggest(const struct nearest *nearest, struct error *error)
{
    return nearest->best && error_append(error, "; did you mean '%s'?", nearest->best);
}
