/**
 * @file
 * Hopper's part of a policy. This is the top layer, so its policy is the whole one: what the named
 * policies, the library and the tools hold.
 */
#pragma once
#include "../04_epilogue/gemm_policy.h"

#include <assert.h>

/** Who fills the stages that wgmma reads. */
enum TT_ONE_BYTE load_path {
    NO_LOAD_PATH,     /**< nobody: the policy is for the layers below */
    THREAD_COPY,      /**< all the threads */
    TMA_RING,         /**< the TMA, when one of the multiplying threads asks */
    WARP_SPECIALIZED, /**< the TMA, when a producer thread that does nothing else asks */
};

/** What fp8 inputs are multiplied by, to give them back their range. */
enum TT_ONE_BYTE scales {
    NO_SCALES,
    TENSOR_SCALES, /**< one number for A, and one for B */
    BLOCK_SCALES,  /**< one for each 1 x 128 of A, and each 128 x 128 of B */
};

/** A name, the lower layers' parts, and what Hopper adds to them. */
struct policy {
    const char *name;
    struct block_policy block;
    struct epilogue_policy epilogue;
    enum load_path load_path;
    uint8_t cluster; /**< blocks that share their tiles of B */
    bool share_a;    /**< whether they share A's instead. After a swap, that is the caller's B. */
    uint8_t max_blocks;    /**< if not 0, no more are launched, and each takes tile after tile */
    uint8_t store_buffers; /**< boxes of D that a warp can have on their way out */
    bool late_stores;      /**< whether a tile's results leave during the next tile's products */
    bool swap;             /**< whether the kernel computes D's transpose: B's times A's */
    bool edge_boxes;       /**< whether the TMA leaves out the rows past a K-major operand's edge */
    bool evict_b; /**< whether L2 is to evict B before anything else, since it is read once */
    bool promote; /**< whether each K tile's fp8 sums are added to others, in f32 */
    enum scales scales;
};

/* nvcc copies a larger struct in a loop, and then takes four times as long over every kernel.
 * That is why counts and choices take one byte each, in every part. */
static_assert(sizeof(struct policy) <= 128, "a policy must fit in 128 bytes");

/** The sizes of a problem's scales: A's are m x k, and B's k x n. */
TT_MAP struct shape scale_counts(struct policy p, struct shape problem)
{
    struct shape one = {1, 1, 1}, blocks = {problem.m, ceil_div(problem.n, SCALE_BLOCK),
                                            ceil_div(problem.k, SCALE_BLOCK)};
    return p.scales == BLOCK_SCALES ? blocks : one;
}

/** What layers 4 and 5 see of a policy. */
TT_MAP struct gemm_policy gemm_policy_of(struct policy p)
{
    struct gemm_policy gemm = {p.block, p.epilogue};
    return gemm;
}
