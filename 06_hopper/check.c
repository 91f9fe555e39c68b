/**
 * @file
 * How layer 6 is checked: by each tile's last stage and its accumulators, or the workspace; and by
 * D.
 */
#include "../04_epilogue/gemm_driver.h"
#include "hopper_launch.h"
#include "hopper_owner.h"
#include "hopper_policies.h"

static void plan(struct trial *t)
{
    struct policy p = policy_of(t->variant);
    int64_t parts =
        item_count(p, multiplied_shape(p, t->c.shape), max_of(t->c.members, 1)) * p.cluster;
    t->c.slices = 1;
    plan_gemm(t);
    if (t->c.no_insides || parts * p.block.tile.m * p.block.tile.n > MAX_RECORDED_SUMS)
        return;
    trial_inside(t, 0, "last stage", p.block.warp.in, parts,
                 ring_stage_bytes(p) / size_of(p.block.warp.in));
    trial_inside(t, 1, "accumulators", p.block.warp.acc, parts * thread_count(p.block),
                 accumulator_count(p.block.warp));
}

/** Says who holds an element of D. */
static void say_hopper_owner(struct error *text, struct policy p, struct shape s, struct coord c)
{
    struct owner o = hopper_owner_of(p, s, c);
    if (o.block < 0)
        fail_more(text, "No thread holds it: an index map has a hole.");
    else
        say_holder(text, p, o.block, o.warp, o.lane, o.index, c);
}

static void say_stage_element(struct error *text, struct policy p, int block, int byte)
{
    enum operand x = byte < ring_offset(p, OPERAND_B, 0) ? OPERAND_A : OPERAND_B;
    for (int e = 0; e < rows_of(x, p.block.tile) * p.block.tile.k; e++) {
        struct coord c = at(e / p.block.tile.k, e % p.block.tile.k);
        if (ring_offset(p, x, 0) + boxed_offset(operand_boxes(p, x), c) == byte)
            fail_more(text, "That is %c's tile in block %d, at %c = %d, k = %d.", "AB"[x ^ p.swap],
                      block, "mn"[x ^ p.swap], c.row, c.column);
    }
}

static void owner(const struct trial *t, enum slot slot, struct coord c, struct error *text)
{
    struct policy p = policy_of(t->variant);
    struct shape s = t->c.shape;
    if (slot == SLOT_D || t->variant->driver != &hopper_driver) {
        say_hopper_owner(text, p, s, at(c.row % s.m, c.column));
    } else if (slot == SLOT_INSIDES) {
        say_stage_element(text, p, c.row, c.column * size_of(p.block.warp.in));
    } else {
        int block = c.row / thread_count(p.block), warp = c.row % thread_count(p.block) / WARP_SIZE;
        struct coord origin =
            work_of(p, multiplied_shape(p, s), 1, block / p.cluster, block % p.cluster).origin;
        struct coord held = accumulator_coord(p.block.warp, c.row % WARP_SIZE, c.column);
        say_holder(
            text, p, block, warp, c.row % WARP_SIZE, c.column,
            as_stored(product_layout(p), plus(plus(origin, warp_origin(p.block, warp)), held)));
    }
}

const struct driver hopper_driver = {DRIVER_OF(hopper_kind), .label = "", .plan = plan,
                                     .owner = owner};
const struct driver hopper_split_driver = {DRIVER_OF(hopper_split_kind), .label = "split",
                                           .plan = plan_with_workspace, .owner = owner};
const struct driver hopper_stream_driver = {DRIVER_OF(hopper_stream_kind), .label = "stream",
                                            .plan = plan_gemm, .owner = owner};

static int variants(struct variant *list)
{
    int count = 0;
    for (const struct policy *const *p = hopper_policies; *p; p++) {
        list[count++] = variant_of(&hopper_driver, (*p)->name, *p, sizeof **p);
        if (*p == &hopper_f16_square || *p == &hopper_bf16_relu_rc)
            list[count++] = variant_of(&hopper_split_driver, (*p)->name, *p, sizeof **p);
        if (*p == &hopper_bf16_swapped || *p == &hopper_e4m3_blocks || *p == &hopper_bf16_relu_rc)
            list[count++] = variant_of(&hopper_stream_driver, (*p)->name, *p, sizeof **p);
    }
    return count;
}

/* No problem that is quick to emulate has more tiles than an H100 has SMs. So these allow two
 * blocks, which then go on to a second tile. */
static const struct test_case own_cases[] = {
    /* Seven K tiles: enough for every late store to be made inside the next main loop. */
    {.name = "late",
     .shape = {264, 200, 392},
     .alpha = 0.7,
     .beta = -1.3,
     .slices = 2,
     .max_blocks = 2,
     .policies =
         (const char *const[]){"hopper_f16_fast", "hopper_f32_out_cc", "hopper_bf16_swapped",
                               "hopper_tf32_fast", "hopper_s8_fast", "hopper_e4m3_fast", NULL}},
    /* One K tile, so most boxes are left over after it. Nothing is recorded, as in the library. */
    {.name = "late-rest",
     .shape = {264, 200, 40},
     .alpha = 0.9,
     .slices = 2,
     .max_blocks = 2,
     .no_insides = true,
     .policies = (const char *const[]){"hopper_persistent", "hopper_cluster", "hopper_f16_fast",
                                       "hopper_bf16_swapped", "hopper_tf32_fast", "hopper_s8_fast",
                                       "hopper_e4m3_fast", NULL}},
    /* This policy's warps have one box each, which is left over only if there is no K tile. */
    {.name = "late-no-k",
     .shape = {8, 400, 0},
     .beta = 0.4,
     .slices = 2,
     .max_blocks = 2,
     .policies = (const char *const[]){"hopper_bf16_swapped", NULL}},
    {0},
};

static const struct pair pairs[] = {
    {"wgmma_tma", "hopper_tma", {.tile = "64x64x64"}, .shape = {128, 128, 128}, .half_out = true},
    {"wgmma_persistent", "hopper_persistent", .shape = {130, 264, 136}, .half_out = true},
    {0},
};

const struct layer layer6 = {6, "06_hopper", variants, gemm_cases, own_cases, pairs};
