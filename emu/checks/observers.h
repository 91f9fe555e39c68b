/**
 * @file
 * What the executor tells the checkers and the profiler. They only watch: a kernel computes the
 * same bits with them or without.
 */
#pragma once
#include "../machine/access.h"

/** Before the first cluster of a launch. */
void observe_launch_start(struct launch *l);

/** After its last. */
void observe_launch_end(struct launch *l);

/** A cluster's storage has been made. */
void observe_new_storage(struct cluster *c);

/** It is about to be freed. */
void observe_storage_end(struct cluster *c);

/** It is about to run another cluster of the grid. */
void observe_cluster_start(struct cluster *c);

/** Before an instruction, if the warp has watchers: the lanes at it, and those its guard admits. */
void observe_instruction(struct warp *w, const struct instruction *in, uint32_t lanes,
                         uint32_t admitted);

/** Before an access's bytes move. */
void observe_access(struct warp *w, const struct access *a);

/** After they have. */
void observe_access_done(struct warp *w, const struct access *a);
