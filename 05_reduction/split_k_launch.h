/**
 * @file
 * Launching a split-K GEMM, on a GPU or the emulator.
 */
#pragma once
#include "../04_epilogue/launch.h"
#include "split_map.h"

/** Whether a problem can have so many slices. */
bool check_slices(struct policy p, int slices, struct shape problem, struct error *error);

/** Queues reduce_split_k(), the second kernel, for a staged problem. */
bool launch_reduce(struct staging *s, struct policy p, int slices, struct problem q,
                   struct matrix workspace);

/** check_problem(), and whether it can be split this way. */
bool check_split(struct policy p, struct split split, struct problem q, struct error *error);

/**
 * Queues a split GEMM. `kernels` has gemm_slices() and reduce_split_k(), or gemm_serial().
 * `workspace` is memory for workspace_of(), or null to have some borrowed. Semaphores are always
 * borrowed, so calls on different streams never share them.
 */
bool launch_split_k(const struct device *device, const struct kernels *kernels, struct policy p,
                    struct split split, struct problem q, char *workspace, struct error *error);
