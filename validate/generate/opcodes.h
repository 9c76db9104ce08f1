/* The opcode sweep: kernels and configs that run every form of every computing instruction. */
#pragma once

#include "util/error.h"

/* Writes FAMILY.kir, FAMILY.npy and FAMILY.yaml for each family, into a folder that exists. */
bool generate_opcodes(const char *folder, struct error *error);
