/**
 * @file
 * The suites' device memory, and the launches of kernels.cu.
 */
#include "pool.h"

#include "../../../host/gpu.h"
#include "../../../host/kernel_cache.h"

#include <math.h>
#include <stdlib.h>

/** kernels.cu. The build writes it. */
extern const char kernels_text[];

enum {
    ALIGNMENT = 512, /* what cudaMalloc() and PyTorch give a matrix, at the least */
    THREADS = 256,
    BLOCKS_PER_SM = 8,
};

/** As in kernels.cu. */
static struct format {
    int bytes, exponent, mantissa;
} formats[] = {[F32] = {4, 8, 23},  [F64] = {8, 11, 52}, [F16] = {2, 5, 10}, [BF16] = {2, 8, 7},
               [TF32] = {4, 8, 10}, [S8] = {1, 0, 0},    [U8] = {1, 0, 0},   [S32] = {4, 0, 0},
               [E4M3] = {1, 4, 3},  [E5M2] = {1, 5, 2}};

static int64_t greater(int64_t x, int64_t y) { return x > y ? x : y; }

static int64_t bytes_of(struct matrix m, int count)
{
    return round_up(stored_size(m).row * m.ld * count * size_of(m.type), ALIGNMENT);
}

static int64_t input_bytes(struct problem q)
{
    return bytes_of(q.a, q.batch.count) + bytes_of(q.b, q.batch.count);
}

/** Launches a kernel whose threads stride over so many things. */
static bool launch_over(const struct pool *pool, void *kernel, int64_t count, void **arguments,
                        struct error *error)
{
    int64_t enough = (count + THREADS - 1) / THREADS;
    int most = BLOCKS_PER_SM * pool->gpu->multiprocessors;
    struct launch l = launch_of(enough < most ? (int)enough : most, THREADS, 0, arguments);
    return pool->gpu->launch(pool->gpu, kernel, l, error);
}

static bool fill(const struct pool *pool, char *memory, int64_t bytes, enum type type,
                 struct error *error)
{
    int64_t words = bytes / 8;
    return launch_over(pool, pool->fill, words, (void *[]){&memory, &words, &formats[type]}, error);
}

char *compile_pool_kernels(int capability, struct error *error)
{
    char cache[PATH_MAX], path[PATH_MAX];
    struct nvcc nvcc;
    bool named = find_cache_folder(cache) && format_path(path, "%s/kernels/suites", cache);
    struct kernel_source source = {.text = kernels_text,
                                   .capability = capability,
                                   .path = named ? path : NULL,
                                   .optional = true};
    return obtain_kernel(find_nvcc(&nvcc, error) ? &nvcc : NULL, source, error).bytes;
}

static bool load_pool_kernels(struct pool *pool, struct error *error)
{
    const struct device *gpu = pool->gpu;
    char *image = compile_pool_kernels(gpu->capability, error);
    void *module;
    bool ok = image && gpu->load(gpu, &module, image, error) &&
              gpu->find(gpu, &pool->fill, module, "fill", error) &&
              gpu->find(gpu, &pool->compare, module, "compare", error) &&
              gpu->find(gpu, &pool->flush, module, "flush", error) &&
              gpu->find(gpu, &pool->gate, module, "gate", error);
    free(image);
    return ok;
}

static bool reserve(const struct pool *pool, char **memory, int64_t bytes, struct error *error)
{
    return pool->gpu->allocate(pool->gpu, memory, (size_t)bytes, error);
}

/** A lap leaves unused less than half of the ring, and so covers at least 4 times L2. */
static bool open_region(const struct pool *pool, struct region *r, int64_t largest,
                        struct error *error)
{
    *r = (struct region){NULL, largest, largest, 2 * largest + 8 * pool->l2_bytes};
    return reserve(pool, &r->memory, r->end, error);
}

bool pool_open(struct pool *pool, const struct device *gpu, int64_t l2_bytes, struct tasks tasks,
               struct error *error)
{
    int64_t inputs = 0, results = 0, scales = ALIGNMENT;
    for (const struct task *t = tasks.items; t < tasks.items + tasks.count; t++) {
        struct problem q = product_problem(t->product);
        inputs = greater(inputs, input_bytes(q));
        results = greater(results, bytes_of(q.d, q.batch.count));
        scales = greater(scales, bytes_of(q.scale_a, 1) + bytes_of(q.scale_b, 1));
    }
    *pool = (struct pool){.gpu = gpu, .l2_bytes = round_up(l2_bytes, ALIGNMENT), .filled = -1};
    return load_pool_kernels(pool, error) && open_region(pool, &pool->inputs, inputs, error) &&
           open_region(pool, &pool->results, results, error) &&
           reserve(pool, &pool->expected, results, error) &&
           reserve(pool, &pool->scales, scales, error) &&
           reserve(pool, &pool->counter, sizeof(uint64_t), error) &&
           fill(pool, pool->scales, scales, F32, error);
}

bool pool_fill(struct pool *pool, enum type type, struct error *error)
{
    bool ready = pool->filled == (int)type;
    pool->filled = (int)type;
    return ready || (fill(pool, pool->inputs.memory, pool->inputs.end, type, error) &&
                     flush_l2(pool, error));
}

static char *take(struct region *r, int64_t bytes)
{
    if (r->next + bytes > r->end)
        r->next = r->fixed;
    r->next += bytes;
    return r->memory + r->next - bytes;
}

static struct problem placed(const struct pool *pool, struct problem q, char *inputs, char *result)
{
    q.a.data = inputs;
    q.b.data = inputs + bytes_of(q.a, q.batch.count);
    q.d.data = result;
    if (is_fp8(q.a.type)) {
        q.scale_a.data = pool->scales;
        q.scale_b.data = pool->scales + bytes_of(q.scale_a, 1);
    }
    return q;
}

struct problem fixed_problem(const struct pool *pool, struct product p, bool expected)
{
    return placed(pool, product_problem(p), pool->inputs.memory,
                  expected ? pool->expected : pool->results.memory);
}

struct problem cold_problem(struct pool *pool, struct product p)
{
    struct problem q = product_problem(p);
    return placed(pool, q, take(&pool->inputs, input_bytes(q)),
                  take(&pool->results, bytes_of(q.d, q.batch.count)));
}

bool flush_l2(struct pool *pool, struct error *error)
{
    char *memory = take(&pool->inputs, 2 * pool->l2_bytes);
    int64_t words = 2 * pool->l2_bytes / 16;
    return launch_over(pool, pool->flush, words, (void *[]){&memory, &words, &pool->counter},
                       error);
}

bool poison_result(struct problem q, struct error *error)
{
    int (*set)(char *, unsigned char, size_t, void *) = gpu_function("cuMemsetD8Async");
    return gpu_succeeded(set(q.d.data, 0xff, (size_t)bytes_of(q.d, q.batch.count), NULL),
                         "to poison D", error);
}

/**
 * How far two right answers may lie apart, over their size. Tensor cores truncate, so a sum can
 * lose a unit in its last place for every few k. fp8's keep 14 bits, until they are promoted.
 */
static double tolerance_of(struct product p)
{
    if (is_integer(p.in))
        return 0;
    double rounding = ldexp(1, -formats[p.out].mantissa);
    double sums = ldexp(p.shape.k, p.in == F64 ? -53 : -24);
    if (is_fp8(p.in))
        sums += ldexp(p.fp8 == FAST ? max_of(p.shape.k, 512) : 512, -19);
    return rounding + sums;
}

bool count_wrong(const struct pool *pool, struct product p, uint64_t *wrong, struct error *error)
{
    const struct device *gpu = pool->gpu;
    char *ours = pool->results.memory, *expected = pool->expected, *counter = pool->counter;
    int64_t count = (int64_t)p.shape.m * p.shape.n * p.batch;
    float scales[2] = {1, 1};
    struct problem q = fixed_problem(pool, p, false);
    if (is_fp8(p.in) && p.fp8 != BLOCKS &&
        !(gpu->copy(gpu, &scales[0], q.scale_a.data, sizeof(float), error) &&
          gpu->copy(gpu, &scales[1], q.scale_b.data, sizeof(float), error) &&
          gpu->finish(gpu, error)))
        return false;
    /* A small element may have come by way of large partial sums. Theirs is about sqrt(K) / 3. */
    double tolerance = tolerance_of(p), floor = sqrt(p.shape.k) * fabsf(scales[0] * scales[1]);
    void *arguments[] = {&ours, &expected, &count, &formats[p.out], &tolerance, &floor, &counter};
    return gpu->clear(gpu, counter, sizeof *wrong, error) &&
           launch_over(pool, pool->compare, count, arguments, error) &&
           gpu->copy(gpu, wrong, counter, sizeof *wrong, error) && gpu->finish(gpu, error);
}
