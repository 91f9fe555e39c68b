/**
 * @file
 * Layer 3 on the CPU. OpenMP's threads take the blocks; within one, its warps take turns.
 */
#pragma once
#include "../02_warp/warp_twin.h"
#include "block_order.h"

/** What a block owns. */
struct block {
    char *shared;
    struct warp_registers *acc; /**< one for each warp */
};

/** What a kernel does in one block. `context` holds the kernel's arguments. */
typedef void block_function(struct policy p, struct block *b, int index, const void *context);

/**
 * The twin of a launch: calls `function` for each of `blocks` blocks, in parallel, with that much
 * shared memory and zeros in the accumulators. Returns false, having called none, if out of memory.
 */
bool launch_twin(struct policy p, int blocks, int shared_bytes, block_function *function,
                 const void *context);

/** The twin of mainloop(). */
void mainloop_twin(struct policy p, struct block *block, struct matrix a, struct matrix b,
                   struct coord origin, struct slice k);

/** The twin of the kernel threadblock_gemm(). Returns false if it ran out of memory. */
bool threadblock_gemm_twin(struct policy p, struct matrix a, struct matrix b,
                           struct matrix accumulators, struct matrix stages);
