/**
 * @file
 * What every Hopper block is given, whatever its load path.
 */
#pragma once
#include "../04_epilogue/output_op.cuh"
#include "../common/pdl.cuh"
#include "warpgroup.cuh"

/** A kernel's arguments, and its shared memory. */
struct hopper_job {
    const struct tma_maps *maps;
    struct problem q;
    struct output_params params;
    int slices;
    struct hopper_record record;
    bool multiplies; /**< false if alpha is 0, when A and B must not be read */
    char *shared;
};

/** This block's part of an item. A cluster's blocks are neighbours in the grid. */
TT_DEVICE struct work job_work(struct policy p, const struct hopper_job *job, int item)
{
    int rank = (int)(blockIdx.x % (unsigned)p.cluster);
    struct work work = work_of(p, shape_of(job->q), job->slices, item, rank);
    if (!job->multiplies)
        work.k.end = work.k.begin;
    return work;
}

/** The K tiles of some work. */
TT_DEVICE int k_tiles(struct policy p, struct work work)
{
    return ceil_div(work.k.end - work.k.begin, p.block.tile.k);
}
