/**
 * @file
 * The rule that picks a policy and a split.
 */
#include "../../05_reduction/stream_k_launch.h"
#include "../../policies/policies.h"
#include "../../tests/support/expect.h"
#include "../plan_time.h"

static struct plan plan_for(enum type t, int capability, int m, int n, int k)
{
    struct plan plan;
    struct error error;
    struct request request = {.in = t, .out = t, .shape = {m, n, k}, .capability = capability};
    cr_assert(choose_plan(request, &plan, &error), "%s", error.message);
    return plan;
}

static struct plan batch_plan(int side, int batch)
{
    struct plan plan;
    struct error error;
    struct request request = {
        .in = F32, .out = F32, .shape = {side, side, side}, .capability = 90, .batch = batch};
    cr_assert(choose_plan(request, &plan, &error), "%s", error.message);
    return plan;
}

static int tile_area(struct plan plan)
{
    return plan.policy.block.tile.m * plan.policy.block.tile.n;
}

static bool streams(struct plan plan) { return plan_kind(plan) == &stream_kind; }

Test(choice, it_fills_the_last_wave)
{
    struct plan full = plan_for(F32, 90, 4096, 4096, 4096);
    cr_expect_str_eq(full.policy.name, "simt_f32_fast");
    cr_expect_eq(full.split.slices, 1);
    cr_expect(streams(plan_for(F32, 90, 2560, 2560, 2560)), "200 large tiles are 1.5 waves");
    cr_expect_str_eq(plan_for(F32, 90, 1024, 1024, 1024).policy.name, "simt_f32_small");
    cr_expect_str_eq(plan_for(F32, 90, 16, 4096, 4096).policy.name, "simt_f32_thin");
    cr_expect_eq(tile_area(plan_for(F32, 90, 512, 512, 512)), 512 * 512 / 128);
}

Test(choice, stream_k_is_just_for_cards_of_the_h100_s_kind)
{
    const int others[] = {75, 80, 86, 89, 120};
    for (int i = 0; i < 5; i++)
        for (int side = 600; side < 6000; side += 333)
            cr_expect_not(streams(plan_for(F32, others[i], side, side, side)));
}

Test(choice, a_batch_is_one_launch_of_tiles_that_fit_its_members)
{
    cr_expect_lt(tile_area(batch_plan(64, 8)), 64 * 64);
    cr_expect_eq(tile_area(batch_plan(64, 4096)), 64 * 64);
    cr_expect_eq(tile_area(batch_plan(192, 455)), 64 * 64);
    cr_expect_str_eq(batch_plan(1024, 16).policy.name, "simt_f32_fast");
    for (int side = 64; side <= 1024; side += 32)
        cr_expect_eq(batch_plan(side, 40).split.slices, 1, "a side of %d", side);
}

Test(choice, single_elements_are_loaded_where_repacking_would_take_longer)
{
    cr_expect_eq(plan_for(F32, 90, 257, 257, 257).policy.block.vector_b, 1);
    cr_expect_eq(plan_for(F32, 90, 256, 256, 256).policy.block.vector_b, 4);
    cr_expect_eq(plan_for(F32, 90, 4097, 4097, 4097).policy.block.vector_b, 4);
}

Test(choice, a_k_major_b_is_transposed_in_registers_or_by_neighbouring_lanes)
{
    for (int side = 100; side < 3000; side += 100) {
        struct plan plan;
        struct error error;
        struct request request = {
            .layout_b = COLUMN_MAJOR, .shape = {side, side, side}, .capability = 90};
        cr_assert(choose_plan(request, &plan, &error), "%s", error.message);
        struct block_policy p = plan.policy.block;
        cr_expect(p.loop == DOUBLE_BUFFERED || p.vector_b == 1 || tile_area(plan) == 128 * 256);
        cr_expect_not(streams(plan) && p.min_blocks == 8, "its fix-up spills");
        cr_expect(!gemm_kind.rules(plan.policy).why);
    }
}

Test(choice, extreme_sizes_have_a_plan_within_its_kernel_s_limits)
{
    const int sides[] = {0, 1, 3001, 1 << 30};
    for (int i = 0; i < 4 * 4 * 4; i++) {
        int m = sides[i / 16], n = sides[i / 4 % 4], k = sides[i % 4];
        struct plan plan = plan_for(F32, 90, m, n, k);
        struct problem q = {.a = dense_matrix(NULL, F32, ROW_MAJOR, m, k),
                            .b = dense_matrix(NULL, F32, ROW_MAJOR, k, n),
                            .c = dense_matrix(NULL, F32, ROW_MAJOR, m, n),
                            .d = dense_matrix(NULL, F32, ROW_MAJOR, m, n)};
        struct gemm_run run = planned_run(plan, q);
        struct error error;
        if ((int64_t)m * n < 1LL << 36) /* no card holds a larger D */
            cr_expect(check_gemm(&run, &error), "%dx%dx%d: %s", m, n, k, error.message);
    }
}

Test(choice, the_estimates_are_those_that_lesson_5_shows)
{
    struct request request = {.shape = {128, 128, 65536}};
    const struct split splits[] = {
        {PARALLEL, 1}, {PARALLEL, 32}, {PARALLEL, 64}, {PARALLEL, 128}, {STREAM_K, 132}};
    const double shown[] = {3020.1, 102.1, 56.4, 60.6, 91.0};
    for (int i = 0; i < 5; i++) {
        struct plan plan = {simt_f32_small, splits[i]};
        cr_expect_float_eq(plan_time(plan, (struct rates){2, 47, 47}, request), shown[i], 0.05);
    }
    cr_expect_eq(plan_for(F32, 90, 128, 128, 65536).split.slices, 64);
    cr_expect_eq(plan_for(F32, 90, 16, 4096, 4096).split.slices, 8);
}

Test(choice, it_splits_k_when_there_are_few_tiles_and_not_otherwise)
{
    cr_expect_geq(plan_for(F32, 90, 128, 128, 65536).split.slices, 32);
    cr_expect_geq(plan_for(F16, 90, 128, 128, 65536).split.slices, 16);
    cr_expect_eq(plan_for(F16, 90, 33 * 256, 4096, 65536).split.slices, 1, "eight whole waves");
    cr_expect_eq(plan_for(F32, 90, 8, 8, 8).split.slices, 1);
}

Test(choice, it_picks_what_the_gpu_can_run)
{
    cr_expect_str_eq(plan_for(BF16, 90, 4096, 4096, 4096).policy.name, "hopper_f16_fast");
    cr_expect_str_eq(plan_for(F16, 80, 4096, 4096, 4096).policy.name, "mma_f16_fast");
    cr_expect_str_eq(plan_for(F16, 89, 4096, 4096, 4096).policy.name, "mma_f16");
    cr_expect_str_eq(plan_for(F16, 75, 4096, 4096, 4096).policy.name, "wmma_f16");
    cr_expect_eq(plan_for(F16, 100, 4096, 4096, 4096).policy.load_path, NO_LOAD_PATH);
}

Test(choice, f64_takes_the_tensor_cores_where_they_are_the_faster)
{
    cr_expect_str_eq(plan_for(F64, 90, 4096, 4096, 4096).policy.name, "mma_f64");
    cr_expect_str_eq(plan_for(F64, 80, 4096, 4096, 4096).policy.name, "mma_f64");
    cr_expect_str_eq(plan_for(F64, 90, 512, 512, 512).policy.name, "mma_f64_small");
    cr_expect_str_eq(plan_for(F64, 90, 16, 4096, 4096).policy.name, "mma_f64_small");
    const int others[] = {75, 86, 89, 120};
    for (int i = 0; i < 4; i++)
        cr_expect_str_eq(plan_for(F64, others[i], 4096, 4096, 4096).policy.name, "simt_f64_cc");
}

Test(choice, a_request_that_no_policy_takes_is_told_why)
{
    struct request request = {.in = TF32, .out = F32, .shape = {8, 8, 8}, .capability = 75};
    struct plan plan;
    struct error error;
    cr_assert_not(choose_plan(request, &plan, &error));
    expect_text(error.message, "no policy multiplies tf32");
}
