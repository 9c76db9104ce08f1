/* An array as a record keeps it: a hash of all its values, and some or all of the values. */
#pragma once

#include <jansson.h>

#include "config/values.h"

struct digest {
    char *name;
    enum type type;
    uint64_t count, hash;
    uint64_t kept; /* spread evenly over the array; `count` when it is whole */
    void *values;
    struct tolerance tolerance; /* not recorded: it belongs to whoever compares */
};

/* Takes `values`, and sorts them if their order does not matter. */
struct digest digest_of(const char *name, enum type type, struct tolerance tolerance, void *values,
                        uint64_t count);
void digest_free(struct digest *digest);

/* Keeps this many values of a whole array, or more where a tolerance makes the hash useless. */
void digest_trim(struct digest *digest, uint64_t samples);

/* NULL when the two agree under the simulator's tolerance, and otherwise a new string that says
 * how they differ. `compared` gets the number of values that the answer covers. */
char *digest_compare(const struct digest *simulated, const struct digest *native,
                     uint64_t *compared);

json_t *digest_to_json(const struct digest *digest);
bool digest_from_json(json_t *json, struct digest *digest, struct error *error);

json_t *hash_to_json(uint64_t hash);
bool hash_from_json(const json_t *json, uint64_t *hash, struct error *error);
