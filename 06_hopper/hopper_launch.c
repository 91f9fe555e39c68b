/**
 * @file
 * Hopper's rows in the table of kernels. The TMA needs every row to start at a multiple of 16
 * bytes, which is what a 16-byte vector needs, so layer 3's repacking serves it too.
 */
#include "hopper_launch.h"

#include "hopper_twin.h"
#include "tensor_maps.h"

#include <limits.h>

/* Values of CUtensorMapDataType and CUtensorMapL2promotion. The TMA moves bits, whatever they mean.
 */
enum { TWO_BYTES = 1, FOUR_BYTES = 2, L2_FETCHES_128_BYTES = 2 };

static bool limits(const struct gemm_run *run, struct error *error)
{
    struct shape s = shape_of(run->q);
    return (run->slices == 1 || check_slices(run, error)) &&
           (item_count(run->p, s, run->slices) * run->p.cluster <= INT_MAX / 2 ||
            fail(error, "%d x %d is more tiles than a kernel can count", s.m, s.n));
}

/** Describes a matrix to the TMA. If `slices` is not 0, so many lie one under another. */
static bool describe(struct repacking *r, struct tma_map *map, struct matrix m, struct boxes b,
                     int slices)
{
    struct coord stored = stored_size(m);
    int64_t pitch = round_up(m.ld * size_of(m.type), MAX_VECTOR_BYTES); /* a lone row has any ld */
    uint64_t sizes[] = {(uint64_t)stored.column, (uint64_t)stored.row, (uint64_t)slices};
    uint64_t strides[] = {(uint64_t)pitch, (uint64_t)(pitch * (slices > 1 ? stored.row : 1))};
    uint32_t box[] = {(uint32_t)box_columns(b), (uint32_t)b.rows, 1};
    struct tensor_layout layout = {.type = size_of(m.type) == 2 ? TWO_BYTES : FOUR_BYTES,
                                   .rank = slices ? 3 : 2,
                                   .address = m.data,
                                   .sizes = sizes,
                                   .strides = strides,
                                   .box = box,
                                   .swizzle = b.width == 128  ? 3
                                              : b.width == 64 ? 2
                                                              : 1,
                                   .l2_promotion = L2_FETCHES_128_BYTES};
    return r->device->describe_tensor(r->device, map, layout, r->error);
}

/** The maps of a repacked problem, whose results go to `d` under policy `storing`. */
static bool describe_all(struct repacking *r, struct tma_maps *maps, struct policy p,
                         struct problem q, struct policy storing, struct matrix d, int slices)
{
    if (p.load_path == THREAD_COPY)
        return true;
    /* The TMA stores whole chunks of 16 bytes. A D that ends inside one is packed, and has room. */
    d.columns = (int)round_up(d.columns, MAX_VECTOR_BYTES / size_of(d.type));
    struct boxes a = copy_boxes(p, OPERAND_A), b = copy_boxes(p, OPERAND_B);
    a.rows = copied_rows(p, OPERAND_A, shape_of(q));
    b.rows = copied_rows(p, OPERAND_B, shape_of(q));
    /* An operand that is not read may be empty or unaligned, and needs no map. */
    return (q.a.columns == 0 || !reads_operands(p, q) ||
            (describe(r, &maps->a, q.a, a, 0) && describe(r, &maps->b, q.b, b, 0))) &&
           describe(r, &maps->d, d, output_boxes(storing), slices);
}

/** A block for each tile and slice or, in a persistent kernel, as many as stay resident. */
static struct launch shape(struct policy p, struct shape problem, int slices, int multiprocessors)
{
    int blocks = (int)item_count(p, problem, slices) * p.cluster;
    int resident = max_of(1, multiprocessors / p.cluster) * p.cluster;
    if (p.max_blocks > 0)
        blocks = min_of(blocks, min_of(p.max_blocks, resident));
    struct launch launch = launch_of(blocks, hopper_threads(p), hopper_bytes(p), NULL);
    launch.pdl = true; /* see pdl_wait() */
    return launch;
}

static bool queue(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    struct tma_maps maps = {0};
    struct hopper_record record = {.stages = run->records[0], .accumulators = run->records[1]};
    launch.arguments = (void *[]){&maps, &run->q, &record};
    return describe_all(r, &maps, run->p, run->q, run->p, run->q.d, 1) &&
           r->device->launch(r->device, r->kernels->main, launch, r->error);
}

static bool twin(const struct gemm_run *run, struct error *error)
{
    struct hopper_record record = {.stages = run->records[0], .accumulators = run->records[1]};
    return hopper_twin(run->p, run->q, record, error);
}

const struct kernel_kind hopper_kind = {
    .file = {"06_hopper/kernel.cu",
             {"hopper_gemm"},
             .repacks = true,
             .capability = HOPPER_CAPABILITY,
             .hopper = true},
    .rules = hopper_refusal,
    .limits = limits,
    /* The TMA cuts a store off at the end of a 16-byte vector, not at the last element of a row. */
    .output_bytes = MAX_VECTOR_BYTES,
    .shape = shape,
    .queue = queue,
    .twin = twin,
};

/** Slices store their sums as they are, which takes store buffers of another size. */
static struct launch split_shape(struct policy p, struct shape problem, int slices,
                                 int multiprocessors)
{
    return shape(hopper_partial_policy(p), problem, slices, multiprocessors);
}

static bool queue_split(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    struct tma_maps maps = {0};
    struct matrix first_slice = run->workspace;
    first_slice.rows = run->q.d.rows;
    launch.arguments = (void *[]){&maps, &run->q, &run->slices};
    return describe_all(r, &maps, run->p, run->q, hopper_partial_policy(run->p), first_slice,
                        run->slices) &&
           r->device->launch(r->device, r->kernels->main, launch, r->error) &&
           queue_reduction(r, run);
}

static bool split_twin(const struct gemm_run *run, struct error *error)
{
    return hopper_split_twin(run->p, run->slices, run->q, run->workspace.data, error);
}

const struct kernel_kind hopper_split_kind = {
    .file = {"06_hopper/split_k.cu",
             {"hopper_slices", "reduce_split_k"},
             .repacks = true,
             .capability = HOPPER_CAPABILITY,
             .hopper = true},
    .rules = hopper_split_refusal,
    .limits = limits,
    .workspace = split_workspace,
    .shape = split_shape,
    .queue = queue_split,
    .twin = split_twin,
};
