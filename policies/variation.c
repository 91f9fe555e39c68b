/**
 * @file
 * Policies by name, and the learner's own variations of them.
 */
#include "variation.h"

#include "policies.h"

#include <string.h>

static const char *const op_choices[] = {"SIMT", "WMMA", "MMA", NULL};
static const char *const loop_choices[] = {"SINGLE_STAGE", "DOUBLE_BUFFERED", "MULTISTAGE", NULL};
static const char *const output_choices[] = {"LINEAR_COMBINATION", "RELU", "CLAMP", "CONVERT",
                                             NULL};
static const char *const load_path_choices[] = {"NO_LOAD_PATH", "THREAD_COPY", "TMA_RING",
                                                "WARP_SPECIALIZED", NULL};
static const char *const scales_choices[] = {"NO_SCALES", "TENSOR_SCALES", "BLOCK_SCALES", NULL};

const struct field policy_fields[] = {
    FIELD("op", policy, block.warp.op, CHOICE_FIELD, op_choices),
    FIELD("in", policy, block.warp.in, CHOICE_FIELD, type_choices),
    FIELD("acc", policy, block.warp.acc, CHOICE_FIELD, type_choices),
    FIELD("layout_a", policy, block.warp.layout_a, CHOICE_FIELD, layout_choices),
    FIELD("layout_b", policy, block.warp.layout_b, CHOICE_FIELD, layout_choices),
    FIELD("tile", policy, block.tile, SHAPE_FIELD, NULL),
    FIELD("warp", policy, block.warp.tile, SHAPE_FIELD, NULL),
    FIELD("instruction", policy, block.warp.instruction, SHAPE_FIELD, NULL),
    FIELD("loop", policy, block.loop, CHOICE_FIELD, loop_choices),
    FIELD("stages", policy, block.stages, NUMBER_FIELD, NULL),
    FIELD("pad_a", policy, block.warp.pad_a, NUMBER_FIELD, NULL),
    FIELD("pad_b", policy, block.warp.pad_b, NUMBER_FIELD, NULL),
    FIELD("swizzle", policy, block.warp.swizzle, FLAG_FIELD, NULL),
    FIELD("vector_a", policy, block.vector_a, NUMBER_FIELD, NULL),
    FIELD("vector_b", policy, block.vector_b, NUMBER_FIELD, NULL),
    FIELD("group_width", policy, block.group_width, NUMBER_FIELD, NULL),
    FIELD("min_blocks", policy, block.min_blocks, NUMBER_FIELD, NULL),
    FIELD("out", policy, epilogue.out, CHOICE_FIELD, type_choices),
    FIELD("compute", policy, epilogue.compute, CHOICE_FIELD, type_choices),
    FIELD("vector_out", policy, epilogue.vector_out, NUMBER_FIELD, NULL),
    FIELD("output", policy, epilogue.output, CHOICE_FIELD, output_choices),
    FIELD("bias", policy, epilogue.bias, FLAG_FIELD, NULL),
    FIELD("load_path", policy, load_path, CHOICE_FIELD, load_path_choices),
    FIELD("cluster", policy, cluster, NUMBER_FIELD, NULL),
    FIELD("share_a", policy, share_a, FLAG_FIELD, NULL),
    FIELD("max_blocks", policy, max_blocks, NUMBER_FIELD, NULL),
    FIELD("store_buffers", policy, store_buffers, NUMBER_FIELD, NULL),
    FIELD("late_stores", policy, late_stores, FLAG_FIELD, NULL),
    FIELD("swap", policy, swap, FLAG_FIELD, NULL),
    FIELD("edge_boxes", policy, edge_boxes, FLAG_FIELD, NULL),
    FIELD("evict_b", policy, evict_b, FLAG_FIELD, NULL),
    FIELD("promote", policy, promote, FLAG_FIELD, NULL),
    FIELD("scales", policy, scales, CHOICE_FIELD, scales_choices),
    {0},
};

bool find_in_table(const struct policy *const *table, const char *name, struct policy *p)
{
    while (*table && strcmp((*table)->name, name) != 0)
        table++;
    if (*table)
        *p = **table;
    return *table != NULL;
}

bool list_table(const struct policy *const *table, struct error *error)
{
    for (; *table; table++)
        fail_more(error, " %s", (*table)->name);
    return false;
}

bool find_policy(const char *name, struct policy *p, struct error *error)
{
    return find_in_table(all_policies, name, p) ||
           fail(error, "there is no policy '%s'. The policies are:", name) ||
           list_table(all_policies, error);
}

static bool vary_tiles(struct policy *p, struct variation v, struct error *error)
{
    int partitions = p->block.tile.k / p->block.warp.tile.k, stages = p->block.stages;
    if (v.tile && !parse_shape("TILE", v.tile, &p->block.tile, error))
        return false;
    p->block.warp.tile =
        (struct shape){min_of(p->block.warp.tile.m, p->block.tile.m),
                       min_of(p->block.warp.tile.n, p->block.tile.n), p->block.tile.k / partitions};
    if (p->load_path != NO_LOAD_PATH) /* wgmma gives each warp whole rows of the tile */
        p->block.warp.tile.n = p->block.tile.n;
    if (v.warp && !parse_shape("WARP", v.warp, &p->block.warp.tile, error))
        return false;
    if (v.tile || v.warp)
        p->block.min_blocks =
            0; /* a cap on registers that suited the old tiles may not suit these */

    if (v.stages && !parse_number("STAGES", v.stages, 1, UINT8_MAX, &stages, error))
        return false;
    p->block.stages = (uint8_t)stages; /* the rules have the real limit */
    if (v.stages && p->load_path == NO_LOAD_PATH)
        p->block.loop = p->block.stages == 1                                  ? SINGLE_STAGE
                        : p->block.stages == 2 && p->block.loop != MULTISTAGE ? DOUBLE_BUFFERED
                                                                              : MULTISTAGE;
    return true;
}

/** Narrows the vectors until `rules` accept them. `with`, if not null, has the last word. */
static bool fit_vectors(struct policy *p, const char *with, struct refusal (*rules)(struct policy),
                        struct error *error)
{
    /* If no vectors are legal, the refusal is that of the policy's own. */
    struct policy trial = *p;
    struct refusal first = accept_policy();
    for (uint8_t out = p->epilogue.vector_out; out >= 1; out /= 2) {
        for (uint8_t a = p->block.vector_a; a >= 1; a /= 2) {
            for (uint8_t b = p->block.vector_b; b >= 1; b /= 2) {
                trial.epilogue.vector_out = out, trial.block.vector_a = a, trial.block.vector_b = b;
                if (with && !set_fields(policy_fields, &trial, with, error))
                    return false;
                if (!rules(trial).why) {
                    *p = trial;
                    return true;
                }
                first = first.why ? first : rules(trial);
            }
        }
    }
    return accepted(first.why ? first : refuse("a vector has at least one element", 0, 0, 0),
                    error);
}

bool vary_policy(struct policy *p, struct variation v, struct refusal (*rules)(struct policy),
                 struct error *error)
{
    struct policy varied = *p;
    if (!vary_tiles(&varied, v, error) || !fit_vectors(&varied, v.with, rules, error))
        return false;
    *p = varied;
    return true;
}
