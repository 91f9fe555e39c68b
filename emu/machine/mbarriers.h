/**
 * @file
 * mbarriers: barriers that live in shared memory, and count bytes as well as arrivals. Their state
 * is kept beside the cluster, where a stray store cannot reach it.
 */
#pragma once
#include "access.h"

/** An mbarrier. Its phase completes when it lacks neither arrivals nor bytes. */
struct mbarrier {
    uint32_t offset; /**< in the cluster's shared memory */
    bool valid;
    uint32_t phase; /**< how many have completed */
    int64_t expected, pending, pending_bytes;
    const struct instruction *initialised_by;
    struct clock *arrivals;  /**< all that the arrivals so far have released */
    struct clock *completed; /**< what that was when the last phase completed */
};

/** Initialises the mbarrier at one lane's place in an access. */
void init_mbarrier(struct warp *w, const struct access *a, int lane, uint32_t count);

/** The mbarrier at one lane's place in an access. If there is none, this stops the launch. */
struct mbarrier *mbarrier_at(struct warp *w, const struct access *a, int lane);

/** Changes what the current phase still waits for, and completes it if that is now nothing. */
void change_mbarrier(struct cluster *c, struct mbarrier *m, int64_t arrivals, int64_t bytes);

/** Tells a warp that it has seen the last phase complete, with all that this orders. */
void pass_mbarrier(struct warp *w, const struct mbarrier *m);
