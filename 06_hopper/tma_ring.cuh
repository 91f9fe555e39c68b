/**
 * @file
 * Steps 2 and 3: the TMA fills the stages, and thread 0 asks it to, between its products. With one
 * stage nothing overlaps. With more, it is layer 3's multistage loop, without the copying.
 */
#pragma once
#include "ring.cuh"
#include "tma_epilogue.cuh"

/** One block, which takes one tile. */
TT_DEVICE void tma_ring_block(struct policy p, const struct hopper_job *job, int thread)
{
    struct work work = job_work(p, job, (int)blockIdx.x);
    struct ring_position position = {0, 0};
    int tiles = k_tiles(p, work);
    struct descriptors ring = stage_descriptors(p, job->shared, 0, thread);
    uint32_t acc[MAX_WORDS] = {0};

    for (int tile = 0; thread == 0 && tile < min_of(tiles, p.block.stages); tile++)
        ring_fill(p, job, tile, work, tile);

    TT_NO_UNROLL
    for (int tile = 0; tile < tiles; tile++) {
        /* Read after write: the TMA's bytes have landed. */
        barrier_wait(full_barrier(p, job->shared, position.stage), position.parity);
        warpgroup_multiply(p, acc, job->shared, ring, position.stage, thread);
        warpgroup_finish(p, acc);
        if (tile == tiles - 1)
            record_stage(p, job->record, work, job->shared, position.stage, thread);
        __syncthreads(); /* write after read: every warp has finished, before the stage is refilled
                          */
        if (thread == 0 && tile + p.block.stages < tiles)
            ring_fill(p, job, position.stage, work, tile + p.block.stages);
        ring_advance(p, &position);
    }
    tma_epilogue(p, job, work, acc, thread);
    tma_epilogue_drain();
}
