/**
 * @file
 * Split-K: how k is cut into slices, and where the slices' sums wait for each other.
 *
 * A small D has few tiles, and leaves most multiprocessors idle however long k is. Split-K gives
 * each tile several blocks, one for each slice. Their sums are added in the order of the slices, in
 * the accumulator type, so a run gives the same bits whichever block finishes first.
 */
#pragma once
#include "../03_threadblock/repack.h"
#include "../04_epilogue/gemm_rules.h"

/** How the slices meet. */
enum split_kind {
    PARALLEL, /**< each stores its sums, and a second kernel adds them */
    SERIAL,   /**< they take turns at adding to one running sum, in one kernel */
    STREAM_K, /**< so many blocks share the K tiles of all tiles evenly: see stream_map.h */
};

/** A way to split k. */
struct split {
    enum split_kind kind;
    int slices; /**< of each tile; for Stream-K, the blocks */
};

/** The slices are a grid's second dimension, which ends here. */
enum { MAX_SLICES = MAX_GRID_HEIGHT };

/**
 * The range of k of one slice: whole tiles, but for the last. Parallel slices are rounded down, and
 * the last takes what is left; serial ones are rounded up, and the last may be empty.
 */
TT_MAP struct slice slice_of(struct gemm_policy p, struct split split, int k, int z)
{
    int tiles = split.kind == PARALLEL ? k / p.block.tile.k / split.slices
                                       : ceil_div(ceil_div(k, p.block.tile.k), split.slices);
    int64_t begin = (int64_t)z * tiles * p.block.tile.k,
            end = begin + (int64_t)tiles * p.block.tile.k;
    struct slice slice = {begin < k ? (int)begin : k,
                          end < k && z < split.slices - 1 ? (int)end : k};
    return slice;
}

/** The policy with which a parallel slice stores its sums as they are. */
TT_MAP struct gemm_policy partial_policy(struct gemm_policy p)
{
    p.epilogue.out = p.block.warp.acc;
    p.epilogue.output = CONVERT;
    p.epilogue.bias = false;
    p.epilogue.vector_out =
        (uint8_t)min_of(p.epilogue.vector_out, MAX_VECTOR_BYTES / size_of(p.block.warp.acc));
    return p;
}

/** The workspace, with no memory yet: M x N sums, once if serial, or slice under slice. */
TT_MAP struct matrix workspace_of(struct gemm_policy p, struct split split, struct shape problem)
{
    int copies = split.kind == PARALLEL ? split.slices : 1;
    return packed_like(
        dense_matrix(NULL, p.block.warp.acc, ROW_MAJOR, copies * problem.m, problem.n));
}

/** ReduceSplitK's block is 4 warps, each on one row. */
enum { REDUCE_ROWS = 4, REDUCE_THREADS = REDUCE_ROWS * WARP_SIZE };

/** The slices whose loads a thread has in flight at once: 32 elements' worth. CUTLASS has 4. */
TT_MAP int reduce_batch(struct gemm_policy p) { return max_of(4, 32 / p.epilogue.vector_out); }

/** ReduceSplitK's blocks, down and across. */
TT_MAP struct coord reduce_grid(struct gemm_policy p, struct shape problem)
{
    return at(ceil_div(problem.m, REDUCE_ROWS),
              ceil_div(problem.n, WARP_SIZE * p.epilogue.vector_out));
}

/** The first element of the vector that one of ReduceSplitK's threads owns. */
TT_MAP struct coord reduce_coord(struct gemm_policy p, struct shape problem, int block, int warp,
                                 int lane)
{
    int across = reduce_grid(p, problem).column;
    return at(block / across * REDUCE_ROWS + warp,
              (block % across * WARP_SIZE + lane) * p.epilogue.vector_out);
}

/** Why a policy cannot be split this way, if it cannot. */
TT_MAP struct refusal split_refusal(struct gemm_policy p, enum split_kind kind)
{
    return gemm_refusal(p).why || kind != PARALLEL ? gemm_refusal(p)
                                                   : gemm_refusal(partial_policy(p));
}
