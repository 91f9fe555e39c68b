/**
 * @file
 * The rule that picks a policy and a split.
 */
#include "../../tests/support/expect.h"
#include "../choice.h"

static struct plan plan_for(enum type t, int capability, int m, int n, int k)
{
    struct plan plan;
    struct error error;
    struct request request = {.in = t, .out = t, .shape = {m, n, k}, .capability = capability};
    cr_assert(choose_plan(request, &plan, &error), "%s", error.message);
    return plan;
}

Test(choice, it_fills_the_last_wave)
{
    cr_expect_str_eq(plan_for(F32, 90, 4096, 4096, 4096).policy.name, "simt_f32_fast");
    cr_expect_str_eq(plan_for(F32, 90, 4095, 4097, 4093).policy.name, "simt_f32_tall");
    cr_expect_str_eq(plan_for(F32, 90, 1024, 1024, 1024).policy.name, "simt_f32_small");
    cr_expect_str_eq(plan_for(F32, 90, 16, 4096, 4096).policy.name, "simt_f32_thin");
}

Test(choice, it_splits_k_when_there_are_few_tiles_and_not_otherwise)
{
    cr_expect_geq(plan_for(F32, 90, 128, 128, 65536).split.slices, 32);
    cr_expect_geq(plan_for(F16, 90, 128, 128, 65536).split.slices, 32);
    cr_expect_eq(plan_for(F16, 90, 4096, 4096, 65536).split.slices, 1);
    cr_expect_eq(plan_for(F32, 90, 8, 8, 8).split.slices, 1);
}

Test(choice, hopper_s_thin_tile_is_split_just_for_a_thin_a)
{
    struct plan thin = plan_for(F16, 90, 16, 4096, 4096);
    cr_expect_str_eq(thin.policy.name, "hopper_f16_thin");
    cr_expect_eq(thin.split.slices, 2);
    cr_expect_str_eq(plan_for(F16, 90, 128, 128, 65536).policy.name, "hopper_f16_square");
}

Test(choice, it_picks_what_the_gpu_can_run)
{
    cr_expect_str_eq(plan_for(BF16, 90, 4096, 4096, 4096).policy.name, "hopper_f16_fast");
    cr_expect_str_eq(plan_for(F16, 80, 4096, 4096, 4096).policy.name, "mma_f16_fast");
    cr_expect_str_eq(plan_for(F16, 89, 4096, 4096, 4096).policy.name, "mma_f16");
    cr_expect_str_eq(plan_for(F16, 75, 4096, 4096, 4096).policy.name, "wmma_f16");
    cr_expect_eq(plan_for(F16, 100, 4096, 4096, 4096).policy.load_path, NO_LOAD_PATH);
}

Test(choice, a_request_that_no_policy_takes_is_told_why)
{
    struct request request = {.in = TF32, .out = F32, .shape = {8, 8, 8}, .capability = 90};
    struct plan plan;
    struct error error;
    cr_assert_not(choose_plan(request, &plan, &error));
    expect_text(error.message, "column-major B");
}
