/**
 * @file
 * How layer 3 is checked: by every byte of shared memory, and every thread's accumulators.
 */
#include "../02_warp/policy_driver.h"
#include "../common/host_matrix.h"
#include "../policies/rules.h"
#include "owner.h"
#include "repacking.h"
#include "threadblock_rules.h"
#include "threadblock_twin.h"

enum { STAGES = SLOT_INSIDES, ACCUMULATORS };

static bool vary(struct variant *v, struct variation how, struct error *error)
{
    return vary_variant(v, how, layer3_refusal, error);
}

static struct needs needs(const struct variant *v)
{
    return policy_needs(policy_of(v), mainloop_bytes(policy_of(v).block));
}

static void plan(struct trial *t)
{
    struct policy p = policy_of(t->variant);
    int64_t blocks = block_count(p.block, t->c.shape);
    plan_operands(t, p.block.warp.acc);
    trial_inside(t, 0, "shared memory", p.block.warp.in, blocks,
                 mainloop_bytes(p.block) / size_of(p.block.warp.in));
    trial_inside(t, 1, "accumulators", p.block.warp.acc, blocks * thread_count(p.block),
                 accumulator_count(p.block.warp));
}

static bool twin(const struct trial *t, const struct matrix *m, struct error *error)
{
    return threadblock_gemm_twin(policy_of(t->variant).block, m[SLOT_A], m[SLOT_B], m[ACCUMULATORS],
                                 m[STAGES], error);
}

static bool launch(const struct trial *t, const struct matrix *m, const struct device *device,
                   const struct kernels *kernels, struct error *error)
{
    struct policy p = policy_of(t->variant);
    struct matrices a = matrices_of(m[SLOT_A], 0, 1), b = matrices_of(m[SLOT_B], 0, 1);
    struct matrix accumulators = m[ACCUMULATORS], stages = m[STAGES];
    void *arguments[] = {&a.first, &b.first, &accumulators, &stages};
    struct launch l =
        launch_of(stages.rows, thread_count(p.block), mainloop_bytes(p.block), arguments);
    struct repacking repacking = {.device = device, .kernels = kernels, .error = error};
    bool ok = stages.rows == 0 ||
              (repack_input(&repacking, &a, p.block.warp.layout_a, p.block.vector_a) &&
               repack_input(&repacking, &b, p.block.warp.layout_b, p.block.vector_b) &&
               pack_inputs(&repacking) && device->launch(device, kernels->main, l, error));
    give_back(&repacking);
    return ok;
}

/** Whose is this row and column of the accumulators. */
static struct owner owner_at(struct policy p, struct coord c)
{
    return (struct owner){c.row / thread_count(p.block), c.row % thread_count(p.block) / WARP_SIZE,
                          c.row % WARP_SIZE, c.column};
}

static void gather(const struct trial *t, const struct matrix *m)
{
    struct policy p = policy_of(t->variant);
    for (struct coord c = {0, 0}; c.row < m[ACCUMULATORS].rows; c.row++) {
        for (c.column = 0; c.column < m[ACCUMULATORS].columns; c.column++) {
            struct owner o = owner_at(p, c);
            struct coord e = element_of(p.block, t->c.shape, o);
            uint64_t sum = matrix_get(m[ACCUMULATORS], c);
            if (warp_position(p.block, o.warp).k > 0)
                sum = host_add(p.block.warp.acc, matrix_get(m[SLOT_D], e), sum);
            matrix_set(m[SLOT_D], e, sum);
        }
    }
}

/** If some thread's copy of this operand lands on this byte of shared memory, says whose. */
static bool say_copier(struct policy p, enum operand x, int block, int byte, struct error *text)
{
    int vector = copy_map_of(p.block, x).vector, elements = copy_count(p.block, x) * vector;
    for (int i = 0; i < p.block.stages * thread_count(p.block) * elements; i++) {
        int e = i % elements, thread = i / elements % thread_count(p.block);
        int stage = i / elements / thread_count(p.block);
        struct coord c =
            plus(plus(copy_origin(p.block, x, thread), copy_delta(p.block, x, e / vector)),
                 vector_delta(p.block, x, e % vector));
        if (stage_offset(p.block, x, stage) + shared_offset(shared_tile_of(p.block, x), c) == byte)
            return !fail_more(text,
                              "That is %c's stage %d, at %c = %d, k = %d. Block %d, warp %d, lane "
                              "%d copies it, in its access %d.",
                              "AB"[x], stage, "mn"[x], c.row, c.column, block, thread / WARP_SIZE,
                              thread % WARP_SIZE, e / vector);
    }
    return false;
}

static void owner(const struct trial *t, enum slot slot, struct coord c, struct error *text)
{
    struct policy p = policy_of(t->variant);
    if (slot == SLOT_INSIDES) {
        int byte = c.column * size_of(p.block.warp.in);
        if (!say_copier(p, OPERAND_A, c.row, byte, text) &&
            !say_copier(p, OPERAND_B, c.row, byte, text))
            fail_more(text, "That is padding in block %d, which no thread should write.", c.row);
        return;
    }
    struct owner o = slot == SLOT_D ? owner_of(p.block, t->c.shape, c) : owner_at(p, c);
    if (o.block < 0)
        fail_more(text, "No thread holds it: an index map has a hole.");
    else
        say_holder(text, p, o.block, o.warp, o.lane, o.index, element_of(p.block, t->c.shape, o));
}

static const struct kernel_file file = {
    .source = "03_threadblock/kernel.cu", .kernels = {"threadblock_gemm"}, .repacks = true};

static const struct driver driver = {.label = "",
                                     .file = &file,
                                     POLICY_SETTINGS,
                                     .vary = vary,
                                     .needs = needs,
                                     .plan = plan,
                                     .twin = twin,
                                     .launch = launch,
                                     .gather = gather,
                                     .reference = plain_reference,
                                     .owner = owner};

static int variants(struct variant *list) { return policy_variants(&driver, list); }

static const struct pair pairs[] = {
    {"sgemm_shared",
     "simt_f32",
     {.stages = "1", .with = "vector_a=1,vector_b=1"},
     .shape = {256, 256, 64}},
    {"sgemm_double", "simt_f32", .shape = {256, 256, 64}},
    {"mma_ring",
     "mma_f16_fast",
     {.tile = "128x128x64"},
     .shape = {128, 256, 256},
     .half_out = true},
    {0},
};

const struct layer layer3 = {3, "03_threadblock", variants, product_cases, NULL, pairs};
