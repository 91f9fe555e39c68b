/**
 * @file
 * How layer 5's split-K and Stream-K are checked: by the workspace, and by D.
 */
#include "../03_threadblock/owner.h"
#include "../04_epilogue/gemm_driver.h"
#include "reduction_driver.h"
#include "split_k_launch.h"
#include "stream_k_launch.h"

#include <string.h>

/** Split-K adds little to a policy, so these few stand for all: each operator, type and output. */
static const char *const usual_policies[] = {"simt_f32",        "simt_f64_cc",   "wmma_half_cr",
                                             "mma_f16_relu_cr", "mma_f16_k4_cc", "mma_s8_u8_rc"};

static struct split split_of(const struct trial *t)
{
    return (struct split){t->variant->driver == &serial_driver ? SERIAL : PARALLEL, t->c.slices};
}

static void owner(const struct trial *t, enum slot slot, struct coord c, struct error *text)
{
    struct policy p = policy_of(t->variant);
    struct shape s = t->c.shape;
    bool parallel = split_of(t).kind == PARALLEL;
    if (slot != SLOT_D && parallel) {
        struct slice k = slice_of(gemm_policy_of(p), split_of(t), s.k, c.row / s.m);
        fail_more(text, "That is slice %d: k from %d up to %d.\n", c.row / s.m, k.begin, k.end);
    }
    if (slot == SLOT_D && parallel) {
        int across = reduce_grid(gemm_policy_of(p), s).column,
            vector = c.column / p.epilogue.vector_out;
        fail_more(text, "ReduceSplitK's block %d, warp %d, lane %d adds its slices. Before that:\n",
                  c.row / REDUCE_ROWS * across + vector / WARP_SIZE, c.row % REDUCE_ROWS,
                  vector % WARP_SIZE);
    }
    if (parallel)
        p.epilogue = partial_policy(gemm_policy_of(p)).epilogue;
    say_gemm_owner(text, p, s, at(c.row % s.m, c.column));
}

/** The blocks that hold an element's sums are those with a segment of its tile. */
static void stream_owner(const struct trial *t, enum slot slot, struct coord c, struct error *text)
{
    struct policy p = policy_of(t->variant);
    struct stream s = stream_over(p.block, t->c.shape, t->c.slices);
    if (slot != SLOT_D) {
        int vector = c.column * size_of(p.block.warp.acc) / MAX_VECTOR_BYTES;
        fail_more(text, "Block %d, warp %d, lane %d leaves it, in its vector %d.",
                  s.whole_tiles + c.row / warp_count(p.block), c.row % warp_count(p.block),
                  vector % WARP_SIZE, vector / WARP_SIZE);
        return;
    }
    int tile = owner_of(p.block, t->c.shape, c).block;
    int first = min_of(tile - tile % s.blocks, s.whole_tiles); /* of its wave, in the grid */
    for (int block = 0; block < s.blocks; block++) {
        for (int i = 0; i < segment_count(s, block); i++) {
            struct segment segment = segment_of(s, block, i);
            if (segment.tile == tile && finishes(s, segment))
                fail_more(text, "Blocks %d to %d multiply its tile. If each tile had one block:\n",
                          first + block - segment.peers, first + block);
        }
    }
    say_gemm_owner(text, p, t->c.shape, c);
}

const struct driver parallel_driver = {DRIVER_OF(parallel_kind), .label = "parallel",
                                       .plan = plan_with_workspace, .owner = owner};
const struct driver serial_driver = {DRIVER_OF(serial_kind), .label = "serial",
                                     .plan = plan_with_workspace, .owner = owner};
const struct driver stream_driver = {DRIVER_OF(stream_kind), .label = "stream",
                                     .plan = plan_with_workspace, .owner = stream_owner};

static int variants(struct variant *list)
{
    struct variant policies[MAX_VARIANTS];
    int count = 0, policy_count = policy_variants(&parallel_driver, policies);
    for (struct variant *v = policies; v < policies + policy_count; v++) {
        v->on_request = true;
        for (size_t i = 0; i < sizeof usual_policies / sizeof *usual_policies; i++)
            if (strcmp(v->name, usual_policies[i]) == 0)
                v->on_request = false;
        list[count++] = *v;
        list[count] = policy_variant(&serial_driver, policy_of(v));
        list[count++].on_request = v->on_request;
        list[count] = policy_variant(&stream_driver, policy_of(v));
        list[count++].on_request = v->on_request;
    }
    return count + reduction_variants(list + count);
}

/* For Stream-K, a case's slices are its blocks. */
static const struct test_case own_cases[] = {
    /* Six tiles on four blocks: a whole wave, and then shares, one of which touches two tiles. */
    {.name = "waves",
     .shape = {129, 257, 37},
     .alpha = 0.8,
     .beta = 0.4,
     .slices = 4,
     .policies = (const char *const[]){"simt_f32", NULL}},
    /* One tile has more peers than a warp has lanes to wait for them, and two blocks are idle. */
    {.name = "many",
     .shape = {9, 10, 275},
     .alpha = 1.2,
     .slices = 37,
     .policies = (const char *const[]){"simt_f64_cc", NULL}},
    {0},
};

static const struct pair pairs[] = {
    {"sgemm_split_k",
     "simt_f32",
     {.stages = "1", .with = "vector_a=1,vector_b=1,output=relu,bias=1"},
     .shape = {45, 67, 531},
     .slices = 32,
     .epilogue = true},
    {0},
};

const struct layer layer5 = {5, "05_reduction", variants, gemm_cases, own_cases, pairs};
