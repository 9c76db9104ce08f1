/* Divergence: which of a warp's paths runs, and when waiting paths go on. */
#pragma once

#include "sim/exec/core.h"

/* Whether the selected warp's next bundle can run now. If not, it has begun to wait for the other
 * members of its collective. */
bool paths_gather(struct core *core, const struct step *first);

/* The block barrier's side of this. */
void barrier_arrive(struct core *core);
void barrier_forget_warp(struct core *core);
void paths_leave_barrier(struct warp *warp);

/* Runs the bundles in which these paths wait, with one collective between them. */
void collective_run_joined(struct core *core, const struct path *paths, unsigned count);

/* The lanes that any of `lanes` names in a step's member mask. */
uint32_t members_of(const struct core *core, const struct step *step, uint32_t lanes);
uint32_t guard_of(const struct core *core, const struct step *step);
