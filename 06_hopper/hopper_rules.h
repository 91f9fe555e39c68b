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
    struct shape t = p.tile;
    if (p.feed == NO_FEED || p.op != MMA || (p.in != F16 && p.in != BF16) || p.acc != F32 ||
        (p.out != F16 && p.out != BF16 && p.out != F32))
        return refuse("layer 6 needs a feed and op=mma, and sums f16 or bf16 in f32, to give f16, "
                      "bf16 or f32",
                      0, 0, 0);
    if ((t.m != WGMMA_M && t.m != 2 * WGMMA_M) || t.n < 32 || !divides(t.n, 256) || t.k < WGMMA_K ||
        !divides(t.k, 128))
        return refuse("a tile is 64 or 128 high, 32, 64, 128 or 256 wide, and 16, 32, 64 or 128 "
                      "deep, not %dx%dx%d",
                      t.m, t.n, t.k);
    if (p.warp.m != MMA_M || p.warp.n != t.n || p.warp.k != t.k)
        return refuse("wgmma gives each warp 16 rows of the whole tile: the warp tile is 16x%dx%d",
                      t.n, t.k, 0);
    if (!p.swizzle || p.pad_a != 0 || p.pad_b != 0 || p.vector_a != 8 || p.vector_b != 8)
        return refuse("the hardware fixes the layout: swizzle=1, no padding, and vectors of 8", 0,
                      0, 0);
    return output_op_refusal(p);
}

/** Why a policy cannot run on Hopper, if it cannot. */
TT_MAP struct refusal hopper_refusal(struct policy p)
{
    if (wgmma_refusal(p).why)
        return wgmma_refusal(p);
    int least = p.feed == PRODUCER ? 2 : 1, most = p.feed == THREAD_COPY ? 1 : MAX_RING_STAGES;
    if (p.stages < least || p.stages > most)
        return refuse("this feed takes %d to %d stages, not %d", least, most, p.stages);
    if (p.feed == PRODUCER ? p.cluster != 1 && p.cluster != 2 : p.cluster != 1 || p.max_blocks != 0)
        return refuse("a cluster is 1 block or 2; 2, and max_blocks, need feed=producer", 0, 0, 0);
    if (p.band < 1 || p.max_blocks % p.cluster != 0)
        return refuse("band must be at least 1, and max_blocks a multiple of the cluster", 0, 0, 0);
    if (p.feed == THREAD_COPY)
        return epilogue_refusal(p);
    if (!divides(p.store_buffers, 4))
        return refuse("a warp has 1, 2 or 4 store buffers, not %d", p.store_buffers, 0, 0);
    if (hopper_bytes(p) > MAX_SHARED_BYTES)
        return refuse("%d stages and the store buffers need %d bytes of shared memory, and a block "
                      "has %d",
                      p.stages, hopper_bytes(p), MAX_SHARED_BYTES);
    return accept_policy();
}

/** Why it cannot be split along k, if it cannot. */
TT_MAP struct refusal hopper_split_refusal(struct policy p)
{
    if (hopper_refusal(p).why)
        return hopper_refusal(p);
    if (p.feed != PRODUCER)
        return refuse("split-K on Hopper needs feed=producer", 0, 0, 0);
    return hopper_refusal(partial_policy(p));
}
