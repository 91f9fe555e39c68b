/**
 * @file
 * Which accesses happen before which: vector clocks, with one entry for each warp of a cluster.
 *
 * A warp stamps its accesses with its own time, and moves that on whenever it lets others know of
 * them. What one lane learns counts as known to its whole warp. That can hide a race, but it never
 * invents one. In an unchecked launch the functions that instructions call do nothing.
 */
#pragma once
#include "findings.h"

enum { FLAGS_IN_A_CLOCK = 8 };

/** What has been learnt through flags: for each, how many of its releases. */
struct flags_seen {
    int count;
    bool overflowed; /**< so every release of every flag counts as seen */
    struct flag_seen {
        const struct flag *flag;
        uint32_t releases;
    } of[FLAGS_IN_A_CLOCK];
};

/** What a warp, or a barrier, knows of the past. */
struct clock {
    uint64_t cluster; /**< it is stale, and counts as zeros, if this is not the running one */
    struct flags_seen flags;
    uint32_t time[]; /**< each warp's accesses up to this time are known */
};

/** A clock's entries: the warps', then room for the signals of hopper/async_races.h. */
static inline uint32_t clock_entries(const struct launch *l)
{
    enum { SIGNALS_IN_A_BLOCK = 128 };
    return l->cluster_warps +
           (l->program->uses_async_proxy ? SIGNALS_IN_A_BLOCK * l->cluster_blocks : 0);
}

/** A warp's place in the order. */
struct warp_order {
    uint32_t now;
    struct clock *seen;
    bool lanes_differ;             /**< some lanes have synchronised without the others */
    lane_row lane_time[WARP_SIZE]; /**< then lane i knows lane j's accesses up to [i][j] */
};

/** How far each warp's accesses have been pushed out by fences. */
struct cluster_order {
    bool any_fence;
    uint32_t *fenced_in_cluster, *fenced_everywhere;
};

/** Adds all that a warp knows and has done to a clock, which is made if it is NULL. */
void order_release(struct warp *w, struct clock **into);

/** Lets a warp know what a clock does. */
void order_acquire(struct warp *w, const struct clock *from);

/** Adds one clock to another. */
void order_merge(struct cluster *c, struct clock **into, const struct clock *from);

/** Orders some lanes of a warp, as __syncwarp() does. */
void order_lanes(struct warp *w, uint32_t lanes);

/** A fence: what the warp knows and has done can now be released through a flag. */
void order_fence(struct warp *w, bool block_scope);

/** Every warp of a cluster has just passed one barrier. */
void order_everything(struct cluster *c);

/** Whether what another thread did at some time of its warp's comes before what a lane does now. */
bool happens_before(struct thread other, uint32_t time, const struct warp *w, int lane);

/** Makes the clocks of a cluster's storage. */
void order_new_storage(struct cluster *c);

/** Sets them back. */
void order_start_cluster(struct cluster *c);

/* flags.c: ordering through atomics and volatile flags, within and between blocks. */

/** Prepares a launch's record of flags. */
void flags_start_launch(struct launch *l);

/** A strong write: it releases whatever has been fenced before it. */
void flags_release(struct warp *w, const struct access *a);

/** A strong read: it acquires every release that its address has had. */
void flags_acquire(struct warp *w, const struct access *a);

/** Whether a lane's address is a flag that its warp has read a release from. */
bool has_read_flag(const struct warp *w, const struct access *a, int lane);

/** Adds one set of flags to another. */
void merge_flags(struct flags_seen *into, const struct flags_seen *from);

/** As happens_before(), but only through flags. */
bool released_to(struct thread other, uint32_t time, const struct warp *w);
