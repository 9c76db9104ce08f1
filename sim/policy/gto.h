/* Greedy, then oldest: the choice that gto makes among all warps, and swl and ccws among some. */
#pragma once

#include "warpsim/policy.h"

static inline double gto_age(const struct warpsim_view *view, unsigned slot)
{
    return -(double)warpsim_warp(view, slot)->arrival;
}

static inline unsigned gto_choice(const struct warpsim_view *view, uint64_t slots)
{
    return warpsim_last_in(view, slots) ? view->last : warpsim_best(view, slots, gto_age);
}
