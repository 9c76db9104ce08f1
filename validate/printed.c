/* Comparing printf's output without regard to order. */
#include "validate/printed.h"

#include <inttypes.h>
#include <string.h>

#include "report/report.h"
#include "util/bits.h"
#include "validate/digest.h"

static void add_line(struct printed *printed, const char *line, size_t length)
{
    *LIST_ADD(printed->lines) = text_slice(line, length);
    printed->count++;
    printed->hash += scramble(hash_bytes(HASH_SEED, line, length)); /* a sum has no order */
}

/* Adds each piece that `separator` ends, and returns the rest. */
static const char *add_pieces(struct printed *printed, const char *text, const char *end,
                              char separator)
{
    for (const char *stop; text < end && (stop = memchr(text, separator, end - text));
         text = stop + 1)
        add_line(printed, text, stop - text);
    return text;
}

void printed_add(struct printed *printed, const char *text, size_t size)
{
    if (!size)
        return;
    const char *end = text + size;
    text = add_pieces(printed, add_pieces(printed, text, end, '\n'), end, ' ');
    if (text < end)
        add_line(printed, text, end - text);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void printed_trim(struct printed *printed, size_t kept)
{
    if (printed->lines.count)
        qsort(printed->lines.items, printed->lines.count, sizeof(char *), by_text);
    while (printed->lines.count > kept)
        free(printed->lines.items[--printed->lines.count]);
}

void printed_free(struct printed *printed)
{
    EACH_ITEM (line, printed->lines)
        free(*line);
    free(printed->lines.items);
}

char *printed_compare(struct printed *simulated, struct printed *native)
{
    printed_trim(simulated, SIZE_MAX);
    printed_trim(native, SIZE_MAX);
    if (simulated->count == native->count && simulated->hash == native->hash)
        return NULL;
    char **ours = simulated->lines.items, **theirs = native->lines.items;
    size_t same = 0, both = min_u64(simulated->lines.count, native->lines.count);
    while (same < both && strcmp(ours[same], theirs[same]) == 0)
        same++;
    bool have_theirs = same < native->lines.count, have_ours = same < simulated->lines.count;
    char *example;
    if (have_theirs && (!have_ours || strcmp(theirs[same], ours[same]) < 0))
        example = text_format("only the GPU printed \"%.200s\"", theirs[same]);
    else if (have_ours && (have_theirs || same == native->count))
        example = text_format("only the simulator printed \"%.200s\"", ours[same]);
    else
        example = text_copy("they differ past the lines that the record keeps");
    char *text = text_format("%" PRIu64 " lines in the simulator, %" PRIu64 " on the GPU; %s",
                             simulated->count, native->count, example);
    free(example);
    return text;
}

json_t *printed_to_json(const struct printed *printed)
{
    json_t *lines = json_array();
    EACH_ITEM (line, printed->lines)
        json_array_append_new(lines, json_text(*line));
    return json_pack("{sI so so}", "count", (json_int_t)printed->count, "hash",
                     hash_to_json(printed->hash), "first", lines);
}

bool printed_from_json(json_t *json, struct printed *printed, struct error *error)
{
    json_int_t count;
    json_t *hash, *lines, *line;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{sI so so}", "count", &count, "hash", &hash, "first",
                       &lines))
        return error_set(error, ERROR_INPUT, "printed: %s", problem.text);
    printed->count = count;
    size_t index;
    json_array_foreach (lines, index, line)
        *LIST_ADD(printed->lines) = text_copy(json_is_string(line) ? json_string_value(line) : "");
    return hash_from_json(hash, &printed->hash, error);
}
