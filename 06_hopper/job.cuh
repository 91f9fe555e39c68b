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
    bool streams; /**< whether this is Stream-K, which the rest is for */
    struct stream stream;
    struct fixup fixup;
    bool started; /**< whether the last kernel has ended, and the scalars have been read */
};

/** The scale of a whole matrix. */
TT_DEVICE uint64_t tensor_scale(struct matrix m)
{
    return m.data ? load_element(F32, m.data) : __float_as_uint(1);
}

/** Reads the scalars. The last kernel may have written them, so it follows pdl_wait(). */
TT_DEVICE void job_read_scalars(struct policy p, struct hopper_job *job)
{
    job->params = output_params_of(p.epilogue, job->q);
    if (p.scales == TENSOR_SCALES && !is_zero(F32, job->params.alpha))
        job->params.alpha =
            multiply(F32, job->params.alpha,
                     multiply(F32, tensor_scale(job->q.scale_a), tensor_scale(job->q.scale_b)));
    job->multiplies = needed_slice(p.epilogue, job->params, whole_k(shape_of(job->q).k)).end > 0;
    job->started = true;
}

/** A thread calls this before it touches global memory, and as late as it can: whatever it works
 *  out before, it does while the last kernel is ending. */
TT_DEVICE void job_start(struct policy p, struct hopper_job *job)
{
    if (job->started)
        return;
    pdl_wait();
    pdl_launch_dependents();
    job_read_scalars(p, job);
}

/** Which of its cluster's blocks this is. They are neighbours in the grid. */
TT_DEVICE int cluster_rank(struct policy p) { return (int)(blockIdx.x % (unsigned)p.cluster); }

/** Where this block's items end. With Stream-K, its segment i counts as the item of wave i. */
TT_DEVICE int job_items(struct policy p, const struct hopper_job *job)
{
    int cluster = (int)(blockIdx.x / (unsigned)p.cluster);
    return job->streams ? segment_count(job->stream, cluster) * job->stream.blocks
                        : (int)item_count(p, shape_of(job->q), job->slices * member_count(job->q));
}

/** This block's part of an item. */
TT_DEVICE struct work job_work(struct policy p, const struct hopper_job *job, int item)
{
    int cluster = (int)(blockIdx.x / (unsigned)p.cluster), rank = cluster_rank(p);
    struct stream s = job->stream;
    struct work work = job->streams ? segment_work(p, shape_of(job->q), s,
                                                   segment_of(s, cluster, item / s.blocks), rank)
                                    : work_of(p, shape_of(job->q), job->slices, item, rank);
    if (!job->multiplies)
        work.k.end = work.k.begin;
    return work;
}

/** The K tiles of some work. */
TT_DEVICE int k_tiles(struct policy p, struct work work)
{
    return ceil_div(work.k.end - work.k.begin, p.block.tile.k);
}
