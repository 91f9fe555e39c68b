/**
 * @file
 * What Hopper's instructions ask of a policy.
 */
#pragma once
#include "hopper_map.h"

/** The most stages: 32 of the smallest tiles already hold more than memory's latency needs. */
enum { MAX_RING_STAGES = 32 };

/** Whether wgmma and the TMA can take the policy's types and tile. */
TT_MAP struct refusal wgmma_refusal(struct policy p)
{
    struct shape t = p.block.tile;
    if (p.load_path == NO_LOAD_PATH || p.block.warp.op != MMA ||
        (p.block.warp.in != F16 && p.block.warp.in != BF16) || p.block.warp.acc != F32 ||
        (p.epilogue.out != F16 && p.epilogue.out != BF16 && p.epilogue.out != F32))
        return refuse(
            "layer 6 needs a load_path and op=mma, and sums f16 or bf16 in f32, to give f16, "
            "bf16 or f32",
            0, 0, 0);
    if ((t.m != WGMMA_M && t.m != 2 * WGMMA_M) || t.n < 32 || !divides(t.n, 256) || t.k < WGMMA_K ||
        !divides(t.k, 128))
        return refuse("a tile is 64 or 128 high, 32, 64, 128 or 256 wide, and 16, 32, 64 or 128 "
                      "deep, not %dx%dx%d",
                      t.m, t.n, t.k);
    if (p.block.warp.tile.m != MMA_M || p.block.warp.tile.n != t.n || p.block.warp.tile.k != t.k)
        return refuse("wgmma gives each warp 16 rows of the whole tile: the warp tile is 16x%dx%d",
                      t.n, t.k, 0);
    if (!p.block.warp.swizzle || p.block.warp.pad_a != 0 || p.block.warp.pad_b != 0 ||
        p.block.vector_a != 8 || p.block.vector_b != 8)
        return refuse("the hardware fixes the layout: swizzle=1, no padding, and vectors of 8", 0,
                      0, 0);
    return output_op_refusal(gemm_policy_of(p));
}

/** Why a policy cannot run on Hopper, if it cannot. */
TT_MAP struct refusal hopper_refusal(struct policy p)
{
    if (wgmma_refusal(p).why)
        return wgmma_refusal(p);
    int least = p.load_path == WARP_SPECIALIZED ? 2 : 1,
        most = p.load_path == THREAD_COPY ? 1 : MAX_RING_STAGES;
    if (p.block.stages < least || p.block.stages > most)
        return refuse("this load path takes %d to %d stages, not %d", least, most, p.block.stages);
    if (p.load_path == WARP_SPECIALIZED ? p.cluster != 1 && p.cluster != 2
                                        : p.cluster != 1 || p.max_blocks != 0)
        return refuse(
            "a cluster is 1 block or 2; 2, and max_blocks, need load_path=warp_specialized", 0, 0,
            0);
    if (p.block.group_width < 1 || p.max_blocks % p.cluster != 0)
        return refuse("group_width must be at least 1, and max_blocks a multiple of the cluster", 0,
                      0, 0);
    if (p.load_path == THREAD_COPY)
        return epilogue_refusal(gemm_policy_of(p));
    if (!divides(p.store_buffers, 4))
        return refuse("a warp has 1, 2 or 4 store buffers, not %d", p.store_buffers, 0, 0);
    if (hopper_bytes(p) > MAX_SHARED_BYTES)
        return refuse("%d stages and the store buffers need %d bytes of shared memory, and a block "
                      "has %d",
                      p.block.stages, hopper_bytes(p), MAX_SHARED_BYTES);
    return accept_policy();
}

/** Why it cannot be split along k, if it cannot. */
TT_MAP struct refusal hopper_split_refusal(struct policy p)
{
    if (hopper_refusal(p).why)
        return hopper_refusal(p);
    if (p.load_path != WARP_SPECIALIZED)
        return refuse("split-K on Hopper needs load_path=warp_specialized", 0, 0, 0);
    return hopper_refusal(hopper_partial_policy(p));
}
