/**
 * @file
 * Warpgroups: four warps of a block, from a multiple of four.
 */
#pragma once
#include "../machine/machine.h"

enum { WARPGROUP_WARPS = 4 };

/** A warp's place in its warpgroup. */
static inline uint32_t place_in_warpgroup(const struct warp *w)
{
    return w->first_thread / WARP_SIZE % WARPGROUP_WARPS;
}

/** The first warp of a warp's warpgroup. */
static inline struct warp *warpgroup_of(struct warp *w) { return w - place_in_warpgroup(w); }

/** Stops the launch unless the block has all 128 threads of a warp's warpgroup. */
void demand_whole_warpgroup(struct warp *w, const struct instruction *in);
