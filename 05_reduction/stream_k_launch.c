/**
 * @file
 * Stream-K's row in the table of kernels.
 */
#include "stream_k_launch.h"

#include "../policies/rules.h"
#include "stream_k_twin.h"

#include <limits.h>

static struct refusal rules(struct policy p) { return layer5_refusal(p, STREAM_K); }

bool check_stream(const struct gemm_run *run, struct error *error)
{
    int blocks = run->slices, k_tiles = ceil_div(shape_of(run->q).k, run->p.block.tile.k);
    if (blocks < 1 || blocks > MAX_SLICES)
        return fail(error, "Stream-K's number of blocks is %d, and must be from 1 to %d", blocks,
                    MAX_SLICES);
    if ((int64_t)blocks * k_tiles > INT_MAX)
        return fail(error, "%d blocks cannot count %d K tiles each: use fewer blocks", blocks,
                    k_tiles);
    return true;
}

static bool limits(const struct gemm_run *run, struct error *error)
{
    struct shape s = shape_of(run->q);
    return check_stream(run, error) &&
           (block_count(run->p.block, s) + run->slices <= INT_MAX ||
            fail(error, "%d x %d is more tiles than a grid has blocks", s.m, s.n));
}

static struct matrix workspace(const struct gemm_run *run)
{
    struct block_policy p = run->p.block;
    return fixup_workspace(p.warp.acc, run->slices * warp_count(p), accumulator_words(p.warp));
}

static struct launch shape(const struct gemm_run *run, int multiprocessors)
{
    struct policy p = run->p;
    (void)multiprocessors; /* the plan fixes the blocks, and with them the bits */
    struct stream s = stream_over(p.block, shape_of(run->q), run->slices);
    struct launch launch =
        launch_of(grid_blocks(s), thread_count(p.block), shared_bytes(gemm_policy_of(p)), NULL);
    launch.pdl = launch.spread = true; /* see pdl_wait() */
    return launch;
}

bool borrow_fixup(struct repacking *r, const struct gemm_run *run, struct fixup *f)
{
    char *flags = NULL;
    bool ok = borrow_flags(r, &flags, run->workspace.rows * (int64_t)sizeof *f->flags);
    *f = (struct fixup){run->workspace.data, (int *)flags};
    return ok;
}

static bool queue(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    struct stream s = stream_over(run->p.block, shape_of(run->q), run->slices);
    struct fixup f;
    launch.arguments = (void *[]){&run->q, &s, &f};
    return borrow_fixup(r, run, &f) &&
           r->device->launch(r->device, r->kernels->main, launch, r->error);
}

static bool twin(const struct gemm_run *run, struct error *error)
{
    return stream_k_twin(gemm_policy_of(run->p), run->slices, run->q, run->workspace.data, error);
}

const struct kernel_kind stream_kind = {
    /* Loads that acquire and stores that release came with Volta. */
    .file = {"05_reduction/stream_k.cu",
             {"gemm_stream"},
             .repacks = true,
             .capability = VOLTA_CAPABILITY},
    .rules = rules,
    .limits = limits,
    .workspace = workspace,
    .has_flags = true,
    .shape = shape,
    .queue = queue,
    .twin = twin,
};
