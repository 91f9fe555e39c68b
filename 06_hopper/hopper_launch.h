/**
 * @file
 * Hopper's rows in the table of kernels, for launch_gemm() and run_twin().
 */
#pragma once
#include "../05_reduction/split_k_launch.h"
#include "hopper_rules.h"

/** The kernel hopper_gemm(); hopper_slices() and reduce_split_k(); and hopper_stream_k(). */
extern const struct kernel_kind hopper_kind, hopper_split_kind, hopper_stream_kind;
