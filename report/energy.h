/* The energy of a launch or a total. */
#pragma once

#include "report/report.h"

/* "energy_j", its parts and the mean power. */
void put_energy(struct text *figures, const double joules[ENERGY_PARTS], double duration_ns);

/* Adds the parts of a launch's. */
void energy_add(double joules[ENERGY_PARTS], const json_t *launch);

/* Whether the energies of this GPU's description rest on no measurement of it. */
bool energy_is_assumed(const struct settings *settings);

/* "1.2 mJ at 350 W: dram 40%, ...", and a line break. */
void energy_print(FILE *out, const json_t *figures, bool assumed);
