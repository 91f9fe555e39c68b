/**
 * @file
 * Steps 4 to 7: warp specialization. One thread does nothing but fill stages, and the consumers
 * nothing but multiply them. They meet at the ring's barriers, and never all at once.
 *
 * If there are fewer blocks than tiles, each goes on to another: it is persistent. The producer
 * then runs ahead into the next tile while the consumers are still storing this one.
 */
#pragma once
#include "late_stores.cuh"
#include "ring.cuh"

/** The first item of this block's cluster. */
TT_DEVICE int first_item(struct policy p) { return (int)(blockIdx.x / (unsigned)p.cluster); }

/** How far on its next one is. */
TT_DEVICE int item_stride(struct policy p) { return (int)(gridDim.x / (unsigned)p.cluster); }

/** One thread's whole work. */
TT_DEVICE void produce(struct policy p, const struct hopper_job *job, int items)
{
    struct ring_position position = {0, 0};
    TT_NO_UNROLL
    for (int item = first_item(p); item < items; item += item_stride(p)) {
        struct work work = job_work(p, job, item);
        TT_NO_UNROLL
        for (int tile = 0; tile < k_tiles(p, work); tile++) {
            /* Write after read: the last trip's tile has been used. The first trip passes at once.
             */
            barrier_wait(empty_barrier(p, job->shared, position.stage), position.parity ^ 1);
            ring_fill(p, job, position.stage, work, tile);
            ring_advance(p, &position);
        }
    }
}

/** Says that this warp has finished with a stage, to each block whose producer writes to it. */
TT_DEVICE void release_stage(struct policy p, char *shared, int stage, int lane)
{
    if (p.cluster == 1 && lane == 0)
        barrier_arrive(empty_barrier(p, shared, stage));
    if (p.cluster > 1 && lane < p.cluster)
        barrier_arrive_at(empty_barrier(p, shared, stage), lane);
}

/** One tile's main loop. It keeps one product queued behind the one that is running. */
TT_DEVICE void consume_tiles(struct policy p, const struct hopper_job *job, struct work work,
                             uint32_t *acc, struct ring_position *position, struct held_rows *held,
                             int thread)
{
    int previous = -1;
    TT_NO_UNROLL
    for (int tile = 0; tile < k_tiles(p, work); tile++) {
        /* Read after write: the TMA's bytes have landed. */
        barrier_wait(full_barrier(p, job->shared, position->stage), position->parity);
        warpgroup_multiply(p, acc, job->shared, position->stage, thread);
        wgmma_wait(1); /* the product before this one has read its stage */
        if (previous >= 0)
            release_stage(p, job->shared, previous, thread % WARP_SIZE);
        previous = position->stage;
        ring_advance(p, position);
        if (tile % TILES_PER_BOX == 0)
            store_held_box(p, job, held, thread);
    }
    warpgroup_finish(p, acc);
    if (previous >= 0) {
        record_stage(p, job->record, work, job->shared, previous, thread);
        __syncwarp(); /* write after read: one lane speaks for all that have read the stage */
        release_stage(p, job->shared, previous, thread % WARP_SIZE);
    }
}

/** A consumer's whole work. */
TT_DEVICE void consume(struct policy p, const struct hopper_job *job, int items, int thread)
{
    struct ring_position position = {0, 0};
    struct held_rows held = {};
    TT_NO_UNROLL
    for (int item = first_item(p); item < items; item += item_stride(p)) {
        struct work work = job_work(p, job, item);
        uint32_t acc[MAX_WORDS] = {0};
        pin_registers(acc, accumulator_count(p.block.warp));
        consume_tiles(p, job, work, acc, &position, &held, thread);
        while (held.boxes_left > 0) /* K was too short for them all */
            store_held_box(p, job, &held, thread);
        if (!stores_late(p) || item + item_stride(p) >= items) {
            tma_epilogue(p, job, work, acc, thread);
            held = {}; /* so the compiler knows that its registers are free meanwhile */
        } else {
            held = hold_rows(p, job, work, acc, thread);
        }
    }
    tma_epilogue_drain(thread);
}

/** One block. */
TT_DEVICE void producer_block(struct policy p, const struct hopper_job *job, int thread)
{
    int items = (int)item_count(p, shape_of(job->q), job->slices);
    /* Three warpgroups start with 168 registers a thread. The producer's spare ones go to the two
     * consumers: 40 + 232 + 232 is the same total. With a narrower tile there are enough anyway. */
    bool trade = hopper_threads(p) == 3 * WARPGROUP_SIZE && p.block.tile.n == 256;

    if (thread >= thread_count(p.block)) {
        if (trade)
            asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (thread == thread_count(p.block))
            produce(p, job, items);
    } else {
        if (trade)
            asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume(p, job, items, thread);
    }
    if (p.cluster > 1)
        cluster_sync(); /* write after free: a block must outlast the others' arrivals at its
                           barriers */
}
