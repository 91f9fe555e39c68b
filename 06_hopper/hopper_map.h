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
#include "../05_reduction/stream_map.h"
#include "box_map.h"

/**
 * The problem that the kernel is given. With a swap it is the transpose, B's times A's: a tile is
 * high in steps of 64 and wide in steps of 8, so the width is the better fit for a small or odd M.
 */
TT_MAP struct problem as_multiplied(struct policy p, struct problem q)
{
    struct problem t = q;
    t.a = transposed(q.b), t.b = transposed(q.a), t.c = transposed(q.c), t.d = transposed(q.d);
    t.batch.a = q.batch.b, t.batch.b = q.batch.a;
    return p.swap ? t : q;
}

/** That problem's shape. */
TT_MAP struct shape multiplied_shape(struct policy p, struct shape problem)
{
    struct shape swapped = {problem.n, problem.m, problem.k};
    return p.swap ? swapped : problem;
}

/** The threads of a block. A producer needs one, but registers are dealt out by the warpgroup. */
TT_MAP int hopper_threads(struct policy p)
{
    return thread_count(p.block) + (p.load_path == WARP_SPECIALIZED ? WARPGROUP_SIZE : 0);
}

/** The registers of each thread at the launch. An SM has 512 for each lane of a warpgroup. */
TT_MAP int launch_registers(struct policy p)
{
    return 512 / (hopper_threads(p) / WARPGROUP_SIZE) / 8 * 8;
}

/** With promotion, a K tile's sums need registers too, so a wide tile goes in halves. */
enum { MAX_PROMOTION_PARTS = 2, MAX_PROMOTED_WIDTH = 192 };

/** How many parts, side by side. */
TT_MAP int promotion_parts(struct policy p) { return ceil_div(p.block.tile.n, MAX_PROMOTED_WIDTH); }

/** A lane's sums in one part, or 0 if there is no promotion. */
TT_MAP int promoted_count(struct policy p)
{
    return p.promote ? accumulator_count(p.block.warp) / promotion_parts(p) : 0;
}

/** The registers that a lane needs for sums, and for any of A. */
TT_MAP int sum_registers(struct policy p)
{
    return accumulator_count(p.block.warp) + promoted_count(p) + fragment_registers(p);
}

/** Whether the producer hands registers to the consumers. With few sums there are enough anyway. */
TT_MAP bool trades_registers(struct policy p)
{
    return p.block.tile.m > WGMMA_M && p.block.tile.m * sum_registers(p) > 128 * 64;
}

/** What it keeps, if so. */
TT_MAP int producer_registers(struct policy p) { return p.block.tile.m == 2 * WGMMA_M ? 40 : 32; }

/** What each consumer thread then has: 232, 160 or 112, with two, three or four warpgroups. */
TT_MAP int consumer_registers(struct policy p)
{
    int spare = launch_registers(p) - producer_registers(p);
    return min_of(launch_registers(p) + spare / (p.block.tile.m / WGMMA_M) / 8 * 8, 256);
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

/** Where a warpgroup's wgmma finds the corners of its operands in a stage. */
struct descriptors {
    uint64_t a, b;
};

/** The same, so many stages on. The start is the lowest field, and counts 16 bytes. */
TT_MAP struct descriptors later_descriptors(struct policy p, struct descriptors d, int stages)
{
    uint32_t step = (uint32_t)(stages * (ring_stage_bytes(p) / 16));
    d.a += step, d.b += step;
    return d;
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

/** The stores that a warp makes between a box's and the last one from the same buffer. */
TT_MAP int stores_between(struct policy p, int box)
{
    int count = output_boxes(p).count, buffers = store_buffer_count(p);
    int in_last_tile = box + (count - 1 - box) / buffers * buffers;
    bool in_turn = count % buffers == 0 || box >= buffers; /* mostly a constant, whatever the box */
    return in_turn ? buffers - 1 : count - 1 - in_last_tile + box;
}

/**
 * Whether s32 sums are their own results, if C is not read. The output operator would take each
 * through f64 and back, and an SM converts only 16 numbers a clock.
 */
TT_MAP bool keeps_sums(struct policy p, uint64_t alpha)
{
    return p.block.warp.acc == S32 && p.epilogue.out == S32 && p.epilogue.output == CLAMP &&
           !p.epilogue.bias && alpha == 0x3ff0000000000000; /* 1 */
}

/** Beside 128 sums, so many words of results leave a consumer 40 registers for the rest. */
enum { MAX_HELD_WORDS = 64, OTHER_REGISTERS = 40 };

/** The registers that a lane's results for one box take. */
TT_MAP int box_words(struct policy p) { return box_bytes(output_boxes(p)) / 4 / WARP_SIZE; }

/** A warp's last so many boxes are stored late: all, or half if D has 32 bits; if they fit. */
TT_MAP int held_boxes(struct policy p)
{
    int room = min_of(consumer_registers(p) - sum_registers(p) - OTHER_REGISTERS, MAX_HELD_WORDS);
    int boxes = output_boxes(p).count;
    if (size_of(p.epilogue.out) == 4 && boxes * box_words(p) > room)
        boxes /= 2;
    return p.late_stores && boxes * box_words(p) <= room ? boxes : 0;
}

/** Whether there are any. */
TT_MAP bool stores_late(struct policy p) { return held_boxes(p) > 0; }

/** The first of them. Those before it are stored at once. */
TT_MAP int first_held_box(struct policy p) { return output_boxes(p).count - held_boxes(p); }

/** The first of a held box's words. */
TT_MAP int held_word(struct policy p, int box) { return (box - first_held_box(p)) * box_words(p); }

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

/** A cluster's tiles lie one above the other, and want the same tiles of B; or side by side. */
TT_MAP int cluster_size(struct policy p, enum operand x)
{
    return (x == OPERAND_A) == p.share_a ? p.cluster : 1;
}

/** Where the tile of the block with this rank lies in its cluster's. */
TT_MAP struct coord rank_offset(struct policy p, int rank)
{
    return p.share_a ? at(0, rank * p.block.tile.n) : at(rank * p.block.tile.m, 0);
}

/** One TMA copy: a box, or a part of its rows if the cluster cannot share out whole boxes. */
TT_MAP struct boxes copy_boxes(struct policy p, enum operand x)
{
    struct boxes b = operand_boxes(p, x);
    int parts = b.count % cluster_size(p, x) == 0 ? 1 : cluster_size(p, x);
    b.rows /= parts;
    b.count *= parts;
    return b;
}

/** A box can be cut short just where the operand's rows are its rows. */
TT_MAP bool has_edge_boxes(struct policy p, enum operand x)
{
    return p.edge_boxes && is_k_major(p, x);
}

/**
 * Of so many rows of an operand, from `first` on, those that the TMA brings. It takes twice as long
 * to fill a row with zeros as to fetch one. So with edge boxes, the copy that crosses the edge uses
 * a second map, whose box ends there. The rows that are left as they were reach no element of D.
 */
TT_MAP int copied_rows(struct policy p, enum operand x, struct shape problem, int first, int rows)
{
    return has_edge_boxes(p, x) ? max_of(min_of(rows_of(x, problem) - first, rows), 0) : rows;
}

/** The box of that second map. It has no rows if no copy needs it. */
TT_MAP struct boxes edge_box(struct policy p, enum operand x, struct shape problem)
{
    struct boxes b = copy_boxes(p, x);
    b.rows = has_edge_boxes(p, x) ? rows_of(x, problem) % b.rows : 0;
    return b;
}

/** The bytes that land in one stage, of an operand's tile that begins at row `first`. */
TT_MAP int copied_bytes(struct policy p, enum operand x, struct shape problem, int first)
{
    return copied_rows(p, x, problem, first, rows_of(x, p.block.tile)) * p.block.tile.k *
           size_of(p.block.warp.in);
}

/** The fewest rows of an operand that are brought for any tile of the block with this rank. */
TT_MAP int least_copied_rows(struct policy p, enum operand x, struct shape problem, int rank)
{
    int rows = rows_of(x, p.block.tile), blocks = p.cluster / cluster_size(p, x);
    int last = ((rows_of(x, problem) - 1) / (rows * blocks) * blocks + rank % blocks) * rows;
    return copied_rows(p, x, problem, last, rows);
}

/** The (row, k) at which a copy begins. In shared memory they follow each other. */
TT_MAP struct coord copy_corner(struct policy p, enum operand x, int copy)
{
    struct boxes b = copy_boxes(p, x);
    int parts = operand_boxes(p, x).rows / b.rows;
    return as_stored(b.layout, at(copy % parts * b.rows, copy / parts * box_columns(b)));
}

/** The matrix of an operand's map that some work reads: its member's, unless all share one. */
TT_MAP int operand_z(struct problem q, enum operand x, int z)
{
    return q.batch.count > 1 && (x == OPERAND_A ? q.batch.a : q.batch.b) != 0 ? z : 0;
}

/** The block's part of a policy under which a whole cluster is one block. */
TT_MAP struct block_policy cluster_policy(struct policy p)
{
    p.block.tile.m *= cluster_size(p, OPERAND_B);
    p.block.tile.n *= cluster_size(p, OPERAND_A);
    return p.block;
}

/** The corner of a block's part of one of a cluster's tiles. */
TT_MAP struct coord rank_origin(struct policy p, struct shape problem, int tile, int rank)
{
    return plus(block_origin(cluster_policy(p), problem, tile), rank_offset(p, rank));
}

/** The policy with which a slice of K stores its accumulators as they are. */
TT_MAP struct policy hopper_partial_policy(struct policy p)
{
    p.epilogue = partial_policy(gemm_policy_of(p)).epilogue;
    return p;
}

/** The problem whose results are those slices. They lie one under another, like a batch. */
TT_MAP struct problem sliced_problem(struct problem q, struct matrix workspace)
{
    workspace.rows = q.d.rows;
    q.d = workspace;
    q.batch.d = workspace.rows * workspace.ld;
    return q;
}

/** The items of work: one for each tile of a cluster, in each slice or member of a batch. */
TT_MAP int64_t item_count(struct policy p, struct shape problem, int slices)
{
    return block_count(cluster_policy(p), problem) * slices;
}

/** One block's part of an item. */
struct work {
    struct coord origin; /**< of its tile, which may lie wholly outside the matrix */
    struct slice k;
    int z;         /**< the slice's number, or the member's */
    int index;     /**< counts the parts of all items */
    int peers;     /**< for Stream-K: the clusters that have the k before its own */
    bool finishes; /**< and whether it has the last of k, as all other work does */
};

/** The work of the block with this rank in its cluster. A batch has one slice. */
TT_MAP struct work work_of(struct policy p, struct shape problem, int slices, int item, int rank)
{
    int tiles = (int)item_count(p, problem, 1), z = item / tiles;
    struct split split = {PARALLEL, slices};
    struct work w = {rank_origin(p, problem, item % tiles, rank),
                     slice_of(gemm_policy_of(p), split, problem.k, slices > 1 ? z : 0),
                     z,
                     item * p.cluster + rank,
                     0,
                     true};
    return w;
}

/** How Stream-K shares a problem among so many clusters. Each is one of layer 5's blocks. */
TT_MAP struct stream hopper_stream(struct policy p, struct shape problem, int clusters)
{
    return stream_over(cluster_policy(p), multiplied_shape(p, problem), clusters);
}

/** The warps that may leave sums for the fix-up. */
TT_MAP int fixup_slots(struct policy p, int clusters)
{
    return clusters * p.cluster * warp_count(p.block);
}

/** The same as work_of(), for one of Stream-K's segments. */
TT_MAP struct work segment_work(struct policy p, struct shape problem, struct stream s,
                                struct segment segment, int rank)
{
    struct work w = {rank_origin(p, problem, segment.tile, rank),
                     segment_slice(segment, p.block.tile.k, problem.k),
                     0,
                     0,
                     segment.peers,
                     finishes(s, segment)};
    return w;
}

/** For the checks, if they have data: a row for each consumer thread, and one for each work. */
struct hopper_record {
    struct matrix accumulators;
    struct matrix stages; /**< the stage that held the last K tile */
};
