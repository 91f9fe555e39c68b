/**
 * @file
 * The race checker: two accesses to one place, at least one of them a write, and no order between.
 */
#pragma once
#include "../machine/access.h"

struct mbarrier;

/** Compares an access with what has happened at its addresses, and records it. */
void check_races(struct warp *w, const struct access *a);

/** Everything that has happened in shared memory is now in the past, but for unfinished copies. */
void forget_shared_history(struct cluster *c);

/** Chooses how finely to watch memory, and which allocations. */
void races_start_launch(struct launch *l);

/** Frees a launch's history. */
void races_end_launch(struct launch *l);

/** Makes room for a cluster's history. */
void races_new_storage(struct cluster *c);

/** Frees it. */
void races_end_storage(struct cluster *c);

/** Empties it. */
void races_start_cluster(struct cluster *c);

/* copies.c: asynchronous writes to shared memory. In an unchecked launch these do nothing. */

/** Closes each lane's current group of copies. */
void commit_copies(struct warp *w, uint32_t lanes);

/** Completes each lane's groups, but for its newest `left_pending`. */
void wait_for_copies(struct warp *w, uint32_t lanes, uint32_t left_pending);

/** Makes the lanes' copies so far complete with an mbarrier's current phase. */
void attach_copies(struct warp *w, uint32_t lanes, const struct mbarrier *m);

/** Completes the copies of an mbarrier's past phases, now that some thread has waited for it. */
void complete_copies(struct cluster *c, const struct mbarrier *m);

/** Whether a copy to the byte at an offset in a cluster's shared memory has yet to complete. */
bool is_copy_in_flight(const struct cluster *c, uint32_t offset);
