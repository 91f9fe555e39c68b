/**
 * @file
 * Split-K's rows in the table of kernels. The slices are the grid's second dimension.
 */
#include "split_k_launch.h"

#include "../policies/rules.h"
#include "split_k_twin.h"

#include <limits.h>

bool check_slices(const struct gemm_run *run, struct error *error)
{
    struct shape s = shape_of(run->q);
    struct coord grid = reduce_grid(gemm_policy_of(run->p), s);
    int slices = run->slices;
    if (slices < 1 || slices > MAX_SLICES)
        return fail(error, "the number of slices is %d, and must be from 1 to %d", slices,
                    MAX_SLICES);
    if (slices * round_up(s.m, REDUCE_ROWS) > INT_MAX ||
        slices * (int64_t)grid.row * grid.column > INT_MAX)
        return fail(error, "%d slices of %d x %d sums are too many: use fewer slices", slices, s.m,
                    s.n);
    return true;
}

static struct split split_of(const struct gemm_run *run)
{
    return (struct split){run->kind == &serial_kind ? SERIAL : PARALLEL, run->slices};
}

struct matrix split_workspace(const struct gemm_run *run)
{
    return workspace_of(gemm_policy_of(run->p), split_of(run), shape_of(run->q));
}

static bool twin(const struct gemm_run *run, struct error *error)
{
    return split_k_twin(gemm_policy_of(run->p), split_of(run), run->q, run->workspace.data, error);
}

static struct refusal parallel_rules(struct policy p) { return layer5_refusal(p, PARALLEL); }

bool queue_reduction(struct repacking *r, struct gemm_run *run)
{
    struct coord grid = reduce_grid(gemm_policy_of(run->p), shape_of(run->q));
    struct launch launch = {.blocks = {grid.row * grid.column, 1},
                            .threads = {WARP_SIZE, REDUCE_ROWS},
                            .arguments = (void *[]){&run->q, &run->workspace, &run->slices},
                            .pdl = true};
    return r->device->launch(r->device, r->kernels->second, launch, r->error);
}

static bool queue_parallel(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    launch.arguments = (void *[]){&run->q, &run->workspace};
    launch.pdl = launch.spread = true; /* see pdl_wait() */
    return r->device->launch(r->device, r->kernels->main, launch, r->error) &&
           queue_reduction(r, run);
}

const struct kernel_kind parallel_kind = {
    .file = {"05_reduction/split_k_parallel.cu",
             {"gemm_slices", "reduce_split_k"},
             .repacks = true},
    .rules = parallel_rules,
    .limits = check_slices,
    .workspace = split_workspace,
    .shape = block_per_tile,
    .queue = queue_parallel,
    .twin = twin,
};

/** Each tile has a semaphore. They are always borrowed, so two streams never share them. */
static bool queue_serial(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    size_t bytes = (size_t)launch.blocks[0] * sizeof(int);
    char *semaphores = NULL;
    launch.arguments = (void *[]){&run->q, &run->workspace, &semaphores};
    return borrow(r, &semaphores, (int64_t)bytes) &&
           r->device->clear(r->device, semaphores, bytes, r->error) &&
           r->device->launch(r->device, r->kernels->main, launch, r->error);
}

const struct kernel_kind serial_kind = {
    /* A block waits with __nanosleep(), which came with Volta. */
    .file = {"05_reduction/split_k_serial.cu",
             {"gemm_serial"},
             .repacks = true,
             .capability = VOLTA_CAPABILITY},
    .rules = layer4_refusal,
    .limits = check_slices,
    .workspace = split_workspace,
    .shape = block_per_tile,
    .queue = queue_serial,
    .twin = twin,
};
