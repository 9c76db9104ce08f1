/* A report's long lists, such as its launches. A launch takes 10 KB as a tree of JSON values, so a
 * long list is kept as batches of compressed text, with a line for each entry. Use these functions
 * on such a list, not Jansson's; they take a plain array too, and json_write writes either. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "util/text.h"

struct growing_entries { /* empty when zeroed */
    json_t *batches;
    struct text lines; /* that are not in a batch yet */
    size_t line_count;
};
void entries_add(struct growing_entries *entries, const json_t *entry);
void entries_add_line(struct growing_entries *entries, const char *line); /* see members.h */
json_t *entries_finish(struct growing_entries *entries); /* empties them into a list */

size_t entries_count(const json_t *list);
json_t *entries_get(const json_t *list, size_t index); /* a new reference, or NULL */

/* Replaces each entry by what `change` leaves of it. */
void entries_change(json_t *list, void (*change)(json_t *entry, void *context), void *context);

bool entries_are_batched(const json_t *list);

struct entries_walk {
    const json_t *list;
    size_t index; /* of the entry last given */
    size_t next_item, given;
    char *batch, *next_line;
    json_t *entry;
};
const char *entries_next_line(struct entries_walk *walk); /* of a list in batches, unparsed */
json_t *entries_next(struct entries_walk *walk);
void entries_walk_end(struct entries_walk *walk);

/* Declares `entry`, which lasts for one round unless it is held; its number is entry_walk.index. */
#define EACH_ENTRY(entry, list)                                                                \
    for (struct entries_walk entry##_walk __attribute__((cleanup(entries_walk_end))) = {list}, \
                                          *entry##_once = &entry##_walk;                       \
         entry##_once; entry##_once = NULL)                                                    \
        for (json_t * entry; (entry = entries_next(&entry##_walk));)
