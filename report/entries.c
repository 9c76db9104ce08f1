#include "report/entries.h"

#include <string.h>
#include <zstd.h>

#include "report/letters.h"
#include "report/members.h"
#include "util/alloc.h"

enum { BATCH_ENTRIES = 128, MOST_PLAIN_ENTRIES = 32, FASTEST_LEVEL = 1 };

/* A batch is JSON too, so that a report can pass between processes as it is. */
static const char BATCH_KEY[] = "warpsim batch", COUNT_KEY[] = "entries";

static void close_batch(struct growing_entries *entries)
{
    struct text *lines = &entries->lines, letters = {0};
    size_t room = ZSTD_compressBound(lines->length);
    void *bytes = list_grow(NULL, &(size_t){0}, room, 1);
    size_t size = ZSTD_compress(bytes, room, lines->bytes, lines->length, FASTEST_LEVEL);
    if (ZSTD_isError(size))
        abort();
    letters_add(&letters, bytes, size);
    entries->batches = entries->batches ?: json_array();
    json_array_append_new(entries->batches,
                          json_pack("{so sI}", BATCH_KEY,
                                    json_stringn_nocheck(letters.bytes, letters.length), COUNT_KEY,
                                    (json_int_t)entries->line_count));
    lines->length = entries->line_count = 0;
    free(letters.bytes);
    free(bytes);
}

/* NULL if it is damaged, as only a forged report's can be. */
static char *expand_batch(const json_t *batch)
{
    const json_t *letters = json_object_get(batch, BATCH_KEY);
    size_t size = json_string_length(letters) / 2;
    void *bytes = alloc_zeroed(size + 1, 1);
    letters_read(json_string_value(letters), bytes, size);
    size_t room = ZSTD_getFrameContentSize(bytes, size);
    char *lines = room < ZSTD_CONTENTSIZE_ERROR ? malloc(room + 1) : NULL;
    bool whole = lines && ZSTD_decompress(lines, room, bytes, size) == room;
    free(bytes);
    if (!whole) {
        free(lines);
        return NULL;
    }
    lines[room] = '\0';
    return lines;
}

static size_t count_in(const json_t *batch)
{
    return json_integer_value(json_object_get(batch, COUNT_KEY));
}

void entries_add_line(struct growing_entries *entries, const char *line)
{
    text_append(&entries->lines, line, strlen(line));
    text_append(&entries->lines, "\n", 1);
    if (++entries->line_count == BATCH_ENTRIES)
        close_batch(entries);
}

void entries_add(struct growing_entries *entries, const json_t *entry)
{
    char *line = json_line(entry);
    entries_add_line(entries, line);
    free(line);
}

/* Ends the line at `*at`, and moves past it. NULL after the last. */
static char *take_line(char **at)
{
    return *at && **at ? strsep(at, "\n") : NULL;
}

json_t *entries_finish(struct growing_entries *entries)
{
    if (entries->line_count > (entries->batches ? 0 : MOST_PLAIN_ENTRIES))
        close_batch(entries);
    json_t *list = entries->batches ?: json_array();
    char *at = entries->lines.bytes;
    for (size_t i = 0; i < entries->line_count; i++)
        json_array_append_new(list, json_loads(take_line(&at), 0, NULL));
    free(entries->lines.bytes);
    *entries = (struct growing_entries){0};
    return list;
}

bool entries_are_batched(const json_t *list)
{
    return json_object_get(json_array_get(list, 0), BATCH_KEY);
}

size_t entries_count(const json_t *list)
{
    size_t size = json_array_size(list);
    return entries_are_batched(list)
               ? (size - 1) * BATCH_ENTRIES + count_in(json_array_get(list, size - 1))
               : size;
}

json_t *entries_get(const json_t *list, size_t index)
{
    if (!entries_are_batched(list))
        return json_incref(json_array_get(list, index));
    struct entries_walk walk = {list, .next_item = index / BATCH_ENTRIES};
    for (size_t i = 0; i < index % BATCH_ENTRIES; i++)
        entries_next_line(&walk);
    json_t *entry = json_incref(entries_next(&walk));
    entries_walk_end(&walk);
    return entry;
}

void entries_change(json_t *list, void (*change)(json_t *entry, void *context), void *context)
{
    struct growing_entries entries = {0};
    EACH_ENTRY (entry, list) {
        change(entry, context);
        entries_add(&entries, entry);
    }
    json_t *changed = entries_finish(&entries);
    json_array_clear(list);
    json_array_extend(list, changed);
    json_decref(changed);
}

const char *entries_next_line(struct entries_walk *walk)
{
    const char *line;
    while (!(line = take_line(&walk->next_line)) && walk->next_item < json_array_size(walk->list)) {
        free(walk->batch);
        walk->next_line = walk->batch = expand_batch(json_array_get(walk->list, walk->next_item++));
    }
    return line;
}

json_t *entries_next(struct entries_walk *walk)
{
    walk->index = walk->given++;
    if (!entries_are_batched(walk->list))
        return json_array_get(walk->list, walk->index);
    const char *line = entries_next_line(walk);
    json_decref(walk->entry);
    return walk->entry = line ? json_loads(line, 0, NULL) : NULL;
}

void entries_walk_end(struct entries_walk *walk)
{
    json_decref(walk->entry);
    free(walk->batch);
}
