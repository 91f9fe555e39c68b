/**
 * @file
 * The profiler: counts for each instruction, added up by source line when a launch ends.
 */
#pragma once
#include "../machine/access.h"

/** Makes a cluster's tallies, and has its warps watched. */
void profile_new_storage(struct cluster *c);

/** Adds them to the launch's. */
void profile_end_storage(struct cluster *c);

/** Counts an instruction that these lanes are about to execute; there may be none. */
void profile_instruction(struct warp *w, const struct instruction *in, uint32_t lanes);

/** Counts an access's wavefronts or sectors. */
void profile_access(struct warp *w, const struct access *a);

/** Counts a row that a bulk copy reads or writes in global memory. */
void profile_bulk_row(struct warp *w, const struct access *a);

/** Publishes the launch's profile. */
void profile_end_launch(struct launch *l);
