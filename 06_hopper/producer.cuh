/**
 * @file
 * Steps 4 to 7: warp specialization. One thread does nothing but fill stages, and the consumers
 * nothing but multiply them. They meet at the ring's barriers, and never all at once.
 *
 * If there are fewer blocks than tiles, each goes on to another: it is persistent. The producer
 * then runs ahead into the next tile while the consumers are still storing this one.
 */
#pragma once
#include "../05_reduction/fixup.cuh"
#include "late_stores.cuh"
#include "promotion.cuh"

/** The first item of this block's cluster. */
TT_DEVICE int first_item(struct policy p) { return (int)(blockIdx.x / (unsigned)p.cluster); }

/** How far on its next one is. */
TT_DEVICE int item_stride(struct policy p) { return (int)(gridDim.x / (unsigned)p.cluster); }

/** The producer's whole work. All of its warp goes round, so that its addresses are worked out in
 * the uniform registers from which the TMA takes its operands. One lane asks for the copies. */
TT_DEVICE void produce(struct policy p, struct hopper_job *job, int items)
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
            job_start(p, job);
            if (!job->multiplies)
                return;
            if (is_elected())
                ring_fill(p, job, position.stage, work, tile);
            ring_advance(p, &position);
        }
    }
}

/** One tile's main loop. It keeps one product queued behind the one that is running. */
TT_DEVICE void consume_tiles(struct policy p, const struct hopper_job *job, struct work work,
                             uint32_t *acc, struct ring_position *position, struct held_rows *held,
                             int thread)
{
    int previous = -1;
    struct descriptors ring = stage_descriptors(p, job->shared, 0, thread);
    TT_NO_UNROLL
    for (int tile = 0; tile < k_tiles(p, work); tile++) {
        /* Read after write: the TMA's bytes have landed. */
        barrier_wait(full_barrier(p, job->shared, position->stage), position->parity);
        warpgroup_multiply(p, acc, job->shared, ring, position->stage, thread);
        wgmma_wait(1); /* the product before this one has read its stage */
        if (previous >= 0)
            release_stage(p, job->shared, previous, thread % WARP_SIZE);
        previous = position->stage;
        ring_advance(p, position);
        if (tile % TILES_PER_BOX == 0)
            store_held_box(p, job, held, thread);
    }
    warpgroup_finish(p, acc);
    if (previous >= 0)
        release_last_stage(p, job, work, previous, thread);
}

/** Stream-K's fix-up, if a tile is shared. A warp's peers are those of its rank and number. */
TT_DEVICE void join_sums(struct policy p, const struct hopper_job *job, struct work work,
                         uint32_t *acc, int thread)
{
    int warps = warp_count(p.block), slot = (int)blockIdx.x * warps + thread / WARP_SIZE;
    int words = accumulator_count(p.block.warp);
    if (!work.finishes)
        leave_sums(job->fixup, slot, acc, words, thread % WARP_SIZE);
    else if (work.peers > 0)
        add_peers(p.block.warp.acc, job->fixup, slot, p.cluster * warps, work.peers, acc, words,
                  thread % WARP_SIZE);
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
        if (p.promote)
            promote_tiles(p, job, work, acc, &position, &held, thread);
        else
            consume_tiles(p, job, work, acc, &position, &held, thread);
        while (held.boxes_left > 0) /* K was too short for them all */
            store_held_box(p, job, &held, thread);
        held = {}; /* so the compiler knows that its registers are free meanwhile */
        join_sums(p, job, work, acc, thread);
        if (work.finishes && stores_late(p) && item + item_stride(p) < items)
            held = hold_rows(p, job, work, acc, thread);
        else if (work.finishes)
            tma_epilogue(p, job, work, acc, thread);
    }
    tma_epilogue_drain();
}

/** One block. */
TT_DEVICE void producer_block(struct policy p, struct hopper_job *job, int thread)
{
    int items = job_items(p, job);
    /* Three warpgroups start with 168 registers a thread. The producer's spare ones go to the two
     * consumers: 40 + 232 + 232 is the same total. */
    int warp = __shfl_sync(~0U, thread / WARP_SIZE, 0); /* shows that the lanes agree */
    if (warp >= warp_count(p.block)) {
        if (trades_registers(p))
            asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(producer_registers(POLICY)));
        if (warp > warp_count(p.block))
            job_start(p, job); /* they have no work, but the next kernel waits for their word too */
        else
            produce(p, job, items);
    } else {
        if (trades_registers(p))
            asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(consumer_registers(POLICY)));
        job_start(p, job);
        consume(p, job, items, thread);
    }
    /* Write after free: a block must outlast the others' arrivals at its barriers. */
    if (p.cluster > 1)
        cluster_meet();
}
