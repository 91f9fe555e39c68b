/**
 * @file
 * The rule that picks a policy and a split.
 *
 * Large tiles are the fastest, but blocks run in waves, and a wave takes as long when it is nearly
 * empty as when it is full. So the rule estimates the time of each candidate, with each number of
 * slices, and takes the least. docs/speed.md has how well that does.
 */
#include "choice.h"

#include "../05_reduction/split_k_launch.h"
#include "../06_hopper/hopper_launch.h"
#include "../06_hopper/hopper_policies.h"
#include "../common/formats.h"
#include "../policies/policies.h"
#include "cpu_plan.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/** A policy, with what it reaches on an H100 whose multiprocessors each hold `resident` blocks. */
struct candidate {
    const struct policy *policy;
    double teraflops;
    int resident;
    int split_rows; /**< K is not split if A has more rows than this */
};

/** No limit. */
enum { ANY = INT_MAX };

static const struct candidate candidates[] = {
    /* clang-format off */
    {&simt_f32_fast, 53, 1, ANY}, {&simt_f32_tall, 52, 1, ANY}, {&simt_f32, 48, 2, ANY},
    {&simt_f32_small, 45, 1, ANY}, {&simt_f32_thin, 22, 2, ANY},
    {&hopper_f16_fast, 775, 1, ANY}, {&hopper_persistent, 755, 1, ANY},
    {&hopper_f16_square, 530, 1, ANY},
    /* Split, these read B once for every 64 rows, and L2 no longer holds the operands. For an A of
     * at most 64, the thin one is the faster to split. */
    {&hopper_f16_small, 450, 1, 0}, {&hopper_f16_thin, 290, 1, 64},
    {&mma_f16_fast, 525, 1, ANY}, {&mma_f16_tall, 520, 1, ANY}, {&mma_f16, 470, 2, ANY},
    {&wmma_f16, 320, 2, ANY},
    /* These have no rival, so their speed decides nothing but the split. It is a round guess. */
    {&simt_f64_cc, 20, 3, ANY}, {&mma_tf32_rc, 200, 2, ANY}, {&mma_s8_rc, 800, 2, ANY},
    /* clang-format on */
};

enum { MOST_SLICES = 128 };

/** It uses the H100's figures, not the card's own, so that any machine makes one choice. */
static double estimate(struct candidate c, struct shape s, int slices)
{
    struct overheads extra = h100_model.overheads;
    struct policy p = *c.policy;
    int cluster = max_of(p.cluster, 1);
    struct coord grid = tile_grid(p.block, s);
    struct slice longest =
        slice_of(gemm_policy_of(p), (struct split){PARALLEL, slices}, s.k, slices - 1);
    double at_once = h100_model.sm_count * c.resident;
    double waves = ceil((double)round_up(grid.row, cluster) * grid.column * slices / at_once);
    double flops = 2.0 * p.block.tile.m * p.block.tile.n *
                   (double)round_up(longest.end - longest.begin, p.block.tile.k);
    double time = waves * (flops * at_once / (c.teraflops * 1e6) + extra.block_microseconds);
    double written_and_read = 2.0 * slices * s.m * s.n * size_of(p.block.warp.acc);
    return slices == 1 ? time
                       : time + extra.kernel_microseconds +
                             written_and_read / extra.workspace_bytes_per_microsecond;
}

/** The table of kernels. Each row stands in its layer, and says how that kind is run. */
static const struct kernel_kind *const kinds[][3] = {
    /* one slice, PARALLEL, SERIAL */
    {&gemm_kind, &parallel_kind, &serial_kind},
    {&hopper_kind, &hopper_split_kind, NULL},
    {&cpu_kind, &cpu_kind, &cpu_kind},
};

static const struct kernel_kind *const *kinds_of(struct policy p)
{
    return kinds[is_cpu_policy(p) ? 2 : p.load_path != NO_LOAD_PATH];
}

const struct kernel_kind *plan_kind(struct plan plan)
{
    return kinds_of(plan.policy)[plan.split.slices == 1 ? 0 : 1 + plan.split.kind];
}

struct gemm_run planned_run(struct plan plan, struct problem q)
{
    return (struct gemm_run){
        .kind = plan_kind(plan), .p = plan.policy, .slices = plan.split.slices, .q = q};
}

struct refusal parallel_refusal(struct policy p) { return kinds_of(p)[1 + PARALLEL]->rules(p); }

/** Whether a GPU has the instructions and the shared memory. */
static bool runs_on(struct policy p, int capability)
{
    struct needs needs = kind_needs(kinds_of(p)[0], p);
    return has_instructions(capability, needs) &&
           needs.shared_bytes <= least_shared_bytes(capability);
}

bool adapt_policy(struct policy *p, struct request r, struct error *error)
{
    uint8_t vector = (uint8_t)(MAX_VECTOR_BYTES / size_of(r.in));
    /* SIMT pads an operand that it transposes, and loads the others in whole vectors. */
    if (p->block.warp.op == SIMT && p->block.warp.layout_a != r.layout_a)
        p->block.warp.pad_a = r.layout_a == ROW_MAJOR ? vector : 0, p->block.vector_a = vector;
    if (p->block.warp.op == SIMT && p->block.warp.layout_b != r.layout_b)
        p->block.warp.pad_b = r.layout_b == COLUMN_MAJOR ? vector : 0, p->block.vector_b = vector;
    p->block.warp.in = r.in;
    p->epilogue.out = r.out;
    p->block.warp.layout_a = r.layout_a;
    p->block.warp.layout_b = r.layout_b;
    p->epilogue.compute = r.in == F64 || r.out == F64 || r.out == S32 ? F64 : F32;
    p->epilogue.bias = r.bias;
    p->epilogue.output = r.relu ? RELU : is_integer(r.out) ? CLAMP : LINEAR_COMBINATION;
    p->epilogue.vector_out =
        (uint8_t)min_of(p->epilogue.vector_out, MAX_VECTOR_BYTES / size_of(r.out));
    return vary_any_policy(p, (struct variation){0}, error);
}

/** f64 and s8 have one policy each. On a card without cp.async, that is double-buffered instead. */
static struct policy fitted_to_card(struct policy p, int capability)
{
    bool alone = p.block.warp.in == F64 || p.block.warp.in == S8;
    if (alone && capability < AMPERE_CAPABILITY)
        p.block.loop = DOUBLE_BUFFERED, p.block.stages = 2;
    return p;
}

bool choose_plan(struct request request, struct plan *plan, struct error *error)
{
    enum type kind = request.in == BF16 ? F16 : request.in;
    double least = INFINITY;
    fail(error, "no policy multiplies %s on a GPU of capability %d.%d", type_name(request.in),
         request.capability / 10, request.capability % 10);
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        struct policy p = fitted_to_card(*candidates[i].policy, request.capability);
        if (p.block.warp.in != kind || !runs_on(p, request.capability) ||
            !adapt_policy(&p, request, error))
            continue;
        bool splits = request.shape.m <= candidates[i].split_rows && !parallel_refusal(p).why;
        for (int slices = 1; slices <= (splits ? MOST_SLICES : 1); slices *= 2) {
            double time = estimate(candidates[i], request.shape, slices);
            if (time < least) {
                least = time;
                *plan = (struct plan){p, {PARALLEL, slices}};
            }
        }
    }
    return least < INFINITY;
}

bool find_any_policy(const char *name, struct policy *p, struct error *error)
{
    return find_in_table(hopper_policies, name, p) || find_policy(name, p, error) ||
           list_table(hopper_policies, error);
}

bool vary_any_policy(struct policy *p, struct variation v, struct error *error)
{
    return vary_policy(p, v, kinds_of(*p)[0]->rules, error);
}
