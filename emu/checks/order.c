/**
 * @file
 * The clocks of one cluster, and what barriers and fences do to them.
 */
#include "order.h"

#include "races.h"

#include <string.h>

static uint32_t later(uint32_t a, uint32_t b) { return a > b ? a : b; }

static void join(uint32_t *into, const uint32_t *from, uint32_t count)
{
#pragma omp simd
    for (uint32_t i = 0; i < count; i++)
        into[i] = later(into[i], from[i]);
}

/** A clock that belongs to the running cluster: made, or set back, if need be. */
static struct clock *current(struct cluster *c, struct clock **clock)
{
    size_t time_bytes = clock_entries(c->launch) * sizeof(uint32_t);
    if (!*clock) {
        *clock = arena_allocate(&c->arena, sizeof **clock + time_bytes);
    } else if ((*clock)->cluster != c->number) {
        (*clock)->flags.count = 0;
        (*clock)->flags.overflowed = false;
        memset((*clock)->time, 0, time_bytes);
    }
    (*clock)->cluster = c->number;
    return *clock;
}

void order_merge(struct cluster *c, struct clock **into, const struct clock *from)
{
    if (!from || from->cluster != c->number)
        return;
    struct clock *clock = current(c, into);
    join(clock->time, from->time, clock_entries(c->launch));
    if (from->flags.count)
        merge_flags(&clock->flags, &from->flags);
}

void order_release(struct warp *w, struct clock **into)
{
    if (!w->order)
        return;
    order_merge(w->cluster, into, w->order->seen);
    (*into)->time[w->number] = w->order->now++;
}

void order_acquire(struct warp *w, const struct clock *from)
{
    if (w->order)
        order_merge(w->cluster, &w->order->seen, from);
}

void order_lanes(struct warp *w, uint32_t lanes)
{
    struct warp_order *order = w->order;
    if (!order)
        return;
    uint32_t time = order->now++;
    if (!(w->live & ~lanes)) {
        order->seen->time[w->number] = time;
        return;
    }
    if (!order->lanes_differ)
        memset(order->lane_time, 0, sizeof order->lane_time);
    order->lanes_differ = true;
    lane_row pooled = {0};
    for (uint32_t rest = lanes; rest;)
        join(pooled, order->lane_time[pop_lane(&rest)], WARP_SIZE);
    fill_lanes(pooled, time, lanes);
    while (lanes)
        memcpy(order->lane_time[pop_lane(&lanes)], pooled, sizeof pooled);
}

void order_fence(struct warp *w, bool block_scope)
{
    if (!w->order)
        return;
    struct cluster_order *order = w->cluster->order;
    uint32_t *scopes[] = {order->fenced_in_cluster, order->fenced_everywhere};
    for (int i = 0; i < (block_scope ? 1 : 2); i++) {
        join(scopes[i], w->order->seen->time, w->cluster->launch->cluster_warps);
        scopes[i][w->number] = w->order->now;
    }
    w->order->now++;
    order->any_fence = true;
}

void order_everything(struct cluster *c)
{
    if (c->order)
        forget_shared_history(c);
}

bool happens_before(struct thread other, uint32_t time, const struct warp *w, int lane)
{
    const struct warp_order *order = w->order;
    if (other.cluster == w->cluster->number) {
        if (time <= order->seen->time[other.warp])
            return true;
        if (other.warp == w->number &&
            (other.lane == lane ||
             (order->lanes_differ && time <= order->lane_time[lane][other.lane])))
            return true;
    }
    return order->seen->flags.count && released_to(other, time, w);
}

void order_new_storage(struct cluster *c)
{
    uint32_t warps = c->launch->cluster_warps;
    c->order = arena_allocate(&c->arena, sizeof *c->order);
    c->order->fenced_in_cluster = arena_allocate(&c->arena, 2 * sizeof(uint32_t) * warps);
    c->order->fenced_everywhere = c->order->fenced_in_cluster + warps;
    for (uint32_t i = 0; i < warps; i++)
        c->warps[i].order = arena_allocate(&c->arena, sizeof(struct warp_order));
}

void order_start_cluster(struct cluster *c)
{
    uint32_t warps = c->launch->cluster_warps;
    if (c->order->any_fence)
        memset(c->order->fenced_in_cluster, 0, 2 * sizeof(uint32_t) * warps);
    c->order->any_fence = false;
    for (uint32_t i = 0; i < warps; i++) {
        struct warp_order *order = c->warps[i].order;
        order->now = 1;
        order->lanes_differ = false;
        current(c, &order->seen);
    }
}
