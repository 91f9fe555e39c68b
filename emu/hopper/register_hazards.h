/**
 * @file
 * The checker of wgmma's registers. From its issue to its wait, a wgmma owns its accumulators and
 * may read A's registers; and wgmma.fence must come between other uses of them and its own.
 *
 * In an unchecked launch the functions that instructions call do nothing.
 */
#pragma once
#include "../machine/machine.h"

/** Checks an instruction that is about to execute against the wgmmas in flight. */
void check_register_hazards(struct warp *w, const struct instruction *in);

/** Checks a wgmma, and puts its accumulators and its first `a_count` other inputs in flight. */
void issue_registers(struct warp *w, const struct instruction *in, int a_count);

/** wgmma.fence. */
void fence_registers(struct warp *w);

/** Notes that a warp has waited for so many of its groups. */
void release_registers(struct warp *w, uint32_t groups);

/** Makes room for what is known of each warp of a cluster's storage. */
void hazards_new_storage(struct cluster *c);

/** Empties it. */
void hazards_start_cluster(struct cluster *c);
