/**
 * @file
 * Layer 4's row of the table of kernels, and the launcher that reads any row.
 */
#include "launch.h"

#include "../03_threadblock/block_order.h"
#include "../common/formats.h"
#include "../policies/rules.h"
#include "epilogue_twin.h"
#include "gemm_rules.h"

#include <limits.h>
#include <stdlib.h>

struct launch block_per_tile(struct policy p, struct shape problem, int slices, int multiprocessors)
{
    (void)multiprocessors; /* blocks that find no room wait for the next wave */
    return (struct launch){.blocks = {(int)block_count(p.block, problem), slices},
                           .threads = {thread_count(p.block), 1},
                           .shared_bytes = shared_bytes(gemm_policy_of(p))};
}

static bool queue(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    launch.arguments = (void *[]){&run->q, &run->records[0]};
    launch.pdl = true; /* see pdl_wait() */
    return r->device->launch(r->device, r->kernels->main, launch, r->error);
}

static bool twin(const struct gemm_run *run, struct error *error)
{
    return gemm_twin(gemm_policy_of(run->p), run->q, run->records[0], error);
}

const struct kernel_kind gemm_kind = {
    .file = {"04_epilogue/kernel.cu", {"gemm"}, .repacks = true},
    .rules = layer4_refusal,
    .shape = block_per_tile,
    .queue = queue,
    .twin = twin,
};

struct needs kind_needs(const struct kernel_kind *kind, struct policy p)
{
    if (!kind->shape) /* it has no kernel */
        return (struct needs){0};
    int bytes = kind->shape(p, (struct shape){0}, 1, 1).shared_bytes;
    return needs_in_file(policy_needs(p, bytes), &kind->file);
}

/** Kernels count rows and k in ints, and look up to a ring of tiles beyond the end. */
enum { MAX_EXTENT = INT_MAX - (MAX_STAGES + 1) * MAX_SIDE };

static bool check_matrix(const char *name, struct matrix m, struct matrix wanted,
                         struct error *error)
{
    static const char *const layouts[] = {"row-major", "column-major"};
    if (m.type != wanted.type || m.layout != wanted.layout || m.rows != wanted.rows ||
        m.columns != wanted.columns)
        return fail(error, "%s is %d x %d %s %s, and must be %d x %d %s %s", name, m.rows,
                    m.columns, layouts[m.layout], type_name(m.type), wanted.rows, wanted.columns,
                    layouts[wanted.layout], type_name(wanted.type));
    if (m.ld < wanted.ld)
        return fail(error, "%s has a leading dimension of %lld, and needs at least %lld", name,
                    (long long)m.ld, (long long)wanted.ld);
    return true;
}

static bool check_matrices(struct policy p, struct problem q, struct error *error)
{
    struct shape s = shape_of(q);
    if (min_of(s.m, min_of(s.n, s.k)) < 0 || max_of(s.m, max_of(s.n, s.k)) > MAX_EXTENT)
        return fail(error, "the problem is %dx%dx%d, and each side must be from 0 to %d", s.m, s.n,
                    s.k, MAX_EXTENT);
    if (block_count(p.block, s) > INT_MAX)
        return fail(error, "%d x %d is more tiles than a grid has blocks", s.m, s.n);
    return check_matrix("A", q.a,
                        dense_matrix(NULL, p.block.warp.in, p.block.warp.layout_a, s.m, s.k),
                        error) &&
           check_matrix("B", q.b,
                        dense_matrix(NULL, p.block.warp.in, p.block.warp.layout_b, s.k, s.n),
                        error) &&
           check_matrix("C", q.c, dense_matrix(NULL, p.epilogue.out, ROW_MAJOR, s.m, s.n), error) &&
           check_matrix("D", q.d, dense_matrix(NULL, p.epilogue.out, ROW_MAJOR, s.m, s.n), error) &&
           (!p.epilogue.bias ||
            check_matrix("the bias", q.bias,
                         dense_matrix(NULL, p.epilogue.compute, ROW_MAJOR, 1, s.n), error));
}

bool check_problem(const struct gemm_run *run, struct error *error)
{
    return check_matrices(run->p, run->q, error) &&
           (!run->kind->limits || run->kind->limits(run, error));
}

bool check_gemm(const struct gemm_run *run, struct error *error)
{
    return accepted(run->kind->rules(run->p), error) && check_problem(run, error);
}

/** Whether the host can tell that a scalar is zero. What a pointer holds, it cannot see. */
static bool known_zero(struct policy p, struct scalar x)
{
    return !x.pointer && value_of(p.epilogue.compute, x.bits) == 0;
}

bool reads_operands(struct policy p, struct problem q)
{
    return p.epilogue.output == CONVERT || !known_zero(p, q.alpha);
}

/** Replaces each matrix that the kernel's vectors cannot take by a packed one. */
static bool repack_problem(struct repacking *r, struct gemm_run *run)
{
    struct policy p = run->p;
    struct problem *q = &run->q;
    int vector = run->kind->output_bytes ? run->kind->output_bytes / size_of(p.epilogue.out)
                                         : p.epilogue.vector_out;
    bool reads_source = p.epilogue.output != CONVERT && !known_zero(p, q->beta);
    return (!reads_operands(p, *q) || (repack_input(r, &q->a, p.block.vector_a) &&
                                       repack_input(r, &q->b, p.block.vector_b))) &&
           (!reads_source || repack_input(r, &q->c, vector)) &&
           (!p.epilogue.bias || repack_input(r, &q->bias, vector)) &&
           repack_output(r, &q->d, vector);
}

/** Gives the workspace its shape, and returns whether it still needs memory. */
static bool shape_workspace(struct gemm_run *run)
{
    if (!run->kind->workspace)
        return false;
    char *given = run->workspace.data;
    run->workspace = run->kind->workspace(run);
    run->workspace.data = given;
    return !given;
}

bool launch_gemm(const struct device *device, const struct kernels *kernels, struct gemm_run run,
                 struct error *error)
{
    struct matrix d = run.q.d;
    if (!check_gemm(&run, error))
        return false;
    if (d.rows == 0 || d.columns == 0)
        return true;

    struct repacking r = {.device = device, .kernels = kernels, .error = error};
    struct launch launch =
        run.kind->shape(run.p, shape_of(run.q), run.slices, device->multiprocessors);
    bool ok =
        (!shape_workspace(&run) || borrow(&r, &run.workspace.data, packed_bytes(run.workspace))) &&
        repack_problem(&r, &run) && run.kind->queue(&r, &run, launch) &&
        unpack_output(&r, run.q.d, d);
    give_back(&r);
    return ok;
}

bool run_twin(struct gemm_run run, struct error *error)
{
    if (!check_gemm(&run, error))
        return false;
    if (run.q.d.rows == 0 || run.q.d.columns == 0)
        return true;
    if (!shape_workspace(&run))
        return run.kind->twin(&run, error);

    run.workspace.data = malloc((size_t)packed_bytes(run.workspace));
    bool ok = run.workspace.data ? run.kind->twin(&run, error) : out_of_memory(error);
    free(run.workspace.data);
    return ok;
}
