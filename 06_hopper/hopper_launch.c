/**
 * @file
 * Launching a Hopper GEMM. The TMA needs every line to start at a multiple of 16 bytes, which is
 * what a 16-byte vector needs, so layer 3's repacking serves it too.
 */
#include "hopper_launch.h"

#include "tensor_maps.h"

#include <limits.h>
#include <stdio.h>

/* Values of CUtensorMapDataType and CUtensorMapL2promotion. The TMA moves bits, whatever they mean.
 */
enum { TWO_BYTES = 1, FOUR_BYTES = 2, L2_FETCHES_128_BYTES = 2 };

bool vary_hopper_policy(struct policy *p, struct variation v, struct error *error)
{
    char warp[48];
    struct shape tile = p->tile;
    if (v.tile && !parse_shape("TILE", v.tile, &tile, error))
        return false;
    snprintf(warp, sizeof warp, "%dx%dx%d", MMA_M, tile.n, tile.k);
    v.warp = v.warp ? v.warp : warp;
    return vary_policy(p, v, hopper_refusal, error);
}

bool check_hopper(struct policy p, int slices, struct problem q, struct error *error)
{
    if (!accepted(slices == 1 ? hopper_refusal(p) : hopper_split_refusal(p), error) ||
        !check_matrices(p, q, error) ||
        (slices != 1 && !check_slices(p, slices, shape_of(q), error)))
        return false;
    return item_count(p, shape_of(q), slices) * p.cluster <= INT_MAX / 2 ||
           fail(error, "%d x %d is more tiles than a kernel can count", q.d.rows, q.d.columns);
}

/** Describes a matrix to the TMA. If `slices` is not 0, so many lie one under another. */
static bool describe(struct staging *s, struct tma_map *map, struct matrix m, struct boxes b,
                     int slices)
{
    struct coord lines = lines_of(m);
    int64_t pitch = round_up(m.ld * size_of(m.type), MAX_VECTOR_BYTES); /* a lone line has any ld */
    uint64_t sizes[] = {(uint64_t)lines.column, (uint64_t)lines.row, (uint64_t)slices};
    uint64_t strides[] = {(uint64_t)pitch, (uint64_t)(pitch * (slices > 1 ? lines.row : 1))};
    uint32_t box[] = {(uint32_t)box_columns(b), (uint32_t)b.lines, 1};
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
    return s->device->describe_tensor(s->device, map, layout, s->error);
}

/** The maps of a staged problem, whose results go to `d` under policy `storing`. */
static bool describe_all(struct staging *s, struct tma_maps *maps, struct policy p,
                         struct problem q, struct policy storing, struct matrix d, int slices)
{
    if (p.feed == THREAD_COPY)
        return true;
    /* The TMA stores whole chunks of 16 bytes. A D that ends inside one is packed, and has room. */
    d.columns = (int)round_up(d.columns, MAX_VECTOR_BYTES / size_of(d.type));
    struct boxes a = copy_boxes(p, OPERAND_A), b = copy_boxes(p, OPERAND_B);
    a.lines = copied_lines(p, OPERAND_A, shape_of(q));
    b.lines = copied_lines(p, OPERAND_B, shape_of(q));
    /* An operand that is not read may be empty or unaligned, and needs no map. */
    return (q.a.columns == 0 || !reads_operands(p, q) ||
            (describe(s, &maps->a, q.a, a, 0) && describe(s, &maps->b, q.b, b, 0))) &&
           describe(s, &maps->d, d, output_boxes(storing), slices);
}

/** A block for each tile, or as many as stay resident. */
static bool launch_items(struct staging *s, struct policy p, struct shape problem, int slices,
                         void **arguments)
{
    int blocks = (int)item_count(p, problem, slices) * p.cluster;
    int resident = max_of(1, s->device->multiprocessors / p.cluster) * p.cluster;
    if (p.max_blocks > 0)
        blocks = min_of(blocks, min_of(p.max_blocks, resident));
    struct launch launch = launch_of(blocks, hopper_threads(p), hopper_bytes(p), arguments);
    launch.early = true; /* see follow_last_kernel() */
    return s->device->launch(s->device, s->kernels->main, launch, s->error);
}

bool launch_hopper(const struct device *device, const struct kernels *kernels, struct policy p,
                   struct problem q, struct hopper_record record, struct error *error)
{
    if (!check_hopper(p, 1, q, error))
        return false;
    if (block_count(p, shape_of(q)) == 0)
        return true;

    struct staging staging = {.device = device, .kernels = kernels, .error = error};
    struct problem staged = q;
    struct tma_maps maps = {0};
    void *arguments[] = {&maps, &staged, &record};
    /* The TMA cuts a store off at the end of a 16-byte vector, not at the last element of a row. */
    struct policy aligned = p;
    aligned.vector_out = MAX_VECTOR_BYTES / size_of(p.out);
    bool ok = stage_problem(&staging, aligned, &staged) &&
              describe_all(&staging, &maps, p, staged, p, staged.d, 1) &&
              launch_items(&staging, p, shape_of(q), 1, arguments) &&
              unstage_output(&staging, staged.d, q.d);
    give_back(&staging);
    return ok;
}

bool launch_hopper_split(const struct device *device, const struct kernels *kernels,
                         struct policy p, int slices, struct problem q, char *workspace,
                         struct error *error)
{
    if (!accepted(hopper_split_refusal(p), error) || !check_hopper(p, slices, q, error))
        return false;
    if (block_count(p, shape_of(q)) == 0)
        return true;

    struct staging staging = {.device = device, .kernels = kernels, .error = error};
    struct problem staged = q;
    struct tma_maps maps = {0};
    void *arguments[] = {&maps, &staged, &slices};
    struct matrix sums = workspace_of(p, (struct split){PARALLEL, slices}, shape_of(q));
    sums.data = workspace;
    bool ok = sums.data || borrow(&staging, &sums.data, packed_bytes(sums));
    struct matrix first_slice = sums;
    first_slice.rows = q.d.rows;
    ok = ok && stage_problem(&staging, p, &staged) &&
         describe_all(&staging, &maps, p, staged, partial_policy(p), first_slice, slices) &&
         launch_items(&staging, partial_policy(p), shape_of(q), slices, arguments) &&
         launch_reduce(&staging, p, slices, staged, sums) &&
         unstage_output(&staging, staged.d, q.d);
    give_back(&staging);
    return ok;
}
