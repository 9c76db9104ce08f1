/* Writes a JSON object as one line of text, a member at a time. For the 130 figures of a launch
 * that is many times as fast as making a tree of values and printing it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/text.h"

struct text members_begin(void);
char *members_finish(struct text *object);
json_t *members_to_json(struct text *object); /* finishes it too */

/* A key must need no escapes. A real number that is not finite is left out. */
void put_count(struct text *object, const char *key, uint64_t count);
void put_real(struct text *object, const char *key, double value); /* as json_set_real does */
void put_precise(struct text *object, const char *key, double value);
void put_flag(struct text *object, const char *key, bool flag);
void put_text(struct text *object, const char *key, const char *text); /* as json_text does */
void put_counts(struct text *object, const char *key, const uint64_t *counts, size_t length);
void put_json(struct text *object, const char *key, const json_t *value); /* unless it is NULL */

/* The members between these two belong to an inner object. */
void put_open(struct text *object, const char *key);
void put_close(struct text *object);

char *json_line(const json_t *value); /* any value, in the same form */
