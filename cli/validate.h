/* What the parts of `validate` share. */
#pragma once

#include "cli/simulation.h"
#include "validate/record.h"
#include "validate/rig.h"
#include "validate/verdict.h"

struct validation {
    const struct arguments *arguments;
    struct native_options native;
    bool profile;
    uint64_t samples;
    struct tolerance tolerance; /* of a program's copies */

    struct rig *rig; /* NULL in a replay, and when there is no GPU */
    struct record replayed;
    struct error no_gpu; /* its kind is ERROR_NONE when there is a GPU or a record */

    struct simulation simulation;
    struct criteria criteria;
    bool calibrated;

    json_t *verdicts;
    struct record made; /* what the GPU did, for --record; it always has the card */
    char *note;         /* about the whole run, or NULL */
};

/* These add a verdict for each config, or for the program. False means bad input. */
bool validate_configs(struct validation *validation, struct error *error);
bool validate_program(struct validation *validation, struct error *error);

/* A verdict for work that cannot be checked for lack of a GPU. */
json_t *verdict_without_gpu(const struct validation *validation, const char *workload);

/* Fetches from the replayed record the outcome that has this one's name and fingerprint. */
bool replay_outcome(const struct validation *validation, struct outcome *outcome, json_t *verdict);

/* Judges the results, and then frees the values that no record needs. */
void judge_and_trim(const struct validation *validation, json_t *verdict, struct outcome *simulated,
                    struct outcome *native);

void note_unprofiled(struct validation *validation, const struct error *why);
