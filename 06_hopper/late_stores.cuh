/**
 * @file
 * Step 7: late stores. Every block finishes a tile at the same moment, and the tensor cores rest
 * while all those stores queue for L2. But results in f16 take half the registers that their sums
 * do. So a consumer can hold them, start on its next tile, and store a box now and then.
 */
#pragma once
#include "tma_epilogue.cuh"

/** A warp's finished rows, until they have been stored. */
struct held_rows {
    uint32_t results[MAX_HELD_WORDS];
    struct coord corner;
    int z;
    int boxes_left;
};

/** Works out the results of every box, and stores those for which there is no room. */
TT_DEVICE void hold_boxes(struct policy p, const struct hopper_job *job, bool with_source,
                          struct held_rows *held, struct work work, const uint32_t *acc, int thread)
{
    store_boxes(p, job, with_source, work, first_held_box(p), acc, thread);
    TT_UNROLL
    for (int box = first_held_box(p); box < output_boxes(p).count; box++) {
        box_results(p, job, with_source, held->corner, held->z, box,
                    &held->results[held_word(p, box)], acc, thread % WARP_SIZE);
        __syncwarp(); /* no hazard: without it, the loads of every box start at once, and spill */
    }
}

/** In place of tma_epilogue(): keeps the results, and frees the accumulators. */
TT_DEVICE struct held_rows hold_rows(struct policy p, const struct hopper_job *job,
                                     struct work work, const uint32_t *acc, int thread)
{
    struct held_rows held = {
        {0}, plus(work.origin, warp_origin(p.block, thread / WARP_SIZE)), work.z, held_boxes(p)};
    record_accumulators(p, job->record, work, acc, thread);
    if (is_source_needed(p.epilogue, job->params))
        hold_boxes(p, job, true, &held, work, acc, thread);
    else
        hold_boxes(p, job, false, &held, work, acc, thread);
    return held;
}

/** Stores the next box, if one is left. Registers have no addresses, so each box has its code. */
TT_DEVICE void store_held_box(struct policy p, const struct hopper_job *job, struct held_rows *held,
                              int thread)
{
    if (!stores_late(p) || held->boxes_left == 0)
        return;
    TT_UNROLL
    for (int box = first_held_box(p); box < output_boxes(p).count; box++)
        if (held->boxes_left == output_boxes(p).count - box) /* so `box` stays a constant */
            store_box(p, job, held->corner, held->z, box, &held->results[held_word(p, box)],
                      thread);
    held->boxes_left--;
}
