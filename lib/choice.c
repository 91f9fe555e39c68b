/**
 * @file
 * The rule that picks a policy and a split.
 *
 * Large tiles are the fastest, but blocks run in waves, and a wave takes as long when it is nearly
 * empty as when it is full. So the rule estimates the time of each candidate, whole, with split-K
 * and with Stream-K, and takes the least. docs/speed.md has how well that does.
 */
#include "choice.h"

#include "../05_reduction/split_k_launch.h"
#include "../05_reduction/stream_k_launch.h"
#include "../06_hopper/hopper_launch.h"
#include "../06_hopper/hopper_policies.h"
#include "../common/formats.h"
#include "../policies/policies.h"
#include "cpu_plan.h"
#include "hopper_choice.h"
#include "plan_time.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/** A policy, any changes to its fields, and what it then reaches on an H100. */
struct candidate {
    const struct policy *policy;
    const char *with;
    struct rates rates;
};

static const struct candidate candidates[] = {
    /* clang-format off */
    {&simt_f32_fast, NULL, {1, 55, 55}}, {&simt_f32_tall, NULL, {1, 54.6, 54.6}},
    {&simt_f32, NULL, {2, 50.6, 48}}, {&simt_f32_small, NULL, {2, 47, 47}},
    {&simt_f32_thin, NULL, {5, 37, 33}},
    /* With several small blocks on an SM, one multiplies while another starts or stores. */
    {&simt_f32_small, "tile=64x128x8", {3, 53, 46}},
    {&simt_f32, "tile=64x64x8,min_blocks=8", {8, 50.3, 24.5}},
    {&simt_f32_small, "tile=96x96x8,warp=32x96x8,vector_a=2", {2, 37, 35}},
    /* A small problem needs small tiles to reach every SM, and four warps to keep each busy. */
    {&simt_f32_small, "tile=32x64x16,warp=32x32x8", {5, 40, 35}},
    {&simt_f32_small, "tile=32x32x32,warp=16x32x16", {4, 24.5, 24.5}},
    {&mma_f16_fast, NULL, {1, 585, 585}}, {&mma_f16_tall, NULL, {1, 580, 580}},
    {&mma_f16, NULL, {2, 510, 480}}, {&mma_f16, "tile=64x64x32,warp=32x32x32", {5, 220, 200}},
    {&wmma_f16, NULL, {2, 350, 330}},
    {&mma_f64, NULL, {1, 66, 66}}, {&mma_f64_small, NULL, {4, 53, 43}},
    /* These have no rival, so their speed decides nothing but the split. It is a round guess. */
    {&simt_f64_cc, NULL, {3, 20, 15}},
    {&mma_tf32_rc, NULL, {2, 250, 230}}, {&mma_s8_rc, NULL, {2, 900, 800}},
    /* clang-format on */
};

/** The table of kernels. Each row stands in its layer, and says how that kind is run. */
static const struct kernel_kind *const kinds[][4] = {
    /* one slice, PARALLEL, SERIAL, STREAM_K */
    {&gemm_kind, &parallel_kind, &serial_kind, &stream_kind},
    {&hopper_kind, &hopper_split_kind, NULL, &hopper_stream_kind},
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

/** An A100's and an H100's tensor cores are their fastest units on f64. Other cards' are not. */
static bool suits_card(struct policy p, int capability)
{
    return p.block.warp.in != F64 || (p.block.warp.op == MMA) == (capability == AMPERE_CAPABILITY ||
                                                                  capability == HOPPER_CAPABILITY);
}

bool adapt_policy(struct policy *p, struct request r, struct error *error)
{
    uint8_t vector = (uint8_t)(MAX_VECTOR_BYTES / size_of(r.in));
    /* SIMT pads an operand that it transposes, and loads the others in whole vectors. */
    if (p->block.warp.op == SIMT && p->block.warp.layout_a != r.layout_a)
        p->block.warp.pad_a = r.layout_a == ROW_MAJOR ? vector : 0, p->block.vector_a = vector;
    if (p->block.warp.op == SIMT && p->block.warp.layout_b != r.layout_b)
        p->block.warp.pad_b = r.layout_b == COLUMN_MAJOR ? vector : 0, p->block.vector_b = vector;
    bool has_own = needs_k_major(p->block.warp);
    p->block.warp.in = r.in;
    p->epilogue.out = r.out;
    if (!needs_k_major(p->block.warp))
        p->block.warp.layout_a = r.layout_a, p->block.warp.layout_b = r.layout_b;
    else if (!has_own)
        p->block.warp.layout_a = ROW_MAJOR, p->block.warp.layout_b = COLUMN_MAJOR;
    p->epilogue.compute = r.in == F64 || r.out == F64 || r.out == S32 ? F64 : F32;
    p->epilogue.bias = r.bias;
    p->epilogue.output = r.relu ? RELU : is_integer(r.out) ? CLAMP : LINEAR_COMBINATION;
    p->epilogue.vector_out =
        (uint8_t)min_of(p->epilogue.vector_out, MAX_VECTOR_BYTES / size_of(r.out));
    return vary_any_policy(p, (struct variation){0}, error);
}

/** A card without cp.async has one policy each for f64 and s8, which is double-buffered there. */
static struct policy fitted_to_card(struct policy p, int capability)
{
    bool alone = p.block.warp.in == F64 || p.block.warp.in == S8;
    if (alone && capability < AMPERE_CAPABILITY)
        p.block.loop = DOUBLE_BUFFERED, p.block.stages = 2;
    return p;
}

/** The best plan so far. */
struct search {
    struct request request;
    struct plan best;
    double least;
};

static void weigh(struct search *search, struct policy p, struct split split, struct rates rates)
{
    double time = plan_time((struct plan){p, split}, rates, search->request);
    if (time < search->least)
        search->least = time, search->best = (struct plan){p, split};
}

/** The slices that give each SM half a block, or one, or two... and a few for many tiles. */
static void weigh_split_k(struct search *search, struct policy p, struct rates rates)
{
    enum { FEW_SLICES = 4 };
    int64_t tiles = block_count(p.block, search->request.shape);
    int k_tiles = search->request.shape.k / p.block.tile.k;
    if (parallel_refusal(p).why)
        return;
    for (int slices = 2; slices <= min_of(FEW_SLICES, k_tiles); slices++)
        weigh(search, p, (struct split){PARALLEL, slices}, rates);
    for (int blocks = H100_SM_COUNT / 2; blocks <= H100_SM_COUNT * rates.resident; blocks *= 2) {
        /* The last slice takes what is left over, so go down to numbers that leave little. */
        int slices = k_tiles / max_of(ceil_div(k_tiles, max_of((int)(blocks / tiles), 1)), 1);
        if (slices > FEW_SLICES)
            weigh(search, p, (struct split){PARALLEL, slices}, rates);
        if (slices > FEW_SLICES && k_tiles % slices != 0)
            weigh(search, p, (struct split){PARALLEL, slices - 1}, rates);
    }
}

/**
 * Stream-K evens out the work of just so many SMs, so it is for cards of the H100's kind. After a
 * whole wave, the shares must fill the SMs as that did, or some SMs would get more than others.
 */
static void weigh_stream_k(struct search *search, struct policy p, struct rates rates)
{
    enum { MOST_ON_AN_SM = 3 }; /* the fix-up's registers leave no room for more */
    struct shape s = search->request.shape;
    int64_t tiles = block_count(p.block, s), k_tiles = ceil_div(s.k, p.block.tile.k);
    if (search->request.capability != HOPPER_CAPABILITY || stream_kind.rules(p).why)
        return;
    if (p.block.min_blocks > MOST_ON_AN_SM) /* under that cap on registers, it would spill */
        return;
    for (int each = 1; each <= min_of(rates.resident, MOST_ON_AN_SM); each++) {
        int blocks = each * H100_SM_COUNT;
        if ((tiles < blocks || each == rates.resident) && k_tiles * blocks <= INT_MAX)
            weigh(search, p, (struct split){STREAM_K, blocks}, rates);
    }
}

static void weigh_splits(struct search *search, struct policy p, struct rates rates)
{
    enum { MOST_WAVES = 50 }; /* beyond them, an empty last wave costs less than 2% */
    int64_t tiles = block_count(p.block, search->request.shape);
    weigh(search, p, (struct split){PARALLEL, 1}, rates);
    if (tiles == 0 || tiles > MOST_WAVES * H100_SM_COUNT)
        return;
    weigh_split_k(search, p, rates);
    weigh_stream_k(search, p, rates);
}

static struct rates slowed(struct rates rates, double factor)
{
    return (struct rates){rates.resident, rates.full / factor, rates.lone / factor};
}

/**
 * SIMT transposes a K-major B an element at a time, and the lower the tile, the fewer multiply-adds
 * hide that. cp.async loses the most, and still more unless neighbouring lanes take neighbours.
 */
static struct rates suit_layout(struct policy *p, struct rates rates)
{
    struct warp_policy warp = p->block.warp;
    if (warp.op != SIMT || warp.in != F32 || warp.layout_b == ROW_MAJOR)
        return rates;
    if (p->block.tile.m >= 128)
        return slowed(rates, 1.06);
    if (p->block.loop != MULTISTAGE)
        return slowed(rates, 1.15);
    p->block.vector_b = 1;
    bool lone_sectors = p->block.tile.k <= 8; /* which is all that a K tile takes of a column */
    return slowed(rates, lone_sectors && p->block.tile.m <= 64 ? 1.45 : 1.25);
}

/** A small SIMT tile can load single elements, which takes a tenth longer and needs no repacking.
 */
static void weigh_narrow_loads(struct search *search, struct policy p, struct rates rates)
{
    bool small = p.block.tile.m * p.block.tile.n <= 128 * 128; /* a larger one lost a quarter */
    p.block.vector_a = p.block.vector_b = 1;
    if (p.block.warp.op == SIMT && small && !gemm_kind.rules(p).why)
        weigh_splits(search, p, slowed(rates, 1.1));
}

bool choose_plan(struct request request, struct plan *plan, struct error *error)
{
    enum type kind = request.in == BF16 ? F16 : request.in;
    struct search search = {.request = request, .least = INFINITY};
    fail(error, "no policy multiplies %s on a GPU of capability %d.%d", type_name(request.in),
         request.capability / 10, request.capability % 10);
    if (hopper_base_policy(request, &plan->policy, error)) {
        *plan = choose_hopper_plan(plan->policy, request);
        return true;
    }
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        struct candidate c = candidates[i];
        struct policy p = fitted_to_card(*c.policy, request.capability);
        if (p.block.warp.in != kind || (c.with && !set_fields(policy_fields, &p, c.with, error)) ||
            !runs_on(p, request.capability) || !suits_card(p, request.capability) ||
            !adapt_policy(&p, request, error))
            continue;
        struct rates rates = suit_layout(&p, c.rates);
        weigh_splits(&search, p, rates);
        weigh_narrow_loads(&search, p, rates);
    }
    if (search.least < INFINITY)
        *plan = search.best;
    return search.least < INFINITY;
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
