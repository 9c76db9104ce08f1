/* A warp's worth of registers on which to run one handler. */
#pragma once

#include "isa/row.h"
#include "validate/generate/opcode_forms.h"

struct rig {
    row destinations[MAX_DESTINATIONS][2], sources[MAX_SOURCES][2];
    struct row_op op;
};

/* Every form of the opcode sweep; free its items. */
form_list all_forms(void);
struct form form_of(const char *text);

/* The result of a form's best handler when every lane holds the same sources. */
uint64_t computed(const struct form *form, const uint64_t sources[4]);

/* Sources start as zeros, and destinations as a pattern that no operation is likely to give. */
void rig_prepare(struct rig *rig, const struct form *form);

/* Fills the sources with what the opcode sweep gives to one of its warps. */
void rig_load(struct rig *rig, const struct form *form, unsigned warp);

void rig_run(struct rig *rig, row_handler *handler, uint32_t active);

void lane_put(row rows[2], enum type type, unsigned lane, uint64_t value);
uint64_t lane_get(const row rows[2], enum type type, unsigned lane);
