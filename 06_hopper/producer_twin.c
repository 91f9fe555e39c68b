/**
 * @file
 * The twin of producer.cuh: steps 4 to 7.
 *
 * On the GPU, a cluster's producers and consumers all run at once. Here they take turns. Before
 * each K tile, every producer runs until an `empty` barrier stops it, so it is as far ahead as the
 * ring allows, into the next tile too. Then each block's consumers multiply one stage.
 */
#include "job_twin.h"

/** The first item of this block's cluster. */
static int first_item_twin(struct policy p, const struct hopper_job *job)
{
    return job->block / p.cluster;
}

/** How far on its next one is. */
static int item_stride_twin(struct policy p, const struct hopper_job *job)
{
    return job->blocks / p.cluster;
}

void produce_twin(struct policy p, struct member *m, int items)
{
    for (; m->item < items; m->item += item_stride_twin(p, m->job), m->tile = 0) {
        struct work work = job_work_twin(p, m->job, m->item);
        for (; m->tile < k_tiles_twin(p, work); m->tile++) {
            /* Write after read: the last trip's tile has been used. */
            if (!barrier_wait_twin(empty_barrier_twin(p, m->job->shared, m->position.stage),
                                   m->position.parity ^ 1))
                return;
            ring_fill_twin(p, m->job, m->position.stage, work, m->tile);
            ring_advance_twin(p, &m->position);
        }
    }
}

/** One tile's main loop, in each block. Returns false if a stage would never be full. */
static bool consume_tiles_twin(struct policy p, struct member *cluster,
                               struct ring_position *position, int items)
{
    int previous = -1, warps = warp_count(p.block);
    for (int tile = 0; tile < k_tiles_twin(p, cluster->work); tile++) {
        for (struct member *m = cluster; m < cluster + p.cluster; m++)
            produce_twin(p, m, items);
        for (struct member *m = cluster; m < cluster + p.cluster; m++) {
            char *shared = m->job->shared;
            /* Read after write: the TMA's bytes have landed. */
            if (!barrier_wait_twin(full_barrier_twin(p, shared, position->stage), position->parity))
                return false;
            for (int warpgroup = 0; warpgroup < warps / 4; warpgroup++)
                warpgroup_multiply_twin(p, m->acc, shared, position->stage, warpgroup);
            for (int warp = 0; warp < warps; warp++) {
                if (previous >= 0) /* the product before this one has read its stage */
                    release_stage_twin(p, shared, previous);
                if (tile % TILES_PER_BOX == 0)
                    store_held_box_twin(p, m->job, &m->held[warp], warp);
            }
        }
        previous = position->stage;
        ring_advance_twin(p, position);
    }
    for (struct member *m = cluster; previous >= 0 && m < cluster + p.cluster; m++)
        release_last_stage_twin(p, m->job, m->work, previous);
    return true;
}

/** Stream-K's fix-up, if a tile is shared. A warp's peers are those of its rank and number. */
static void join_sums_twin(struct policy p, const struct hopper_job *job, struct work work,
                           struct warp_registers *acc, int warp)
{
    int warps = warp_count(p.block), slot = job->block * warps + warp;
    int words = accumulator_count(p.block.warp);
    if (!work.finishes)
        leave_sums_twin(job->fixup, slot, acc, words);
    else if (work.peers > 0)
        add_peers_twin(p.block.warp.acc, job->fixup, slot, p.cluster * warps, work.peers, acc,
                       words);
}

/** The consumers' whole work. A cluster's blocks take the same items, and the same stages. */
static bool consume_twin(struct policy p, struct member *cluster, int items)
{
    struct ring_position position = {0, 0};
    int stride = item_stride_twin(p, cluster->job), warps = warp_count(p.block);
    for (int item = first_item_twin(p, cluster->job); item < items; item += stride) {
        for (struct member *m = cluster; m < cluster + p.cluster; m++) {
            m->work = job_work_twin(p, m->job, item);
            memset(m->acc, 0, (size_t)warps * sizeof *m->acc);
        }
        if (!(p.promote ? promote_tiles_twin : consume_tiles_twin)(p, cluster, &position, items))
            return false;
        for (struct member *m = cluster; m < cluster + p.cluster; m++) {
            for (int warp = 0; warp < warps; warp++) {
                while (m->held[warp].boxes_left > 0) /* K was too short for them all */
                    store_held_box_twin(p, m->job, &m->held[warp], warp);
                join_sums_twin(p, m->job, m->work, &m->acc[warp], warp);
                if (m->work.finishes && stores_late(p) && item + stride < items)
                    hold_rows_twin(p, m->job, m->work, &m->held[warp], &m->acc[warp], warp);
                else if (m->work.finishes)
                    tma_epilogue_twin(p, m->job, m->work, &m->acc[warp], warp);
            }
        }
    }
    return true;
}

bool producer_block_twin(struct policy p, const struct hopper_job *jobs, struct block cluster)
{
    int items = job_items_twin(p, jobs);
    struct member members[MAX_CLUSTER] = {0};
    assert(p.cluster >= 1 && p.cluster <= MAX_CLUSTER);
    for (int rank = 0; rank < p.cluster; rank++) {
        struct member *m = &members[rank];
        m->job = &jobs[rank];
        m->item = first_item_twin(p, m->job);
        m->acc = each_warp(&cluster, sizeof *m->acc);
        m->held = each_warp(&cluster, sizeof *m->held);
    }
    return consume_twin(p, members, items);
}
