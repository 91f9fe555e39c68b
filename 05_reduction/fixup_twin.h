/**
 * @file
 * Stream-K's fix-up on the CPU. Each function acts for one warp.
 *
 * A warp waits for warps of earlier blocks. So the loop over blocks must start them in order, as a
 * GPU does: `schedule(monotonic : dynamic)`. An earlier block has then ended, or has a thread.
 */
#pragma once
#include "../04_epilogue/epilogue_twin.h"
#include "stream_map.h"

/** Flags for so many slots, all lowered, beside the memory for their sums. */
struct fixup fixup_in(struct scratch *scratch, char *sums, int slots);

/** Leaves a warp's `words` of sums a lane in its slot, and raises its flag. */
void leave_sums_twin(struct fixup f, int slot, const struct warp_registers *acc, int words);

/** Puts the sums of the `peers` slots before this one, `step` apart, ahead of the warp's own. */
void add_peers_twin(enum type t, struct fixup f, int slot, int step, int peers,
                    struct warp_registers *acc, int words);
