/**
 * @file
 * Launching a Hopper GEMM, on an H100 or the emulator, for any sizes, strides and alignments.
 */
#pragma once
#include "../05_reduction/split_k_launch.h"
#include "../common/variation.h"
#include "hopper_rules.h"

/** vary_policy() for this layer, where the warp tile follows from the block's. */
bool vary_hopper_policy(struct policy *p, struct variation v, struct error *error);

/** Whether a policy is legal, and suits a problem in so many slices. */
bool check_hopper(struct policy p, int slices, struct problem q, struct error *error);

/** Queues the kernel hopper_gemm(), with any repacking around it. */
bool launch_hopper(const struct device *device, const struct kernels *kernels, struct policy p,
                   struct problem q, struct hopper_record record, struct error *error);

/** Queues hopper_slices() and reduce_split_k(). `workspace` is as for launch_split_k(). */
bool launch_hopper_split(const struct device *device, const struct kernels *kernels,
                         struct policy p, int slices, struct problem q, char *workspace,
                         struct error *error);
