/**
 * @file
 * The search among layer 6's tiles, clusters and splits.
 */
#include "../../06_hopper/hopper_map.h"
#include "../../06_hopper/hopper_policies.h"
#include "../../host/random.h"
#include "../../tests/support/expect.h"
#include "../choice.h"

#include <math.h>

static struct plan plan_of(struct request request)
{
    struct plan plan;
    struct error error;
    request.capability = HOPPER_CAPABILITY;
    cr_assert(choose_plan(request, &plan, &error), "%s", error.message);
    return plan;
}

static struct plan layer_plan(int m, int n, int k)
{
    return plan_of(
        (struct request){.in = BF16, .out = BF16, .layout_b = COLUMN_MAJOR, .shape = {m, n, k}});
}

Test(hopper_choice, a_large_round_problem_gets_the_lesson_s_kernel)
{
    struct plan plan =
        plan_of((struct request){.in = F16, .out = F16, .shape = {4096, 4096, 4096}});
    cr_expect_eq(plan.split.slices, 1);
    cr_expect_eq(memcmp(&plan.policy, &hopper_f16_fast, sizeof plan.policy), 0);
}

Test(hopper_choice, the_tile_is_the_one_that_lesson_6_works_out)
{
    struct policy p = layer_plan(777, 4096, 4096).policy;
    cr_expect(p.swap && p.edge_boxes);
    cr_expect(p.block.tile.m == 128 && p.block.tile.n == 200);
}

Test(hopper_choice, b_is_marked_for_eviction_just_where_it_is_read_once)
{
    cr_expect(layer_plan(16, 8192, 8192).policy.evict_b);
    cr_expect_not(layer_plan(2048, 8192, 8192).policy.evict_b);
}

Test(hopper_choice, in_one_wave_successive_clusters_share_what_is_not_multicast)
{
    int seen[2] = {0, 0};
    for (int m = 300; m <= 1500; m += 41) {
        struct policy p = layer_plan(m, 1280, 5120).policy;
        struct shape s = multiplied_shape(p, (struct shape){m, 1280, 5120});
        struct coord grid = tile_grid(cluster_policy(p), s);
        if (p.cluster == 1 || item_count(p, s, 1) * p.cluster > H100_SM_COUNT)
            continue;
        seen[p.share_a]++;
        for (int i = 0; i < (p.share_a ? grid.row : grid.column); i++) {
            struct coord origin = rank_origin(p, s, i, 0);
            cr_expect_eq(p.share_a ? origin.column : origin.row, 0, "M = %d, cluster %d", m, i);
        }
    }
    cr_expect(seen[0] > 0 && seen[1] > 0);
}

Test(hopper_choice, k_is_cut_when_it_is_long_and_the_tiles_are_few)
{
    struct plan streamed = layer_plan(256, 4096, 65536), sliced = layer_plan(128, 128, 65536);
    cr_expect(streamed.split.kind == STREAM_K && streamed.split.slices > 1);
    cr_expect(sliced.split.kind == PARALLEL && sliced.split.slices > 1);
    cr_expect_eq(layer_plan(256, 4096, 512).split.slices, 1);
}

Test(hopper_choice, no_number_of_tokens_leaves_a_fifth_of_the_tensor_cores_idle)
{
    for (int m = 600; m <= 4096; m += 37) {
        struct plan plan = layer_plan(m, 5120, 5120);
        struct policy p = plan.policy;
        int items = (int)item_count(p, multiplied_shape(p, (struct shape){m, 5120, 5120}), 1);
        double waves = (double)items * p.cluster / H100_SM_COUNT;
        double sums =
            (plan.split.slices > 1 ? waves : ceil(waves)) * p.block.tile.m * p.block.tile.n;
        cr_expect_gt(m * 5120.0 / H100_SM_COUNT / sums, 0.8, "M = %d", m);
    }
}

/** A size of up to 2^16, in which each number of digits is as likely as another. */
static int any_size(uint64_t bits) { return (int)(bits >> 8 & 0xffff) >> (bits & 0xff) % 17; }

Test(hopper_choice, every_request_has_a_legal_plan_that_fits_on_the_card_at_once)
{
    const enum type types[][2] = {{F16, F16}, {BF16, F32},  {TF32, F32},
                                  {S8, S32},  {E4M3, BF16}, {E5M2, F32}};
    for (uint64_t seed = 0; seed < 3000; seed++) {
        uint64_t a = mix(2 * seed), b = mix(2 * seed + 1);
        struct request r = {.in = types[seed % 6][0],
                            .out = types[seed % 6][1],
                            .layout_a = (enum layout)(b >> 32 & 1),
                            .layout_b = (enum layout)(b >> 33 & 1),
                            .bias = b >> 34 & 1,
                            .shape = {any_size(a), any_size(a >> 32), any_size(b)},
                            .batch = b >> 35 & 3 ? 1 : 7};
        if (is_fp8(r.in)) {
            r.promote = b >> 37 & 1;
            r.scales = r.promote && b >> 38 & 1 ? BLOCK_SCALES : TENSOR_SCALES;
        }
        struct plan plan = plan_of(r);
        struct policy p = plan.policy;
        cr_assert_null(plan_kind(plan)->rules(p).why, "seed %d", (int)seed);
        cr_expect(p.promote == r.promote && p.scales == r.scales && p.epilogue.bias == r.bias);
        cr_expect(!p.promote || p.block.tile.k == SCALE_BLOCK, "the manual promises it");
        cr_expect_leq(plan.split.slices * p.cluster, H100_SM_COUNT);
        cr_expect(r.batch == 1 || plan.split.slices == 1, "a batch is one launch");
    }
}
