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

/** A name, the lower layers' parts, and what Hopper adds to them. */
struct policy {
    const char *name;
    struct block_policy block;
    struct epilogue_policy epilogue;
    enum load_path load_path;
    uint8_t cluster;       /**< blocks that share their tiles of B */
    uint8_t max_blocks;    /**< if not 0, no more are launched, and each takes tile after tile */
    uint8_t store_buffers; /**< boxes of D that a warp can have on their way out */
    bool late_stores;      /**< whether a tile's results leave during the next tile's products */
};

/* nvcc copies a larger struct in a loop, and then takes four times as long over every kernel.
 * That is why counts and choices take one byte each, in every part. */
static_assert(sizeof(struct policy) <= 128, "a policy must fit in 128 bytes");

/** What layers 4 and 5 see of a policy. */
TT_MAP struct gemm_policy gemm_policy_of(struct policy p)
{
    struct gemm_policy gemm = {p.block, p.epilogue};
    return gemm;
}
