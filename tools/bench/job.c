/**
 * @file
 * One line of a GPU benchmark. It computes D = A * B on random data, plus any bias and ReLU.
 */
#include "job.h"

#include "../../common/host_matrix.h"
#include "../../common/standalone.h"
#include "../../host/diff.h"
#include "../../lib/cpu_plan.h"
#include "../../policies/policy_reference.h"
#include "cublas.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { A, B, BIAS, D, PEER_D, MATRICES };

/** The side of each patch of D that is held to the float64 reference. All of D would take minutes.
 */
enum { PATCH = 24 };

struct run {
    const struct job *job;
    const struct program *program;
    struct buffer host[MATRICES];
    char *mirrors[MATRICES];
    void (*launch)(struct gemm); /**< a pair's */
    char *scratch;               /**< and its C, all zeros, with any partial sums behind that */
    char *flags;                 /**< Stream-K's, kept as the library does, to spare a memset */
};

static const struct kernel_file naive_file = {.source = "tools/bench/naive.cu",
                                              .kernels = {"naive_gemm"}};

static bool (*cutlass_multiply)(int op, int m, int n, int k, void *a, void *b, void *d);

bool have_cutlass(void)
{
    const char *path = getenv("CUTLASS_PEER");
    void *library = !cutlass_multiply && path ? dlopen(path, RTLD_NOW) : NULL;
    if (library)
        cutlass_multiply = dlsym(library, "cutlass_multiply");
    return cutlass_multiply != NULL;
}

struct needs job_needs(const struct job *job)
{
    return job->kind == PAIR_JOB ? variant_needs(&job->pair.policy)
                                 : kind_needs(plan_kind(job->plan), job->plan.policy);
}

struct variant job_variant(const struct job *job)
{
    struct variant v = policy_variant(&gemm_driver, job->plan.policy);
    v.file = job->kind == LAYERS_JOB ? &plan_kind(job->plan)->file : &naive_file;
    return v;
}

bool build_job(struct job *job, const struct device *gpu, struct error *error)
{
    struct nvcc nvcc;
    job->variant = job_variant(job);
    job->program = (struct program){.variant = &job->variant, .device = gpu};
    job->pair.device = gpu;
    return job->kind == PAIR_JOB
               ? build_pair(&job->pair, true, error)
               : find_nvcc(&nvcc, error) && build_program(&nvcc, &job->program, error);
}

/** A pair's library has its own CUDA runtime, which shares our context. It is never closed. */
static bool load_pair(struct run *run, struct error *error)
{
    const struct device *gpu = run->program->device;
    const struct pair_program *p = &run->job->pair;
    struct shape s = run->job->shape;
    size_t bytes = sizeof(float) * (size_t)s.m * (size_t)s.n * (size_t)(1 + p->pair->slices);
    void *library = dlopen(p->path, RTLD_NOW);
    run->launch = library ? dlsym(library, "launch") : NULL;
    if (!run->launch)
        return fail(error, "cannot load the launch() of %s.cu: %s", p->stem, dlerror());
    return !p->pair->epilogue || (gpu->allocate(gpu, &run->scratch, bytes, error) &&
                                  gpu->clear(gpu, run->scratch, bytes, error));
}

/** A launch that fails leaves D as poison, which the check of the result then finds. */
static void queue_pair(const struct run *run)
{
    struct shape s = run->job->shape;
    float *c = (float *)run->scratch;
    run->launch((struct gemm){s.m, s.n, s.k, run->mirrors[A], run->mirrors[B], run->mirrors[D],
                              .alpha = 1, .C = c, .bias = (float *)run->mirrors[BIAS],
                              .partial = c ? c + (ptrdiff_t)s.m * s.n : NULL,
                              .sms = run->program->device->multiprocessors});
}

static struct problem problem_in(const struct run *run, bool on_gpu, int d)
{
    struct matrix m[MATRICES];
    for (int i = 0; i < MATRICES; i++) {
        m[i] = run->host[i].m;
        m[i].data = on_gpu ? run->mirrors[i] : m[i].data;
    }
    struct scalar one = {bits_of(run->job->plan.policy.epilogue.compute, 1), NULL};
    return (struct problem){m[A], m[B], m[d], m[d], m[BIAS], one, .beta = {0, NULL}};
}

static bool queue_ours(const void *context, struct error *error)
{
    const struct run *run = context;
    const struct job *job = run->job;
    const struct program *program = run->program;
    struct problem q = problem_in(run, true, D);
    struct shape s = job->shape;
    if (job->kind == PAIR_JOB) {
        queue_pair(run);
        return true;
    }
    if (job->kind == CUTLASS_JOB)
        return cutlass_multiply((int)job->plan.policy.block.warp.op, s.m, s.n, s.k, q.a.data,
                                q.b.data, q.d.data) ||
               fail(error, "CUTLASS refused the problem");
    if (job->kind == LAYERS_JOB) {
        struct device device = *program->device;
        device.kept_flags = run->flags;
        return launch_gemm(&device, &program->kernels, planned_run(job->plan, q), error);
    }
    enum { THREADS = 256 };
    void *arguments[] = {&q};
    int blocks = (int)(round_up((int64_t)s.m * s.n, THREADS) / THREADS);
    return program->device->launch(program->device, program->kernels.main,
                                   launch_of(blocks, THREADS, 0, arguments), error);
}

static bool queue_cublas(const void *context, struct error *error)
{
    const struct run *run = context;
    return cublas_multiply(run->job->plan.policy, problem_in(run, true, PEER_D), error);
}

static void describe_matrices(struct run *run)
{
    struct policy p = run->job->plan.policy;
    struct shape s = run->job->shape;
    struct matrix d = dense_matrix(NULL, p.epilogue.out, ROW_MAJOR, s.m, s.n);
    struct matrix m[] = {dense_matrix(NULL, p.block.warp.in, p.block.warp.layout_a, s.m, s.k),
                         dense_matrix(NULL, p.block.warp.in, p.block.warp.layout_b, s.k, s.n),
                         dense_matrix(NULL, p.epilogue.compute, ROW_MAJOR, 1, s.n), d, d};
    for (int i = 0; i < MATRICES; i++)
        run->host[i] = (struct buffer){.name = "a matrix", .m = m[i]};
}

static bool set_up(struct run *run, struct error *error)
{
    const struct device *gpu = run->program->device;
    describe_matrices(run);
    for (int i = 0; i < MATRICES; i++) {
        struct buffer *b = &run->host[i];
        if (!buffer_allocate(b, error))
            return false;
        if (i < D)
            fill_matrix(b->m, RANDOM_DATA, (uint64_t)i);
        if (!gpu->allocate(gpu, &run->mirrors[i], (size_t)b->bytes, error) ||
            !buffer_transfer(b, gpu, run->mirrors[i], true, error))
            return false;
    }
    return !plan_kind(run->job->plan)->has_flags ||
           (gpu->allocate(gpu, &run->flags, KEPT_FLAG_BYTES, error) &&
            gpu->clear(gpu, run->flags, KEPT_FLAG_BYTES, error));
}

/** Holds three patches along D's diagonal to the reference, and finds their greatest bound. */
static bool check_patches(const struct run *run, double *bound, struct error *error)
{
    struct shape s = run->job->shape;
    struct coord size = at(min_of(PATCH, s.m), min_of(PATCH, s.n));
    for (int patch = 0; patch < 3; patch++) {
        struct coord corner = at((s.m - size.row) / 2 * patch, (s.n - size.column) / 2 * patch);
        struct problem q = problem_in(run, false, D);
        struct reference r;
        q.a = matrix_from(q.a, at(corner.row, 0));
        q.b = matrix_from(q.b, at(0, corner.column));
        q.bias = matrix_from(q.bias, at(0, corner.column));
        q.d = matrix_from(q.d, corner);
        q.a.rows = q.d.rows = size.row;
        q.b.columns = q.d.columns = size.column;
        if (!reference_compute(
                &r, gemm_reference(run->job->plan.policy, q, run->job->plan.split.slices)))
            return out_of_memory(error);
        struct accuracy a = reference_check(r, q.d);
        for (int e = 0; e < size.row * size.column; e++)
            *bound = fmax(*bound, r.bound[e]);
        reference_free(&r);
        if (a.wrong > 0)
            return fail(error, "D(%d, %d) is not within the float64 reference's bound",
                        corner.row + a.first.row, corner.column + a.first.column);
    }
    return true;
}

/** Holds all of D to cuBLAS's. Each may be off by its bound, in opposite directions. */
static bool check_whole(const struct run *run, double bound, struct job *result,
                        struct error *error)
{
    struct policy p = run->job->plan.policy;
    struct matrix ours = run->host[D].m, theirs = run->host[PEER_D].m;
    int64_t wrong = 0, different = 0;
#pragma omp parallel for reduction(+ : wrong, different)
    for (int i = 0; i < ours.rows; i++) {
        for (int j = 0; j < ours.columns; j++) {
            double x = matrix_value(ours, at(i, j)), y = matrix_value(theirs, at(i, j));
            y += p.epilogue.bias ? matrix_value(run->host[BIAS].m, at(0, j)) : 0;
            y = p.epilogue.output == RELU ? fmax(y, 0) : y;
            different += matrix_get(ours, at(i, j)) != matrix_get(theirs, at(i, j));
            wrong += !(fabs(x - y) <= 2 * bound + rounding_bound(p.epilogue.out, 1, fabs(y)));
        }
    }
    result->check = different == 0 ? "cuBLAS's bits" : "within bound";
    return wrong == 0 ||
           fail(error, "%lld elements of D are too far from cuBLAS's", (long long)wrong);
}

/** Holds all of D to cpu/'s, which stands in for the twin. It takes the place of cuBLAS's result.
 */
static bool check_on_cpu(const struct run *run, struct job *result, struct error *error)
{
    if (!plan_cpu(run->job->plan, problem_in(run, false, PEER_D), error))
        return false;
    struct difference d = diff_matrices(run->host[D].m, run->host[PEER_D].m);
    result->check = strcmp(result->check, "cuBLAS's bits") == 0 ? "cuBLAS = cpu/" : "cpu/'s bits";
    return d.count == 0 || fail(error, "D(%d, %d) is not cpu/'s", d.first.row, d.first.column);
}

static bool check(struct run *run, struct job *result, struct error *error)
{
    const struct device *gpu = run->program->device;
    double bound = 0;
    result->check = "patches right";
    return queue_ours(run, error) && (!result->has_peer || queue_cublas(run, error)) &&
           buffer_transfer(&run->host[D], gpu, run->mirrors[D], false, error) &&
           buffer_transfer(&run->host[PEER_D], gpu, run->mirrors[PEER_D], false, error) &&
           gpu->finish(gpu, error) && check_patches(run, &bound, error) &&
           (!result->has_peer || check_whole(run, bound, result, error)) &&
           (!result->with_cpu || check_on_cpu(run, result, error));
}

static void clean_up(struct run *run, struct program *program)
{
    for (int i = 0; i < MATRICES; i++) {
        if (run->mirrors[i])
            program->device->release(program->device, run->mirrors[i]);
        buffer_free(&run->host[i]);
    }
    if (run->scratch)
        program->device->release(program->device, run->scratch);
    if (run->flags)
        program->device->release(program->device, run->flags);
    unload_program(program);
}

bool run_job(struct job *job, struct error *error)
{
    struct program *program = &job->program;
    struct run run = {.job = job, .program = program};
    struct contender contenders[] = {{queue_ours, &run}, {queue_cublas, &run}};
    job->has_peer = cublas_has(job->plan.policy);
    int count = job->has_peer ? RUNNERS : 1;
    bool ok = (job->kind == PAIR_JOB ? load_pair(&run, error) : load_program(program, error)) &&
              set_up(&run, error) && check(&run, job, error) &&
              race(contenders, count, RESTED, job->rested, error) &&
              (!job->with_sustained || race(contenders, count, SUSTAINED, job->sustained, error));
    clean_up(&run, program);
    job->check = ok ? job->check : NULL;
    return ok;
}

bool launch_job_unfilled(struct job *job, struct error *error)
{
    const struct device *device = job->program.device;
    struct run run = {.job = job, .program = &job->program};
    bool ok = load_program(&job->program, error);
    describe_matrices(&run);
    for (int i = 0; ok && i <= D; i++) {
        struct matrix m = run.host[i].m;
        size_t bytes = (size_t)m.rows * (size_t)m.columns * (size_t)size_of(m.type);
        ok = device->allocate(device, &run.mirrors[i], bytes, error);
    }
    ok = ok && queue_ours(&run, error);
    clean_up(&run, &job->program);
    return ok;
}
