/**
 * @file
 * The sizes of recent calls' workspaces. The rehearsal that finds one is as much work for the
 * launcher as the call itself.
 */
#pragma once
#include "../04_epilogue/launch.h"

/**
 * A digest of all that a launcher decides by, in a problem: its sizes and strides, which scalars
 * are zero, and how its pointers are aligned. It continues from a digest of the rest.
 */
uint64_t digest_problem(uint64_t digest, const struct gemm_run *run);

/** Finds the size that is kept for a digest, if one is. */
bool recall_size(uint64_t digest, size_t *bytes);

/** Keeps a size, perhaps in place of another. */
void keep_size(uint64_t digest, size_t bytes);
