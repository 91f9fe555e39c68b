/**
 * @file
 * Launching a split-K GEMM.
 */
#include "split_k_launch.h"

#include "../03_threadblock/block_order.h"

#include <limits.h>

bool check_slices(struct policy p, int slices, struct shape s, struct error *error)
{
    if (slices < 1 || slices > MAX_SLICES)
        return fail(error, "the number of slices is %d, and must be from 1 to %d", slices,
                    MAX_SLICES);
    if (slices * round_up(s.m, REDUCE_ROWS) > INT_MAX ||
        slices * (int64_t)reduce_grid(p, s).row * reduce_grid(p, s).column > INT_MAX)
        return fail(error, "%d slices of %d x %d sums are too many: use fewer slices", slices, s.m,
                    s.n);
    return true;
}

bool check_split(struct policy p, struct split split, struct problem q, struct error *error)
{
    return check_problem(p, q, error) && accepted(split_refusal(p, split.kind), error) &&
           check_slices(p, split.slices, shape_of(q), error);
}

bool launch_reduce(struct staging *s, struct policy p, int slices, struct problem q,
                   struct matrix workspace)
{
    struct coord grid = reduce_grid(p, shape_of(q));
    void *arguments[] = {&q, &workspace, &slices};
    struct launch launch = {
        {grid.row * grid.column, 1}, {WARP_SIZE, REDUCE_ROWS}, 0, arguments, true};
    return s->device->launch(s->device, s->kernels->second, launch, s->error);
}

static bool launch_parallel(struct staging *s, struct policy p, int slices, struct problem q,
                            struct matrix workspace)
{
    int tiles = (int)block_count(p, shape_of(q));
    void *arguments[] = {&q, &workspace};
    struct launch launch = {
        {tiles, slices}, {thread_count(p), 1}, shared_bytes(p), arguments, false};
    return s->device->launch(s->device, s->kernels->main, launch, s->error) &&
           launch_reduce(s, p, slices, q, workspace);
}

static bool launch_serial(struct staging *s, struct policy p, int slices, struct problem q,
                          struct matrix workspace)
{
    int tiles = (int)block_count(p, shape_of(q));
    size_t bytes = (size_t)tiles * sizeof(int);
    char *semaphores = NULL;
    void *arguments[] = {&q, &workspace, &semaphores};
    struct launch launch = {
        {tiles, slices}, {thread_count(p), 1}, shared_bytes(p), arguments, false};
    return borrow(s, &semaphores, (int64_t)bytes) &&
           s->device->clear(s->device, semaphores, bytes, s->error) &&
           s->device->launch(s->device, s->kernels->main, launch, s->error);
}

bool launch_split_k(const struct device *device, const struct kernels *kernels, struct policy p,
                    struct split split, struct problem q, char *workspace, struct error *error)
{
    if (!check_split(p, split, q, error))
        return false;
    if (block_count(p, shape_of(q)) == 0)
        return true;

    struct staging staging = {.device = device, .kernels = kernels, .error = error};
    struct problem staged = q;
    struct matrix sums = workspace_of(p, split, shape_of(q));
    sums.data = workspace;
    bool ok = (sums.data || borrow(&staging, &sums.data, packed_bytes(sums))) &&
              stage_problem(&staging, p, &staged) &&
              (split.kind == PARALLEL ? launch_parallel(&staging, p, split.slices, staged, sums)
                                      : launch_serial(&staging, p, split.slices, staged, sums)) &&
              unstage_output(&staging, staged.d, q.d);
    give_back(&staging);
    return ok;
}
