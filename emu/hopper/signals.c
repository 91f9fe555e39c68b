/**
 * @file
 * Gives each thing that can be waited for an entry in the clocks, and moves those entries on.
 */
#include "async_history.h"

#include "warpgroup.h"

/** A key is one of these, plus an mbarrier's offset, or a warp's or a thread's number. */
enum { OF_MBARRIER = 1 << 28, OF_WARPGROUP = 2 << 28, OF_THREAD = 3 << 28 };

static struct signal *find_signal(const struct cluster *c, uint32_t key)
{
    for (uint32_t i = 0; i < c->async->signal_count; i++)
        if (c->async->signals[i].key == key)
            return &c->async->signals[i];
    return NULL;
}

/** The signal with a key, which is made if it is new. NULL if the clocks are full. */
static struct signal *signal_for(const struct cluster *c, uint32_t key)
{
    struct signal *signal = find_signal(c, key);
    if (!signal && c->launch->cluster_warps + c->async->signal_count < clock_entries(c->launch)) {
        signal = &c->async->signals[c->async->signal_count++];
        *signal = (struct signal){key, 0};
    }
    return signal;
}

static uint16_t entry_of(const struct cluster *c, const struct signal *signal)
{
    return signal ? (uint16_t)(c->launch->cluster_warps + (signal - c->async->signals)) : UNTRACKED;
}

static uint16_t thread_number(const struct warp *w, int lane)
{
    return (uint16_t)(w->number * WARP_SIZE + (uint32_t)lane);
}

static struct mark mark_of(const struct warp *w, const struct instruction *in, int lane,
                           enum actor actor, const struct signal *signal, uint32_t time)
{
    return (struct mark){in, time, entry_of(w->cluster, signal), thread_number(w, lane),
                         .actor = (uint8_t)actor};
}

static void learn(struct warp *w, const struct signal *signal, uint32_t time)
{
    if (!signal)
        return;
    uint32_t *known = &w->order->seen->time[entry_of(w->cluster, signal)];
    *known = *known > time ? *known : time;
}

static struct signal *warpgroup_signal(struct warp *w)
{
    return signal_for(w->cluster, OF_WARPGROUP + warpgroup_of(w)->number);
}

struct mark mark_wgmma(struct warp *w, const struct instruction *in)
{
    if (!w->cluster->async)
        return (struct mark){0};
    return mark_of(w, in, 0, BY_WGMMA, warpgroup_signal(w), w->wgmma_groups + 1);
}

void complete_wgmma_groups(struct warp *w, uint32_t groups)
{
    if (w->cluster->async)
        learn(w, warpgroup_signal(w), groups);
}

/** The copy's time joins the barrier's arrivals, so it reaches whoever sees the phase complete. */
struct mark mark_copy_in(struct warp *w, const struct instruction *in, int lane, struct mbarrier *m)
{
    if (!w->cluster->async)
        return (struct mark){0};
    struct signal *signal = signal_for(w->cluster, OF_MBARRIER + m->offset);
    struct mark mark = mark_of(w, in, lane, BY_COPY_IN, signal, signal ? ++signal->count : 0);
    order_release(w, &m->arrivals);
    if (signal)
        m->arrivals->time[mark.entry] = mark.time;
    return mark;
}

struct mark mark_copy_out(struct warp *w, const struct instruction *in, int lane)
{
    if (!w->cluster->async)
        return (struct mark){0};
    const struct signal *signal = signal_for(w->cluster, OF_THREAD + thread_number(w, lane));
    return mark_of(w, in, lane, BY_COPY_OUT, signal, signal ? signal->count + 1 : 0);
}

/** A thread has no signal before its first copy. Its groups until then are empty. */
void commit_bulk_groups(struct warp *w, uint32_t lanes)
{
    while (w->cluster->async && lanes) {
        struct signal *signal =
            find_signal(w->cluster, OF_THREAD + thread_number(w, pop_lane(&lanes)));
        if (signal)
            signal->count++;
    }
}

void complete_bulk_groups(struct warp *w, uint32_t lanes, uint32_t left_pending)
{
    while (w->cluster->async && lanes) {
        const struct signal *signal =
            find_signal(w->cluster, OF_THREAD + thread_number(w, pop_lane(&lanes)));
        if (signal && signal->count > left_pending)
            learn(w, signal, signal->count - left_pending);
    }
}
