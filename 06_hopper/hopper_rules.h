/**
 * @file
 * What Hopper's instructions ask of a policy.
 */
#pragma once
#include "hopper_map.h"

/** The most stages: 32 of the smallest tiles already hold more than memory's latency needs. */
enum { MAX_RING_STAGES = 32 };

/** A thread's stores in flight are counted by an instruction of their own for each number. */
enum { MAX_STORE_BUFFERS = 8 };

/** ptxas wants room for a wgmma's sums and so many more, before any registers change hands. */
enum { WGMMA_SPARE_REGISTERS = 26 };

/** Whether wgmma can take the policy's types. */
TT_MAP struct refusal wgmma_type_refusal(struct policy p)
{
    enum type in = p.block.warp.in;
    if (p.load_path == NO_LOAD_PATH || p.block.warp.op != MMA || in == F32 || in == F64 ||
        in == S32 || p.block.warp.acc != (is_integer(in) ? S32 : F32) ||
        (size_of(p.epilogue.out) != 2 && size_of(p.epilogue.out) != 4))
        return refuse("layer 6 needs a load_path and op=mma, and sums f16, bf16, tf32 or fp8 in "
                      "f32, or s8 or u8 in s32, to give 16 or 32 bits",
                      0, 0, 0);
    if (size_of(in) != 2 &&
        (!(is_k_major(p, OPERAND_A) || takes_registers(p)) || !is_k_major(p, OPERAND_B)))
        return refuse("wgmma transposes 16-bit types alone: others need a row-major A and a "
                      "column-major B. With tf32, A may have either layout; or B, with swap=1",
                      0, 0, 0);
    return output_op_refusal(gemm_policy_of(p));
}

/** Whether wgmma and the TMA can take its tile too. */
TT_MAP struct refusal wgmma_refusal(struct policy p)
{
    struct shape t = p.block.tile;
    int size = size_of(p.block.warp.in), vector = MAX_VECTOR_BYTES / size;
    if (wgmma_type_refusal(p).why)
        return wgmma_type_refusal(p);
    if (t.m < WGMMA_M || t.m > 4 * WGMMA_M || t.m % WGMMA_M != 0 || t.n < 16 || t.n > MAX_WGMMA_N ||
        t.n % 8 != 0 || t.k < wgmma_k(p) || !divides(t.k, 256 / size))
        return refuse(
            "a tile is up to 256 high, in steps of 64, from 16 to 256 wide, in steps of 8, "
            "and 32, 64, 128 or 256 bytes deep, not %dx%dx%d",
            t.m, t.n, t.k);
    if (t.n % 16 != 0 && (!p.swap || !is_k_major(p, OPERAND_B) || is_integer(p.block.warp.in)))
        return refuse(
            "a width of %d, which is no multiple of 16, needs swap=1, a row-major A and floats",
            t.n, 0, 0);
    if (p.block.warp.tile.m != MMA_M || p.block.warp.tile.n != t.n || p.block.warp.tile.k != t.k)
        return refuse("wgmma gives each warp 16 rows of the whole tile: the warp tile is 16x%dx%d",
                      t.n, t.k, 0);
    if (accumulator_count(p.block.warp) + WGMMA_SPARE_REGISTERS > launch_registers(p))
        return refuse("%d consumer warpgroups start with %d registers a thread, too few for a tile "
                      "%d wide",
                      t.m / WGMMA_M, launch_registers(p), t.n);
    if (ring_stage_bytes(p) % SWIZZLE_PERIOD != 0)
        return refuse("a stage of %d bytes would start the next inside the swizzle's pattern: "
                      "deepen the tile",
                      ring_stage_bytes(p), 0, 0);
    if (!p.block.warp.swizzle || p.block.warp.pad_a != 0 || p.block.warp.pad_b != 0 ||
        p.block.vector_a != vector || p.block.vector_b != vector)
        return refuse("the hardware fixes the layout: swizzle=1, no padding, and vectors of %d",
                      vector, 0, 0);
    return accept_policy();
}

/** Whether it can have its promotion and its scales. */
TT_MAP struct refusal fp8_refusal(struct policy p)
{
    struct shape t = p.block.tile;
    if (!is_fp8(p.block.warp.in) && (p.promote || p.scales != NO_SCALES))
        return refuse("promote and scales are for fp8", 0, 0, 0);
    if (p.scales == TENSOR_SCALES && (p.epilogue.compute != F32 || p.epilogue.output == CONVERT))
        return refuse("tensor scales multiply alpha, so they need one, in f32", 0, 0, 0);
    if (p.scales == BLOCK_SCALES &&
        (!p.promote || p.swap || t.k != SCALE_BLOCK || !divides(t.n, 2 * SCALE_BLOCK)))
        return refuse("block scales need promote=1, swap=0, and a tile that is %d deep and a power "
                      "of two wide",
                      SCALE_BLOCK, 0, 0);
    if (p.promote && (p.load_path != WARP_SPECIALIZED || t.n / promotion_parts(p) % 16 != 0))
        return refuse("promotion needs load_path=warp_specialized; and a tile over %d wide goes in "
                      "halves, which must be multiples of 16",
                      MAX_PROMOTED_WIDTH, 0, 0);
    if (p.promote && sum_registers(p) + WGMMA_SPARE_REGISTERS > consumer_registers(p))
        return refuse("with promotion, a tile %d wide needs %d registers a thread for its sums, "
                      "which leaves too few of %d",
                      t.n, sum_registers(p), consumer_registers(p));
    return accept_policy();
}

/** Why a policy cannot run on Hopper, if it cannot. */
TT_MAP struct refusal hopper_refusal(struct policy p)
{
    if (wgmma_refusal(p).why)
        return wgmma_refusal(p);
    if (fp8_refusal(p).why)
        return fp8_refusal(p);
    int least = p.load_path == WARP_SPECIALIZED ? 2 : 1,
        most = p.load_path == THREAD_COPY ? 1 : MAX_RING_STAGES;
    if (p.block.stages < least || p.block.stages > most)
        return refuse("this load path takes %d to %d stages, not %d", least, most, p.block.stages);
    if (p.load_path == WARP_SPECIALIZED
            ? p.cluster != 1 && p.cluster != 2
            : p.cluster != 1 || p.max_blocks != 0 || p.swap || p.block.tile.m > 2 * WGMMA_M)
        return refuse("a cluster is 1 block or 2; 2, max_blocks, swap, and tiles "
                      "over 128 high need "
                      "load_path=warp_specialized",
                      0, 0, 0);
    if (copy_boxes(p, OPERAND_B).rows % SWIZZLE_ROWS != 0)
        return refuse(
            "half of a tile %d wide is no multiple of %d rows: its cluster needs share_a=1",
            p.block.tile.n, SWIZZLE_ROWS, 0);
    if (p.block.group_width < 1 || p.max_blocks % p.cluster != 0)
        return refuse("group_width must be at least 1, and max_blocks a multiple of the cluster", 0,
                      0, 0);
    if (p.load_path == THREAD_COPY)
        return epilogue_refusal(gemm_policy_of(p));
    if (p.store_buffers < 1 || p.store_buffers > MAX_STORE_BUFFERS)
        return refuse("a warp has 1 to %d store buffers, not %d", MAX_STORE_BUFFERS,
                      p.store_buffers, 0);
    if (hopper_bytes(p) > MAX_SHARED_BYTES)
        return refuse("%d stages and the store buffers need %d bytes of shared memory, and a block "
                      "has %d",
                      p.block.stages, hopper_bytes(p), MAX_SHARED_BYTES);
    return accept_policy();
}

/** Why it cannot have Stream-K, if it cannot. */
TT_MAP struct refusal hopper_stream_refusal(struct policy p)
{
    if (hopper_refusal(p).why || p.load_path == WARP_SPECIALIZED)
        return hopper_refusal(p);
    return refuse("splitting k on Hopper needs load_path=warp_specialized", 0, 0, 0);
}

/** Why it cannot have parallel split-K, if it cannot. */
TT_MAP struct refusal hopper_split_refusal(struct policy p)
{
    if (p.scales != NO_SCALES)
        return refuse("parallel split-K takes no scales: use Stream-K", 0, 0, 0);
    return hopper_stream_refusal(p).why ? hopper_stream_refusal(p)
                                        : hopper_refusal(hopper_partial_policy(p));
}
