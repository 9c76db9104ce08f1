/* The options that say why: --html, --annotate, --steps, --warps-csv and --trace. */
#pragma once

#include "cli/simulation.h"

/* Has the simulation observe what those options need. */
bool views_observe(const struct arguments *arguments, struct simulation *simulation,
                   struct error *error);

/* Prints and writes the views of a report or a comparison, and leaves it as --json shows it. */
bool views_write(const struct arguments *arguments, FILE *out, json_t *json, struct error *error);
