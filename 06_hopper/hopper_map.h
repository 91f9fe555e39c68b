/**
 * @file
 * Who does what in a Hopper kernel, and where everything lies in shared memory.
 *
 * wgmma leaves each warp with 16 rows of the tile, in the same registers as mma.sync would. So a
 * policy here is an MMA policy whose warp tile is 16 rows high, and the lower layers' maps of warps
 * and accumulators hold as they are. The threads that they number are the consumers.
 */
#pragma once
#include "../03_threadblock/block_order.h"
#include "../05_reduction/split_map.h"
#include "box_map.h"

/** The threads of a block. A producer needs one, but registers are dealt out by the warpgroup. */
TT_MAP int hopper_threads(struct policy p)
{
    return thread_count(p.block) + (p.load_path == WARP_SPECIALIZED ? WARPGROUP_SIZE : 0);
}

/** The bytes of an operand in one stage. */
TT_MAP int operand_bytes(struct policy p, enum operand x)
{
    return operand_boxes(p, x).count * box_bytes(operand_boxes(p, x));
}

/** The bytes of one stage: A, then B. */
TT_MAP int ring_stage_bytes(struct policy p)
{
    return operand_bytes(p, OPERAND_A) + operand_bytes(p, OPERAND_B);
}

/** The byte at which an operand's stage begins. */
TT_MAP int ring_offset(struct policy p, enum operand x, int stage)
{
    return stage * ring_stage_bytes(p) + (x == OPERAND_A ? 0 : operand_bytes(p, OPERAND_A));
}

/** The boxes of D that one warp can have on their way out at once. */
TT_MAP int store_buffer_count(struct policy p)
{
    return min_of(p.store_buffers, output_boxes(p).count);
}

/** The byte at which one of them begins. They follow the ring, which is refilled meanwhile. */
TT_MAP int store_buffer_offset(struct policy p, int warp, int buffer)
{
    return p.block.stages * ring_stage_bytes(p) +
           (warp * store_buffer_count(p) + buffer) * box_bytes(output_boxes(p));
}

/** Beside 128 sums, so many words of results leave a consumer 40 registers for the rest. */
enum { MAX_HELD_WORDS = 64 };

/** The registers that a lane's results for one box take. */
TT_MAP int box_words(struct policy p) { return box_bytes(output_boxes(p)) / 4 / WARP_SIZE; }

/** Whether the policy asks for late stores, and its results fit. Wide tiles of f32 do not. */
TT_MAP bool stores_late(struct policy p)
{
    return p.late_stores && output_boxes(p).count * box_words(p) <= MAX_HELD_WORDS;
}

/** K tiles from one late store to the next. On an H100, 1 is a little slower, and 4 no faster. */
enum { TILES_PER_BOX = 2 };

/** The byte at which the barriers begin: a `full` one for each stage, then an `empty` one. */
TT_MAP int barriers_offset(struct policy p)
{
    return store_buffer_offset(p, warp_count(p.block), 0);
}

/** The shared memory of a block. Without the TMA, layer 4's strips reuse the one stage. */
TT_MAP int hopper_bytes(struct policy p)
{
    if (p.load_path == THREAD_COPY)
        return shared_bytes(gemm_policy_of(p));
    return barriers_offset(p) + 2 * p.block.stages * (int)sizeof(uint64_t);
}

/** The blocks of a cluster take tiles one above the other, and so want the same tiles of B. */
TT_MAP int cluster_size(struct policy p, enum operand x) { return x == OPERAND_B ? p.cluster : 1; }

/** One TMA copy: a box, or a part of its rows if the cluster cannot share out whole boxes. */
TT_MAP struct boxes copy_boxes(struct policy p, enum operand x)
{
    struct boxes b = operand_boxes(p, x);
    int parts = b.count % cluster_size(p, x) == 0 ? 1 : cluster_size(p, x);
    b.rows /= parts;
    b.count *= parts;
    return b;
}

/**
 * The rows that each of those copies brings. The TMA is slow at zero-filling the rows that lie
 * outside the matrix. So if an operand is K-major, and its rows are fewer than a box's, its map
 * has a shorter box, and the rest of each stage is cleared once.
 */
TT_MAP int copied_rows(struct policy p, enum operand x, struct shape problem)
{
    struct boxes b = copy_boxes(p, x);
    bool can_shorten = b.layout == ROW_MAJOR && cluster_size(p, x) == 1;
    return can_shorten ? min_of(b.rows, rows_of(x, problem)) : b.rows;
}

/** The bytes of an operand that land in one stage. */
TT_MAP int copied_bytes(struct policy p, enum operand x, struct shape problem)
{
    return copy_boxes(p, x).count * copied_rows(p, x, problem) * copy_boxes(p, x).width;
}

/** The (row, k) at which a copy begins. In shared memory they follow each other. */
TT_MAP struct coord copy_corner(struct policy p, enum operand x, int copy)
{
    struct boxes b = copy_boxes(p, x);
    int parts = operand_boxes(p, x).rows / b.rows;
    return as_stored(b.layout, at(copy % parts * b.rows, copy / parts * box_columns(b)));
}

/** The block's part of a policy under which a whole cluster is one block. */
TT_MAP struct block_policy cluster_policy(struct policy p)
{
    p.block.tile.m *= p.cluster;
    return p.block;
}

/** The policy with which a slice of K stores its accumulators as they are. */
TT_MAP struct policy hopper_partial_policy(struct policy p)
{
    p.epilogue = partial_policy(gemm_policy_of(p)).epilogue;
    return p;
}

/** The items of work: one for each tile of a cluster, in each slice. */
TT_MAP int64_t item_count(struct policy p, struct shape problem, int slices)
{
    return block_count(cluster_policy(p), problem) * slices;
}

/** One block's part of an item. */
struct work {
    struct coord origin; /**< of its tile, which may lie wholly below the matrix */
    struct slice k;
    int z;     /**< the slice's number */
    int index; /**< counts the parts of all items */
};

/** The work of the block with this rank in its cluster. */
TT_MAP struct work work_of(struct policy p, struct shape problem, int slices, int item, int rank)
{
    int tiles = (int)item_count(p, problem, 1), z = item / tiles;
    struct split split = {PARALLEL, slices};
    struct coord corner = block_origin(cluster_policy(p), problem, item % tiles);
    struct work w = {plus(corner, at(rank * p.block.tile.m, 0)),
                     slice_of(gemm_policy_of(p), split, problem.k, z), z, item * p.cluster + rank};
    return w;
}

/** For the checks, if they have data: a row for each consumer thread, and one for each work. */
struct hopper_record {
    struct matrix accumulators;
    struct matrix stages; /**< the stage that held the last K tile */
};
