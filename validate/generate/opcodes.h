/* The opcode sweep: kernels and configs that run every form of every computing instruction. */
#pragma once

#include "util/error.h"

/* Writes FAMILY.kir, FAMILY.npy and FAMILY.yaml for each family, and makes the folder. */
bool generate_opcodes(const char *folder, struct error *error);
