#include "sim/check/order.h"

#include <string.h>

static void learn(moment *known, const moment *from, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        known[i] = max_u64(known[i], from[i]);
}

/* Adds what some lanes have done, and what they know of the rest of their warp. */
static void learn_from_lanes(struct order *order, const struct warp_order *warp, uint32_t lanes,
                             moment known[WARP_LANES])
{
    order->now++;
    EACH_LANE (lane)
        known[lane] = lanes >> lane & 1 ? order->now : max_u64(known[lane], warp->own);
    EACH_BIT (lane, lanes)
        learn(known, warp->lanes[lane], WARP_LANES);
}

void order_join_block(struct order *order)
{
    order->everyone = ++order->now;
}

void order_join_warp(struct order *order, unsigned warp)
{
    order->warps[warp].own = ++order->now;
}

void order_join_lanes(struct order *order, unsigned warp, uint32_t lanes)
{
    moment known[WARP_LANES] = {0};
    learn_from_lanes(order, &order->warps[warp], lanes, known);
    EACH_BIT (lane, lanes)
        memcpy(order->warps[warp].lanes[lane], known, sizeof known);
}

void order_release(struct order *order, unsigned warp, uint32_t lanes, moment *object)
{
    learn(object, order->warps[warp].threads, order->threads);
    learn_from_lanes(order, &order->warps[warp], lanes, object + warp * WARP_LANES);
}

void order_acquire(struct order *order, unsigned warp, const moment *object)
{
    learn(order->warps[warp].threads, object, order->threads);
}
