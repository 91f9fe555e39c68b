/**
 * @file
 * From a plan to a recipe for cpu/.
 */
#include "cpu_plan.h"

#include "../05_reduction/split_k_launch.h"
#include "cpu_stream.h"

#include <string.h>

/* Of these, cpu/ uses the tile, as the size of its blocks, and the warp tile's k. */
/* clang-format off */
const struct policy cpu_f32 = {
    .name = "cpu_f32",
    .block = {.warp = {.tile = {48, 128, 256}, .op = SIMT},
              .tile = {384, 512, 256}, .loop = SINGLE_STAGE, .stages = 1, .vector_a = 4,
              .vector_b = 4, .group_width = 1},
    .epilogue = {.vector_out = 4}};
/* clang-format on */

bool is_cpu_policy(struct policy p)
{
    return p.name && *p.name == *cpu_f32.name && strcmp(p.name, cpu_f32.name) == 0;
}

/** A GEMM's rules, less those on a GPU's threads, registers and memory. */
static struct refusal cpu_refusal(struct policy p)
{
    if (p.block.warp.op != SIMT || p.load_path != NO_LOAD_PATH || p.promote ||
        p.scales != NO_SCALES)
        return refuse("a policy that is shaped for a CPU is SIMT, and has no kernel", 0, 0, 0);
    if (!is_tile(p.block.tile) || !is_tile(p.block.warp.tile))
        return refuse("each side of a tile must be from 1 to %d", MAX_SIDE, 0, 0);
    struct shape lanes = instruction_shape(p.block.warp); /* tt_diff() names a lane */
    if (!divides(lanes.m, p.block.warp.tile.m) || !divides(lanes.n, p.block.warp.tile.n))
        return refuse("the warp tile must be a multiple of %dx%dx%d", lanes.m, lanes.n, lanes.k);
    if (p.block.group_width < 1)
        return refuse("group_width must be at least 1", 0, 0, 0);
    if (tiling_refusal(p.block).why)
        return tiling_refusal(p.block);
    return instruction_refusal(p.block.warp).why ? instruction_refusal(p.block.warp)
                                                 : output_op_refusal(gemm_policy_of(p));
}

const struct kernel_kind cpu_kind = {.rules = cpu_refusal, .limits = check_slices};

struct cpu_recipe recipe_of(struct plan plan, int k)
{
    struct policy p = plan.policy;
    if (plan.split.kind == STREAM_K)
        plan.split = (struct split){PARALLEL, 1};
    struct sum_order order = {.step = rounding_depth(p.block.warp),
                              .tile = p.block.tile.k,
                              .partitions = warp_grid(p.block).k,
                              .slices = plan.split.slices,
                              .slice = slice_of(gemm_policy_of(p), plan.split, k, 0).end,
                              .promoted = p.promote};
    return (struct cpu_recipe){.acc = p.block.warp.acc,
                               .order = order,
                               .output = p.epilogue.output,
                               .compute = p.epilogue.compute,
                               .bias = p.epilogue.bias,
                               .block = is_cpu_policy(p) ? p.block.tile : (struct shape){0},
                               .tensor_scales = p.scales == TENSOR_SCALES,
                               .block_scales = p.scales == BLOCK_SCALES};
}

bool legal_run_cpu(const struct plan *plan, const struct gemm_run *run, struct error *error)
{
    if (!check_problem(run, error))
        return false;
    struct cpu_recipe recipe = recipe_of(*plan, run->q.a.columns);
    bool streams = plan->split.kind == STREAM_K && plan->split.slices > 1;
    return (streams ? cpu_stream_k(*plan, &recipe, run->q) : cpu_gemm(&recipe, &run->q)) ||
           out_of_memory(error);
}

bool plan_cpu(struct plan plan, struct problem q, struct error *error)
{
    struct gemm_run run = planned_run(plan, q);
    return accepted(run.kind->rules(plan.policy), error) && legal_run_cpu(&plan, &run, error);
}
