/**
 * @file
 * Policies by name, and the learner's own variations of them.
 */
#include "variation.h"

#include "policies.h"

#include <string.h>

static const char *const op_choices[] = {"SIMT", "WMMA", "MMA", NULL};
static const char *const loop_choices[] = {"SINGLE_STAGE", "TWO_STAGE", "MULTISTAGE", NULL};
static const char *const output_choices[] = {"LINEAR_COMBINATION", "RELU", "CLAMP", "CONVERT",
                                             NULL};
static const char *const feed_choices[] = {"NO_FEED", "THREAD_COPY", "TMA_RING", "PRODUCER", NULL};

const struct field policy_fields[] = {
    {"op", offsetof(struct policy, op), CHOICE_FIELD, op_choices},
    {"in", offsetof(struct policy, in), CHOICE_FIELD, type_choices},
    {"acc", offsetof(struct policy, acc), CHOICE_FIELD, type_choices},
    {"layout_a", offsetof(struct policy, layout_a), CHOICE_FIELD, layout_choices},
    {"layout_b", offsetof(struct policy, layout_b), CHOICE_FIELD, layout_choices},
    {"tile", offsetof(struct policy, tile), SHAPE_FIELD, NULL},
    {"warp", offsetof(struct policy, warp), SHAPE_FIELD, NULL},
    {"instruction", offsetof(struct policy, instruction), SHAPE_FIELD, NULL},
    {"loop", offsetof(struct policy, loop), CHOICE_FIELD, loop_choices},
    {"stages", offsetof(struct policy, stages), NUMBER_FIELD, NULL},
    {"pad_a", offsetof(struct policy, pad_a), NUMBER_FIELD, NULL},
    {"pad_b", offsetof(struct policy, pad_b), NUMBER_FIELD, NULL},
    {"swizzle", offsetof(struct policy, swizzle), FLAG_FIELD, NULL},
    {"vector_a", offsetof(struct policy, vector_a), NUMBER_FIELD, NULL},
    {"vector_b", offsetof(struct policy, vector_b), NUMBER_FIELD, NULL},
    {"band", offsetof(struct policy, band), NUMBER_FIELD, NULL},
    {"min_blocks", offsetof(struct policy, min_blocks), NUMBER_FIELD, NULL},
    {"out", offsetof(struct policy, out), CHOICE_FIELD, type_choices},
    {"compute", offsetof(struct policy, compute), CHOICE_FIELD, type_choices},
    {"vector_out", offsetof(struct policy, vector_out), NUMBER_FIELD, NULL},
    {"output", offsetof(struct policy, output), CHOICE_FIELD, output_choices},
    {"bias", offsetof(struct policy, bias), FLAG_FIELD, NULL},
    {"feed", offsetof(struct policy, feed), CHOICE_FIELD, feed_choices},
    {"cluster", offsetof(struct policy, cluster), BYTE_FIELD, NULL},
    {"max_blocks", offsetof(struct policy, max_blocks), BYTE_FIELD, NULL},
    {"store_buffers", offsetof(struct policy, store_buffers), BYTE_FIELD, NULL},
    {"late_stores", offsetof(struct policy, late_stores), FLAG_FIELD, NULL},
    {0},
};

bool is_varied(struct variation v) { return v.tile || v.warp || v.stages || v.with; }

bool find_policy(const char *name, struct policy *p, struct error *error)
{
    for (int i = 0; all_policies[i]; i++) {
        if (strcmp(all_policies[i]->name, name) == 0) {
            *p = *all_policies[i];
            return true;
        }
    }
    fail(error, "there is no policy '%s'. The policies are:", name);
    for (int i = 0; all_policies[i]; i++)
        fail_more(error, " %s", all_policies[i]->name);
    return false;
}

static bool vary_tiles(struct policy *p, struct variation v, struct error *error)
{
    int partitions = p->tile.k / p->warp.k, most_stages = 1000; /* the rules have the real limit */
    if (v.tile && !parse_shape("TILE", v.tile, &p->tile, error))
        return false;
    p->warp = (struct shape){min_of(p->warp.m, p->tile.m), min_of(p->warp.n, p->tile.n),
                             p->tile.k / partitions};
    if (v.warp && !parse_shape("WARP", v.warp, &p->warp, error))
        return false;
    if (v.tile || v.warp)
        p->min_blocks = 0; /* a cap on registers that suited the old tiles may not suit these */

    if (v.stages && !parse_number("STAGES", v.stages, 1, most_stages, &p->stages, error))
        return false;
    if (v.stages && p->feed == NO_FEED)
        p->loop = p->stages == 1                            ? SINGLE_STAGE
                  : p->stages == 2 && p->loop != MULTISTAGE ? TWO_STAGE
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
    for (int out = p->vector_out; out >= 1; out /= 2) {
        for (int a = p->vector_a; a >= 1; a /= 2) {
            for (int b = p->vector_b; b >= 1; b /= 2) {
                trial.vector_out = out, trial.vector_a = a, trial.vector_b = b;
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
