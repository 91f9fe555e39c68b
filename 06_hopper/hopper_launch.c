/**
 * @file
 * Hopper's rows in the table of kernels. The TMA needs every row to start at a multiple of 16
 * bytes, which is what a 16-byte vector needs, so layer 3's repacking serves it too.
 */
#include "hopper_launch.h"

#include "../05_reduction/stream_k_launch.h"
#include "../common/formats.h"
#include "hopper_twin.h"
#include "tensor_maps.h"

#include <limits.h>

/* Values of CUtensorMapDataType and CUtensorMapL2promotion. The TMA moves bits, whatever they mean.
 */
enum { ONE_BYTE = 0, TWO_BYTES = 1, FOUR_BYTES = 2, L2_FETCHES_128_BYTES = 2 };

/** The items of a run, if each tile has so many slices. */
static int64_t items_of(const struct gemm_run *run, int slices)
{
    return item_count(run->p, multiplied_shape(run->p, shape_of(run->q)), slices) *
           member_count(run->q);
}

static bool check_items(const struct gemm_run *run, int slices, struct error *error)
{
    struct shape s = shape_of(run->q);
    return items_of(run, slices) * run->p.cluster <= INT_MAX / 2 ||
           fail(error, "%d x %d is more tiles than a kernel can count", s.m, s.n);
}

static bool check_scale(const char *name, struct matrix m, struct coord size, bool needed,
                        struct error *error)
{
    if (!m.data && !needed)
        return true;
    if (!m.data || m.type != F32 || m.rows != size.row || m.columns != size.column)
        return fail(error, "the scales of %s must be %d x %d f32, and are %d x %d %s", name,
                    size.row, size.column, m.data ? m.rows : 0, m.data ? m.columns : 0,
                    type_name(m.type));
    return m.ld >= stored_size(m).column ||
           fail(error, "the scales of %s have a leading dimension of %lld, and need at least %d",
                name, (long long)m.ld, stored_size(m).column);
}

static bool check_scales(struct policy p, struct problem q, struct error *error)
{
    struct shape s = shape_of(q), counts = scale_counts(p, s);
    bool needed =
        p.scales == BLOCK_SCALES && min_of(s.m, min_of(s.n, s.k)) > 0 && reads_operands(p, q);
    return p.scales == NO_SCALES ||
           (check_scale("A", q.scale_a, at(counts.m, counts.k), needed, error) &&
            check_scale("B", q.scale_b, at(counts.k, counts.n), needed, error));
}

static bool limits(const struct gemm_run *run, struct error *error)
{
    return (run->slices == 1 || check_slices(run, error)) && check_items(run, run->slices, error) &&
           check_scales(run->p, run->q, error);
}

/** Describes `count` matrices to the TMA, which lie `stride` elements apart. */
static bool describe(struct repacking *r, struct tma_map *map, struct matrix m, int64_t stride,
                     int count, struct boxes b)
{
    struct coord stored = stored_size(m);
    int size = size_of(m.type);
    int64_t pitch = round_up(m.ld * size, MAX_VECTOR_BYTES); /* a lone row has any ld */
    bool several = count > 1 && stride != 0;
    uint64_t sizes[] = {(uint64_t)stored.column, (uint64_t)stored.row,
                        several ? (uint64_t)count : 1};
    uint64_t strides[] = {(uint64_t)pitch, (uint64_t)(several ? stride * size : pitch)};
    uint32_t box[] = {(uint32_t)box_columns(b), (uint32_t)b.rows, 1};
    struct tensor_layout layout = {.type = size == 1   ? ONE_BYTE
                                           : size == 2 ? TWO_BYTES
                                                       : FOUR_BYTES,
                                   .rank = 3,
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

/** An operand's map, and the one for its edge, if it has one. */
static bool describe_operand(struct repacking *r, struct tma_maps *maps, struct policy p,
                             enum operand x, struct problem q)
{
    struct matrix m = x == OPERAND_A ? q.a : q.b;
    int64_t stride = x == OPERAND_A ? q.batch.a : q.batch.b;
    struct boxes edge = edge_box(p, x, shape_of(q));
    return describe(r, x == OPERAND_A ? &maps->a : &maps->b, m, stride, member_count(q),
                    copy_boxes(p, x)) &&
           (edge.rows == 0 || describe(r, &maps->edge[x], m, stride, member_count(q), edge));
}

/** The maps of a repacked problem, which has so many `results`, stored under policy `storing`. */
static bool describe_all(struct repacking *r, struct tma_maps *maps, struct policy p,
                         struct problem given, struct policy storing, int results)
{
    if (p.load_path == THREAD_COPY)
        return true;
    /* The TMA stores whole chunks of 16 bytes. A D that ends inside one is packed, and has room. */
    struct matrix d = given.d;
    d.columns = (int)round_up(d.columns, MAX_VECTOR_BYTES / size_of(d.type));
    struct problem q = as_multiplied(p, given);
    /* An operand that is not read may be empty or unaligned, and needs no map. */
    return (q.a.columns == 0 || !reads_operands(p, q) ||
            (describe_operand(r, maps, p, OPERAND_A, q) &&
             describe_operand(r, maps, p, OPERAND_B, q))) &&
           describe(r, &maps->d, d, q.batch.d, results, output_boxes(storing));
}

/** So many blocks. They wait for the last kernel themselves: see pdl_wait(). */
static struct launch hopper_launch(struct policy p, int blocks)
{
    struct launch launch = launch_of(blocks, hopper_threads(p), hopper_bytes(p), NULL);
    launch.pdl = true;
    return launch;
}

/** A block for each item or, in a persistent kernel, as many as stay resident. */
static struct launch shape(const struct gemm_run *run, int multiprocessors)
{
    struct policy p = run->p;
    int blocks = (int)items_of(run, run->slices) * p.cluster;
    int resident = max_of(1, multiprocessors / p.cluster) * p.cluster;
    return hopper_launch(p, p.max_blocks > 0 ? min_of(blocks, min_of(p.max_blocks, resident))
                                             : blocks);
}

static bool queue(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    struct tma_maps maps = {0};
    struct hopper_record record = {.stages = run->records[0], .accumulators = run->records[1]};
    launch.arguments = (void *[]){&maps, &run->q, &record};
    return describe_all(r, &maps, run->p, run->q, run->p, member_count(run->q)) &&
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
    .batches = true,
    .shape = shape,
    .queue = queue,
    .twin = twin,
};

/** Slices store their sums as they are, which takes store buffers of another size. */
static struct launch split_shape(const struct gemm_run *run, int multiprocessors)
{
    struct gemm_run partial = *run;
    partial.p = hopper_partial_policy(run->p);
    return shape(&partial, multiprocessors);
}

static bool queue_split(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    struct tma_maps maps = {0};
    launch.arguments = (void *[]){&maps, &run->q, &run->slices};
    return describe_all(r, &maps, run->p, sliced_problem(run->q, run->workspace),
                        hopper_partial_policy(run->p), run->slices) &&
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

/** For Stream-K, `slices` counts clusters. */
static bool stream_limits(const struct gemm_run *run, struct error *error)
{
    return check_stream(run, error) && check_items(run, 1, error) &&
           check_scales(run->p, run->q, error);
}

static struct matrix stream_workspace(const struct gemm_run *run)
{
    struct warp_policy warp = run->p.block.warp;
    return fixup_workspace(warp.acc, fixup_slots(run->p, run->slices), accumulator_words(warp));
}

static struct launch stream_shape(const struct gemm_run *run, int multiprocessors)
{
    (void)multiprocessors; /* the bits depend on the clusters, so the card must not choose them */
    return hopper_launch(run->p, run->slices * run->p.cluster);
}

static bool queue_stream(struct repacking *r, struct gemm_run *run, struct launch launch)
{
    struct tma_maps maps = {0};
    struct stream stream = hopper_stream(run->p, shape_of(run->q), run->slices);
    struct fixup fixup;
    launch.arguments = (void *[]){&maps, &run->q, &stream, &fixup};
    return borrow_fixup(r, run, &fixup) && describe_all(r, &maps, run->p, run->q, run->p, 1) &&
           r->device->launch(r->device, r->kernels->main, launch, r->error);
}

static bool stream_twin(const struct gemm_run *run, struct error *error)
{
    return hopper_stream_twin(run->p, run->slices, run->q, run->workspace.data, error);
}

const struct kernel_kind hopper_stream_kind = {
    .file = {"06_hopper/stream_k.cu",
             {"hopper_stream_k"},
             .repacks = true,
             .capability = HOPPER_CAPABILITY,
             .hopper = true},
    .rules = hopper_stream_refusal,
    .limits = stream_limits,
    .workspace = stream_workspace,
    .output_bytes = MAX_VECTOR_BYTES,
    .has_flags = true,
    .shape = stream_shape,
    .queue = queue_stream,
    .twin = stream_twin,
};
