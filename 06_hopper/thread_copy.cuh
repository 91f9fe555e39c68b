/**
 * @file
 * Step 1: wgmma, fed by the threads themselves. It is slow, and shows what the TMA will do for us.
 */
#pragma once
#include "../04_epilogue/epilogue.cuh"
#include "job.cuh"

/** Copies a tile of an operand into its boxes, 16 bytes a thread at a time. */
TT_DEVICE void fill_boxes(struct policy p, enum operand x, char *stage, struct matrix from,
                          int thread)
{
    struct boxes b = operand_boxes(p, x);
    int vector = MAX_VECTOR_BYTES / size_of(p.block.warp.in),
        across = b.count * box_columns(b) / vector;
    for (int v = thread; v < b.rows * across; v += thread_count(p.block)) {
        struct coord c = as_stored(b.layout, at(v / across, v % across * vector));
        uint32_t words[4] = {0};
        if (inside(from, c))
            load_vector(MAX_VECTOR_BYTES, words, 0, address_of(from, c));
        store_vector(MAX_VECTOR_BYTES, stage + boxed_offset(b, c), words, 0);
    }
}

/** One block: layer 3's single-stage loop, then layer 4's epilogue. */
TT_DEVICE void thread_copy_block(struct policy p, const struct hopper_job *job, int thread)
{
    struct work work = job_work(p, job, (int)blockIdx.x);
    struct problem q = member_of(job->q, work.z);
    struct matrix a = known_as(p.block.warp.in, p.block.warp.layout_a, q.a);
    struct matrix b = transposed(known_as(p.block.warp.in, p.block.warp.layout_b, q.b));
    struct descriptors ring = stage_descriptors(p, job->shared, 0, thread);
    uint32_t acc[MAX_WORDS] = {0};

    TT_NO_UNROLL
    for (int k = work.k.begin; k < work.k.end; k += p.block.tile.k) {
        fill_boxes(p, OPERAND_A, job->shared + ring_offset(p, OPERAND_A, 0),
                   matrix_from(a, at(work.origin.row, k)), thread);
        fill_boxes(p, OPERAND_B, job->shared + ring_offset(p, OPERAND_B, 0),
                   matrix_from(b, at(work.origin.column, k)), thread);
        async_proxy_fence();
        __syncthreads(); /* read after write: wgmma reads what all the threads have stored */
        warpgroup_multiply(p, acc, job->shared, ring, 0, thread);
        warpgroup_finish(p, acc);
        if (k + p.block.tile.k >= work.k.end)
            record_stage(p, job->record, work, job->shared, 0, thread);
        __syncthreads(); /* write after read: the other warpgroup's wgmma may not have finished */
    }
    record_accumulators(p, job->record, work, acc, thread);
    struct matrix no_strips = {};
    epilogue(gemm_policy_of(p), output_of(gemm_policy_of(p), q, work.origin, thread), acc,
             job->shared, thread, no_strips);
}
