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
#include "operands.h"

#include <limits.h>
#include <stdlib.h>

struct launch block_per_tile(const struct gemm_run *run, int multiprocessors)
{
    struct policy p = run->p;
    (void)multiprocessors; /* blocks that find no room wait for the next wave */
    return (struct launch){.blocks = {(int)block_count(p.block, shape_of(run->q)), run->slices},
                           .threads = {thread_count(p.block), 1},
                           .shared_bytes = shared_bytes(gemm_policy_of(p))};
}

/** The members are the grid's second dimension. If that is too short, a launch takes the rest. */
static bool queue(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    launch.pdl = launch.spread = true; /* see pdl_wait() */
    for (int first = 0; first < member_count(run->q); first += launch.blocks[1]) {
        struct problem rest = member_of(run->q, first);
        launch.blocks[1] = min_of(member_count(run->q) - first, MAX_GRID_HEIGHT);
        launch.arguments = (void *[]){&rest, &run->records[0]};
        if (!r->device->launch(r->device, r->kernels->main, launch, r->error))
            return false;
    }
    return true;
}

static bool twin(const struct gemm_run *run, struct error *error)
{
    return gemm_twin(gemm_policy_of(run->p), run->q, run->records[0], error);
}

const struct kernel_kind gemm_kind = {
    .file = {"04_epilogue/kernel.cu", {"gemm"}, .repacks = true},
    .rules = layer4_refusal,
    .batches = true,
    .shape = block_per_tile,
    .queue = queue,
    .twin = twin,
};

struct needs kind_needs(const struct kernel_kind *kind, struct policy p)
{
    if (!kind->shape) /* it has no kernel */
        return (struct needs){0};
    int bytes = kind->shape(&(struct gemm_run){.kind = kind, .p = p, .slices = 1}, 1).shared_bytes;
    return needs_in_file(policy_needs(p, bytes), &kind->file);
}

/** Kernels count rows and k in ints, and look up to a ring of tiles beyond the end. */
enum { MAX_EXTENT = INT_MAX - (MAX_STAGES + 1) * MAX_SIDE };

static inline bool check_matrix(const char *name, struct matrix m, struct matrix wanted,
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

static bool check_matrices(const struct policy *p, const struct problem *q, struct error *error)
{
    struct shape s = shape_of(*q);
    if (min_of(s.m, min_of(s.n, s.k)) < 0 || max_of(s.m, max_of(s.n, s.k)) > MAX_EXTENT)
        return fail(error, "the problem is %dx%dx%d, and each side must be from 0 to %d", s.m, s.n,
                    s.k, MAX_EXTENT);
    if (block_count(p->block, s) > INT_MAX)
        return fail(error, "%d x %d is more tiles than a grid has blocks", s.m, s.n);
    struct warp_policy warp = p->block.warp;
    if (needs_k_major(warp)) /* repacking makes them so */
        warp.layout_a = q->a.layout, warp.layout_b = q->b.layout;
    return check_matrix("A", q->a, dense_matrix(NULL, warp.in, warp.layout_a, s.m, s.k), error) &&
           check_matrix("B", q->b, dense_matrix(NULL, warp.in, warp.layout_b, s.k, s.n), error) &&
           check_matrix("C", q->c, dense_matrix(NULL, p->epilogue.out, ROW_MAJOR, s.m, s.n),
                        error) &&
           check_matrix("D", q->d, dense_matrix(NULL, p->epilogue.out, ROW_MAJOR, s.m, s.n),
                        error) &&
           (!p->epilogue.bias ||
            check_matrix("the bias", q->bias,
                         dense_matrix(NULL, p->epilogue.compute, ROW_MAJOR, 1, s.n), error));
}

/** How many members the kind takes at once. */
static int members_at_once(const struct gemm_run *run)
{
    return run->kind->batches ? member_count(run->q) : 1;
}

/** What the kind's own functions are given: the members that it takes at once, from `first` on. */
static struct gemm_run part_from(struct gemm_run run, int first)
{
    if (!run.kind->batches) {
        run.q = member_of(run.q, first);
        run.q.batch = (struct strided_batch){0};
    }
    return run;
}

static bool check_batch(const struct gemm_run *run, struct error *error)
{
    struct strided_batch batch = run->q.batch;
    struct shape s = shape_of(run->q);
    if (batch.count < 0)
        return fail(error, "the batch has %d members, and cannot have fewer than 0", batch.count);
    if (batch.count > 1 && batch.d == 0 && s.m > 0 && s.n > 0)
        return fail(error, "D's batch stride is 0, and each of %d members needs a D of its own",
                    batch.count);
    return block_count(run->p.block, s) * members_at_once(run) <= INT_MAX ||
           fail(error, "%d members of %d x %d are more tiles than a kernel can count", batch.count,
                s.m, s.n);
}

bool check_problem(const struct gemm_run *run, struct error *error)
{
    if (!check_matrices(&run->p, &run->q, error) || !check_batch(run, error))
        return false;
    if (!run->kind->limits)
        return true;
    struct gemm_run part = part_from(*run, 0);
    return run->kind->limits(&part, error);
}

bool check_gemm(const struct gemm_run *run, struct error *error)
{
    return (run->legal || accepted(run->kind->rules(run->p), error)) && check_problem(run, error);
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
    struct operands o = operands_of(run->q);
    int vector = run->kind->output_bytes ? run->kind->output_bytes / size_of(p.epilogue.out)
                                         : p.epilogue.vector_out;
    bool reads_source = p.epilogue.output != CONVERT && !known_zero(p, run->q.beta);
    bool ok = (!reads_operands(p, run->q) ||
               (repack_input(r, &o.a, p.block.warp.layout_a, p.block.vector_a) &&
                repack_input(r, &o.b, p.block.warp.layout_b, p.block.vector_b))) &&
              (!reads_source || repack_input(r, &o.c, ROW_MAJOR, vector)) &&
              (!p.epilogue.bias || repack_input(r, &o.bias, ROW_MAJOR, vector)) &&
              repack_output(r, &o.d, vector);
    run->q = with_operands(run->q, o);
    return ok && pack_inputs(r);
}

/** Gives the workspace its shape, and returns whether it still needs memory. */
static bool shape_workspace(struct gemm_run *run)
{
    if (!run->kind->workspace)
        return false;
    char *given = run->workspace.data;
    struct gemm_run part = part_from(*run, 0);
    run->workspace = run->kind->workspace(&part);
    run->workspace.data = given;
    return !given;
}

/** The stream runs one launch after another, so the members share whatever the first borrows. */
static bool queue_batch(struct repacking *r, const struct gemm_run *run)
{
    int shared = r->next;
    for (int first = 0; first < member_count(run->q); first += members_at_once(run)) {
        struct gemm_run part = part_from(*run, first);
        r->next = shared;
        if (!run->kind->queue(r, &part, run->kind->shape(&part, r->device->multiprocessors)))
            return false;
    }
    return true;
}

bool launch_gemm(const struct device *device, const struct kernels *kernels, struct gemm_run run,
                 struct error *error)
{
    struct matrices d = operands_of(run.q).d;
    if (!check_gemm(&run, error))
        return false;
    if (run.q.d.rows == 0 || run.q.d.columns == 0)
        return true;

    struct repacking r = {.device = device, .kernels = kernels, .error = error};
    bool ok =
        (!shape_workspace(&run) || borrow(&r, &run.workspace.data, packed_bytes(run.workspace))) &&
        repack_problem(&r, &run) && queue_batch(&r, &run) &&
        unpack_batch(&r, operands_of(run.q).d, d);
    give_back(&r);
    return ok;
}

static bool twin_batch(const struct gemm_run *run, struct error *error)
{
    for (int first = 0; first < member_count(run->q); first += members_at_once(run)) {
        struct gemm_run part = part_from(*run, first);
        if (!run->kind->twin(&part, error))
            return false;
    }
    return true;
}

bool run_twin(struct gemm_run run, struct error *error)
{
    if (!check_gemm(&run, error))
        return false;
    if (run.q.d.rows == 0 || run.q.d.columns == 0)
        return true;
    if (!shape_workspace(&run))
        return twin_batch(&run, error);

    run.workspace.data = malloc((size_t)packed_bytes(run.workspace));
    bool ok = run.workspace.data ? twin_batch(&run, error) : out_of_memory(error);
    free(run.workspace.data);
    return ok;
}
