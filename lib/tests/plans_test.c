/**
 * @file
 * What tt_describe() and tt_diff() say of a plan.
 */
#include "../../host/random.h"
#include "../arguments.h"
#include "../job.h"
#include "rig.h"

#include <criterion/criterion.h>
#include <pthread.h>

static struct tt_call dataless_call(int in, int out, int m, int n, int k)
{
    struct tt_call call = tt_default_call();
    call.a = (struct tt_matrix){.type = in, .rows = m, .columns = k};
    call.b = (struct tt_matrix){.type = in, .layout = TT_COLUMN_MAJOR, .rows = k, .columns = n};
    call.d = (struct tt_matrix){.type = out, .rows = m, .columns = n};
    return call;
}

static struct tt_plan described(struct tt_call call)
{
    struct tt_plan plan = {0};
    require(tt_describe(&call, &plan) == TT_OK, "%s", tt_message());
    return plan;
}

static struct job planned(struct tt_call call)
{
    struct job job;
    struct error error;
    require(read_call(&job.call, &call, &error) && plan_job(&job, TWIN_CAPABILITY, &error) == TT_OK,
            "%s", error.message);
    return job;
}

/** Sizes from 1 to 16384, with as many small as large. */
static int random_side(uint64_t *state)
{
    *state = mix(*state + 1);
    return 1 + (int)((*state >> 8) % (16U << *state % 11));
}

Test(plans, a_described_plan_is_made_again_from_its_text)
{
    static const int types[][2] = {{TT_F16, TT_F16}, {TT_BF16, TT_BF16}, {TT_BF16, TT_F32},
                                   {TT_F32, TT_F32}, {TT_F64, TT_F64},   {TT_TF32, TT_F32},
                                   {TT_S8, TT_S32}};
    enum { TYPES = sizeof types / sizeof *types };
    for (int seed = 0; seed < 100 * TYPES; seed++) {
        uint64_t state = (uint64_t)seed;
        int m = random_side(&state), n = random_side(&state), k = random_side(&state);
        struct tt_call call =
            dataless_call(types[seed % TYPES][0], types[seed % TYPES][1], m, n, k);
        call.d.layout = (int)(state >> 40 & 1), call.batch = state >> 41 & 3 ? 1 : 24;
        call.a.layout = (int)(state >> 43 & 1), call.b.layout = (int)(state >> 44 & 1);
        struct tt_plan plan = described(call);
        struct job chosen = planned(call);
        cr_assert_eq(described(call).policy, plan.policy, "each text is kept once");
        call.policy = plan.policy, call.split = plan.split, call.slices = plan.slices;
        struct job named = planned(call);
        cr_assert(named.digest == chosen.digest &&
                      plan_kind(named.plan) == plan_kind(chosen.plan) &&
                      named.plan.split.slices == chosen.plan.split.slices,
                  "seed %d: %s", seed, plan.policy);
        call.slices = 0;
        cr_assert_eq(described(call).slices, 1, "a named policy is not split unasked");
    }
}

Test(plans, a_text_gives_the_tile_the_stages_the_cluster_and_the_swap)
{
    struct tt_call call = dataless_call(TT_BF16, TT_BF16, 170, 4096, 4096);
    char text[] = "hopper_f16_fast,tile=128x176x64,warp=16x176x64,stages=3,cluster=1,swap=1";
    call.policy = text, call.split = TT_STREAM_K, call.slices = 132;
    struct tt_plan plan = described(call);
    struct job job = planned(call);
    cr_expect_str_eq(policy_text_of(&job, NULL), text);
    cr_expect_str_eq(plan.policy, "hopper_f16_fast", "a caller's own settings are not repeated");
    cr_expect(plan.split == TT_STREAM_K && plan.slices == 132);
    text[sizeof text - 2] = '0'; /* the end of a long text tells two kept plans apart */
    cr_expect(!planned(call).plan.policy.swap);
}

/** Far more plans than are kept, so that entries are replaced while others read them. */
static void *describe_many(void *first)
{
    struct tt_call call = dataless_call(TT_F32, TT_F32, 8, 8, 8);
    call.policy = "simt_f32_plain";
    for (int i = 0; i < 6000; i++) {
        call.slices = 1 + (i + (int)(intptr_t)first) % 2000;
        require(planned(call).plan.split.slices == call.slices, "another call's plan");
    }
    return NULL;
}

Test(plans, threads_share_the_kept_plans)
{
    pthread_t other;
    cr_assert_eq(pthread_create(&other, NULL, describe_many, (void *)1000), 0);
    describe_many(NULL);
    pthread_join(other, NULL);
}

static void expect_owner(struct tt_call call, int row, int column, const char *owner)
{
    struct tt_matrix other = new_matrix(TT_F16, (int)call.d.rows, (int)call.d.columns, 1);
    set_all(call.d, 1), set_at(other, row, column, 2);
    require_refusal(tt_diff(&call, &other, NULL), TT_DIFFERENT, owner);
}

Test(plans, a_difference_belongs_to_the_block_that_stores_it)
{
    /* Three blocks take a tile each. Blocks 3 and 4 then share the last one's four K tiles. */
    struct tt_call call = ones_call(TT_F16, 256, 256, 128);
    call.policy = "mma_f16";
    expect_owner(call, 128, 128, "block 3, warp 0, lane 0, accumulator 0.");
    call.split = TT_STREAM_K, call.slices = 3;
    expect_owner(call, 128, 128, "block 4, warp 0, lane 0, accumulator 0.");

    /* Swapped, D's columns are the rows of two tiles, each 64 high. */
    call = ones_call(TT_F16, 8, 128, 256);
    call.policy = "hopper_f16_small,swap=1";
    expect_owner(call, 1, 64 + 17,
                 "swap=1, that one belongs to block 1, warp 1, lane 4, accumulator 1.");
    call.split = TT_STREAM_K, call.slices = 4;
    expect_owner(call, 1, 64 + 17, "block 3, warp 1, lane 4, accumulator 1.");
    call.policy = "hopper_f16_small,swap=1,cluster=2", call.slices = 2;
    expect_owner(call, 1, 17, "block 2, warp 1, lane 4, accumulator 1.");
}
