/**
 * @file
 * The race checker for what wgmma and the TMA do to shared memory, behind the threads' backs.
 *
 * The executor moves their bytes at once. Here each such operation is in flight until a thread
 * waits for it, and for other threads until they have synchronised with that one. To follow this,
 * the vector clocks of checks/order.h get an entry for each *signal* that can be waited for: an
 * mbarrier, a warpgroup's wgmma groups, or a thread's bulk groups.
 *
 * In an unchecked launch the functions that instructions call do nothing.
 */
#pragma once
#include "../machine/mbarriers.h"
#include "swizzle.h"

/** What touched shared memory. All but the first are in the async proxy. */
enum actor { BY_THREAD, BY_WGMMA, BY_COPY_IN, BY_COPY_OUT };

/** An access, as a chunk remembers it. */
struct mark {
    const struct instruction *in; /**< NULL for no access */
    uint32_t time;                /**< it is complete for whoever has this time... */
    uint16_t entry;               /**< ...in this entry of their clock */
    uint16_t thread;              /**< in the cluster */
    uint8_t actor, swizzle;
    bool askew; /**< its swizzled tile does not start where the pattern does */
};

/** The mark of a wgmma that a warp issues now. */
struct mark mark_wgmma(struct warp *w, const struct instruction *in);

/** The mark of a copy that completes with an mbarrier's current phase. */
struct mark mark_copy_in(struct warp *w, const struct instruction *in, int lane,
                         struct mbarrier *m);

/** The mark of a copy that completes with a thread's current bulk group. */
struct mark mark_copy_out(struct warp *w, const struct instruction *in, int lane);

/** Notes that a warp has waited for so many of its warpgroup's groups. */
void complete_wgmma_groups(struct warp *w, uint32_t groups);

/** Closes each lane's current bulk group. */
void commit_bulk_groups(struct warp *w, uint32_t lanes);

/** Completes each lane's bulk groups, but for its newest `left_pending`. */
void complete_bulk_groups(struct warp *w, uint32_t lanes, uint32_t left_pending);

/** fence.proxy.async: the async proxy can now see the writes that a warp knows of. */
void fence_async_proxy(struct warp *w);

/** Checks and records an asynchronous access to a chunk, by its offset in the cluster. */
void check_async_access(struct warp *w, const struct mark *mark, uint32_t offset, bool writes);

/** Checks and records an ordinary access. */
void check_against_async(struct warp *w, const struct access *a);

/** Makes room for a cluster's marks and signals. */
void async_new_storage(struct cluster *c);

/** Empties it. */
void async_start_cluster(struct cluster *c);
