/* The attached GPU as validation uses it: one piece of work at a time, from any thread, with a
 * fresh helper after each failure. */
#pragma once

#include "validate/sides.h"

struct rig;

/* With `profile`, each config is also run under Nsight Compute, if that starts. Fails as
 * native_open does. The options' strings must outlive the rig. */
struct rig *rig_open(struct native_options options, bool profile, struct error *error);
void rig_close(struct rig *rig);
const struct card *rig_card(const struct rig *rig);

/* Whether outcomes can expect Nsight Compute's times, which are for cold caches. */
bool rig_profiles(const struct rig *rig);

/* Compiles and runs a config, and probes its kernels' residency. False if it cannot be compiled.
 * The outcome must stay where it is until rig_finish. */
bool rig_run(struct rig *rig, const struct config *config, struct outcome *outcome,
             struct error *error);

/* Probes the residency of the kernels in an outcome that was gathered elsewhere. */
void rig_probe(struct rig *rig, struct outcome *outcome);

/* Gives the outcomes Nsight Compute's times. The error says why it could not. */
bool rig_finish(struct rig *rig, struct error *error);
