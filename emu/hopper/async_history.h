/**
 * @file
 * What the checker of async_races.h remembers. Only its own files include this.
 */
#pragma once
#include "../checks/order.h"
#include "async_races.h"

enum {
    READERS = 3,            /**< enough for three consumer warpgroups */
    UNTRACKED = UINT16_MAX, /**< the entry of a signal that found no room; it hides its races */
};

/** The accesses to 16 bytes that a later one may race with. */
struct chunk {
    struct mark writer, readers[READERS];
};

/** Something that can be waited for. */
struct signal {
    uint32_t key;
    uint32_t count; /**< an mbarrier's copies, or a thread's committed bulk groups */
};

/** A cluster's history. */
struct async_history {
    struct chunk *chunks;
    size_t chunk_count;
    struct signal *signals; /**< the first has the clock entry that follows the warps' */
    uint32_t signal_count;
    uint32_t *fenced; /**< for each warp, the time up to which a proxy fence covers its writes */
    bool reported;    /**< one early access makes many races, and the first tells the story */
};

/* async_findings.c. In each, `now` meets `earlier` at an offset in the cluster's shared memory. */

/** Files a race. `writes` and `wrote` say which of the two are writes. */
void report_async_race(struct warp *w, const struct mark *now, bool writes,
                       const struct mark *earlier, bool wrote, uint32_t offset);

/** Files a thread's write that no proxy fence separates from an asynchronous access. */
void report_missing_proxy_fence(struct warp *w, const struct mark *now, const struct mark *earlier,
                                uint32_t offset);

/** Files a finding if a read and the write before it can disagree on a tile's swizzle. */
void check_swizzles_agree(struct warp *w, const struct mark *now, const struct mark *earlier,
                          uint32_t offset);
