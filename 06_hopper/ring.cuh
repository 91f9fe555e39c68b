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

/** Zeros the rows of an operand that no copy will bring, in every stage. Mostly there are none. */
TT_DEVICE void clear_missing_rows(struct policy p, enum operand x, char *shared,
                                  struct shape problem, int thread)
{
    struct boxes b = copy_boxes(p, x);
    int first = copied_rows(p, x, problem) * b.width;
    if (first == box_bytes(b))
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
                            int stage, struct coord corner)
{
    const struct tma_map *map = x == OPERAND_A ? &job->maps->a : &job->maps->b;
    uint64_t *full = full_barrier(p, job->shared, stage);
    struct boxes b = copy_boxes(p, x);
    int blocks = cluster_size(p, x), rank = (int)(blockIdx.x % (unsigned)blocks);
    TT_UNROLL
    for (int i = 0; i < b.count / blocks; i++) {
        int copy = i * blocks + rank;
        char *to = job->shared + ring_offset(p, x, stage) + copy * box_bytes(b);
        struct coord from = as_stored(b.layout, plus(corner, copy_corner(p, x, copy)));
        if (blocks > 1)
            tma_multicast(to, map, from, full, blocks);
        else
            tma_load(to, map, from, full);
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
                      copied_bytes(p, OPERAND_A, problem) + copied_bytes(p, OPERAND_B, problem));
    load_operand(p, OPERAND_A, job, stage, at(work.origin.row, k));
    load_operand(p, OPERAND_B, job, stage, at(work.origin.column, k));
}
