/**
 * @file
 * What a policy asks of a GPU.
 */
#pragma once
#include "../02_warp/warp_map.h"
#include "../06_hopper/hopper_policy.h"
#include "../host/needs.h"

/** The needs of a kernel that has this policy, and uses so much shared memory. */
static inline struct needs policy_needs(struct policy p, int shared_bytes)
{
    /* These shapes of mma.sync, with bf16, tf32 and f64, and cp.async came with Ampere. WMMA came
     * with Volta, and f16 arithmetic with Pascal. For s8, mma_sync() has Turing's shape too. */
    bool s8 = p.block.warp.in == S8;
    return (struct needs){
        .capability = (p.block.warp.op == MMA && !s8) || p.block.loop == MULTISTAGE
                          ? AMPERE_CAPABILITY
                      : p.block.warp.op == MMA  ? TURING_CAPABILITY
                      : p.block.warp.op == WMMA ? VOLTA_CAPABILITY
                                                : PASCAL_CAPABILITY,
        .shared_bytes = shared_bytes,
        .tensor_cores = rounding_depth(p.block.warp) > 1 && !is_integer(p.block.warp.in)};
}
