/**
 * @file
 * The ring of stages, and its barriers. A stage's `full` barrier says that its tile has landed, and
 * its `empty` barrier that every consumer has finished with it. Each trip round is one phase of
 * both.
 */
#pragma once
#include "job.cuh"

/** A place in the ring. */
struct ring_position {
    int stage, parity;
};

/** Moves on one stage. */
TT_DEVICE void ring_advance(struct policy p, struct ring_position *position)
{
    if (++position->stage == p.block.stages) {
        position->stage = 0;
        position->parity ^= 1;
    }
}

/** The barrier that the TMA signals. */
TT_DEVICE uint64_t *full_barrier(struct policy p, char *shared, int stage)
{
    return (uint64_t *)(shared + barriers_offset(p)) + stage;
}

/** The barrier that consumers signal. */
TT_DEVICE uint64_t *empty_barrier(struct policy p, char *shared, int stage)
{
    return full_barrier(p, shared, p.block.stages + stage);
}

/** Zeros the rows that edge boxes may leave out, in every stage, so that wgmma never reads
 *  what nobody wrote. */
TT_DEVICE void clear_missing_rows(struct policy p, enum operand x, char *shared,
                                  struct shape problem, int thread)
{
    struct boxes b = operand_boxes(p, x);
    int first = least_copied_rows(p, x, problem, cluster_rank(p)) * b.width;
    /* Not `first == box_bytes(b)`: with that test, ptxas 13.0's code never cleared on an H100. */
    if (!has_edge_boxes(p, x))
        return;
    TT_NO_UNROLL
    for (int byte = first + thread * MAX_VECTOR_BYTES; byte < box_bytes(b);
         byte += hopper_threads(p) * MAX_VECTOR_BYTES) {
        TT_UNROLL
        for (int box = 0; box < p.block.stages * b.count; box++)
            *(uint4 *)(shared + ring_offset(p, x, box / b.count) + box % b.count * box_bytes(b) +
                       byte) = make_uint4(0, 0, 0, 0);
    }
    async_proxy_fence();
}

/** Sets up the stages and their barriers. Every thread of the cluster must call it. */
TT_DEVICE void ring_init(struct policy p, char *shared, const struct tma_maps *maps,
                         struct shape problem, int thread)
{
    if (thread == 0) {
        tma_prefetch(&maps->a);
        tma_prefetch(&maps->b);
        tma_prefetch(&maps->d);
        if (edge_box(p, OPERAND_A, problem).rows > 0)
            tma_prefetch(&maps->edge[OPERAND_A]);
        if (edge_box(p, OPERAND_B, problem).rows > 0)
            tma_prefetch(&maps->edge[OPERAND_B]);
    }
    if (thread < p.block.stages) {
        barrier_init(full_barrier(p, shared, thread), 1);
        barrier_init(empty_barrier(p, shared, thread), warp_count(p.block) * p.cluster);
        async_proxy_fence();
    }
    clear_missing_rows(p, OPERAND_A, shared, problem, thread);
    clear_missing_rows(p, OPERAND_B, shared, problem, thread);
    /* Read after write: no thread, in any block, may use a barrier or a stage before it is set up.
     */
    if (p.cluster > 1)
        cluster_sync();
    else
        __syncthreads();
}

/** Starts this block's share of the copies of an operand's tile, whose corner is (row, k). */
TT_DEVICE void load_operand(struct policy p, enum operand x, const struct hopper_job *job,
                            int stage, struct coord corner, int z)
{
    const struct tma_map *whole = x == OPERAND_A ? &job->maps->a : &job->maps->b;
    uint64_t *full = full_barrier(p, job->shared, stage);
    struct boxes b = copy_boxes(p, x);
    int blocks = cluster_size(p, x), rank = cluster_rank(p);
    TT_UNROLL
    for (int i = 0; i < b.count / blocks; i++) {
        int copy = i * blocks + rank % blocks;
        char *to = job->shared + ring_offset(p, x, stage) + copy * box_bytes(b);
        struct coord from = as_stored(b.layout, plus(corner, copy_corner(p, x, copy)));
        int rows = copied_rows(p, x, shape_of(job->q), from.row, b.rows);
        const struct tma_map *map = rows == b.rows ? whole : &job->maps->edge[x];
        if (rows == 0)
            continue;
        if (p.evict_b && (x == OPERAND_B) != p.swap)
            tma_load_once(to, map, from, operand_z(job->q, x, z), full, blocks);
        else if (blocks > 1)
            tma_multicast(to, map, from, operand_z(job->q, x, z), full, blocks);
        else
            tma_load(to, map, from, operand_z(job->q, x, z), full);
    }
}

/** One thread starts filling a stage. The barrier counts every byte, whichever block asks for it.
 */
TT_DEVICE void ring_fill(struct policy p, const struct hopper_job *job, int stage, struct work work,
                         int tile)
{
    int k = work.k.begin + tile * p.block.tile.k;
    struct shape problem = shape_of(job->q);
    barrier_expect_tx(full_barrier(p, job->shared, stage),
                      copied_bytes(p, OPERAND_A, problem, work.origin.row) +
                          copied_bytes(p, OPERAND_B, problem, work.origin.column));
    load_operand(p, OPERAND_A, job, stage, at(work.origin.row, k), work.z);
    load_operand(p, OPERAND_B, job, stage, at(work.origin.column, k), work.z);
}

/** Says that this warp has finished with a stage, to each block whose producer writes to it. */
TT_DEVICE void release_stage(struct policy p, char *shared, int stage, int lane)
{
    if (p.cluster == 1 && lane == 0)
        barrier_arrive(empty_barrier(p, shared, stage));
    if (p.cluster > 1 && lane < p.cluster)
        barrier_arrive_at(empty_barrier(p, shared, stage), lane);
}

/** The same for a tile's last stage, which the checks copy first. */
TT_DEVICE void release_last_stage(struct policy p, const struct hopper_job *job, struct work work,
                                  int stage, int thread)
{
    record_stage(p, job->record, work, job->shared, stage, thread);
    __syncwarp(); /* write after read: one lane speaks for all that have read the stage */
    release_stage(p, job->shared, stage, thread % WARP_SIZE);
}
