/* A file that says what a GPU did, so that a machine without one can be checked against it. */
#pragma once

#include "validate/card.h"
#include "validate/outcome.h"

struct record {
    struct card card;
    LIST(struct outcome) outcomes;
};

/* Free the record in any case. */
bool record_read(const char *path, struct record *record, struct error *error);
bool record_write(const char *path, const struct record *record, struct error *error);
void record_free(struct record *record);

/* A copy of the outcome of this very work, whatever it was called. Otherwise the error says that
 * the record is stale and what has changed, or that it lacks the name. */
bool record_find(const struct record *record, const char *name, struct fingerprint fingerprint,
                 struct outcome *outcome, struct error *error);

json_t *card_to_json(const struct card *card);
