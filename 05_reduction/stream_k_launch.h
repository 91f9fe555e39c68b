/**
 * @file
 * Stream-K's row in the table of kernels. A run's `slices` is its number of blocks.
 */
#pragma once
#include "../04_epilogue/launch.h"
#include "split_map.h"
#include "stream_map.h"

/** The kernel gemm_stream(). */
extern const struct kernel_kind stream_kind;

/** A row's limits(): whether the problem can be shared among so many blocks. */
bool check_stream(const struct gemm_run *run, struct error *error);

/** The run's workspace, with borrowed flags for its rows. */
bool borrow_fixup(struct repacking *r, const struct gemm_run *run, struct fixup *f);
