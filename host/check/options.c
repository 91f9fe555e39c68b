/**
 * @file
 * The checker's command line.
 */
#include "options.h"

#include "../options.h"
#include "../words.h"
#include "pairs.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const struct option known[] = {
    {"PAIR", .place = offsetof(struct options, pair)},
    {"POLICY", .place = offsetof(struct options, policy)},
    {"TILE", .place = offsetof(struct options, variation.tile)},
    {"WARP", .place = offsetof(struct options, variation.warp)},
    {"STAGES", .place = offsetof(struct options, variation.stages)},
    {"WITH", .place = offsetof(struct options, variation.with)},
    {"CASE", .place = offsetof(struct options, test_case)},
    {"SHAPE", .place = offsetof(struct options, shape)},
    {"SLICES", .place = offsetof(struct options, slices)},
    {"SEED", .place = offsetof(struct options, seed)},
    {"DEVICE", .place = offsetof(struct options, device)},
    {"GPU", .place = offsetof(struct options, gpu)},
    {"OFFLINE", .place = offsetof(struct options, offline)},
    {"PART", .place = offsetof(struct options, part)},
    {"JOBS", .place = offsetof(struct options, jobs)},
    {"SPLIT", .place = offsetof(struct options, split)},
    {"RECORD", .place = offsetof(struct options, record)},
    {0},
};

bool parse_options(struct options *options, int count, char **words, struct error *error)
{
    *options = (struct options){0};
    return read_options(known, (struct cursor){words, words + count}, options, error);
}

static bool select_variants(struct selection *s, const struct layer *layer, struct options options,
                            struct error *error)
{
    struct variant all[MAX_VARIANTS];
    int count = layer->variants(all);
    /* A variation that suits one policy seldom suits the rest, so by default it is of the first. */
    bool choosing = options.policy || is_varied(options.variation);
    const char *name = options.policy ? options.policy : all[0].name;
    for (struct variant *v = all; v < all + count; v++) {
        struct error why;
        if (choosing ? strcmp(v->name, name) != 0 : v->on_request)
            continue;
        if (!v->driver->vary(v, options.variation, &why))
            return fail(error, "%s%s: %s", v->name,
                        is_varied(options.variation) ? ", as varied" : "", why.message);
        v->varied = is_varied(options.variation);
        s->variants[s->variant_count++] = *v;
    }
    if (s->variant_count > 0)
        return true;
    fail(error, "layer %d has no policy '%s'. It has:", layer->number, name);
    for (int i = 0; i < count; i++)
        if (i == 0 || strcmp(all[i].name, all[i - 1].name) != 0)
            fail_more(error, " %s", all[i].name);
    return false;
}

/** A layer's case number `i`, counting on through its own; or null. */
static const struct test_case *case_of(const struct layer *layer, int i)
{
    int shared = 0;
    while (layer->cases[shared].name)
        shared++;
    if (i < shared)
        return &layer->cases[i];
    return layer->own_cases && layer->own_cases[i - shared].name ? &layer->own_cases[i - shared]
                                                                 : NULL;
}

static bool select_cases(struct selection *s, const struct layer *layer, struct options options,
                         struct error *error)
{
    /* SHAPE alone resizes the first case. */
    const char *name = options.test_case ? options.test_case
                       : options.shape   ? layer->cases[0].name
                                         : NULL;
    for (int i = 0; case_of(layer, i); i++) {
        struct test_case c = *case_of(layer, i);
        c.seed = 1;
        if (name && strcmp(c.name, name) != 0)
            continue;
        if ((options.shape && !parse_shape("SHAPE", options.shape, &c.shape, error)) ||
            (options.seed && !parse_number("SEED", options.seed, 0, INT_MAX, &c.seed, error)) ||
            (options.slices &&
             !parse_number("SLICES", options.slices, 1, MAX_GRID_HEIGHT, &c.slices, error)))
            return false;
        if (s->case_count == MAX_CASES)
            return fail(error, "a layer has at most %d cases", MAX_CASES);
        s->cases[s->case_count++] = c;
    }
    if (s->case_count > 0)
        return true;
    fail(error, "layer %d has no case '%s'. It has:", layer->number, name);
    for (int i = 0; case_of(layer, i); i++)
        fail_more(error, " %s", case_of(layer, i)->name);
    return false;
}

/** An option that chooses a policy or a case leaves the pairs out, as PAIR leaves out the rest. */
static bool select_pairs(struct selection *s, const struct layer *layer, struct options o,
                         struct error *error)
{
    bool chosen = o.policy || is_varied(o.variation) || o.test_case || o.slices || o.record;
    if (o.pair && chosen)
        return fail(error, "a pair's tiles and slices are constants in its two files: edit them "
                           "there. PAIR goes with SHAPE, SEED, DEVICE and OFFLINE only");
    for (const struct pair *pair = layer->pairs; pair->name; pair++) {
        if (o.pair ? !names_pair(o.pair, pair) : chosen || o.shape)
            continue;
        if (s->pair_count == MAX_PAIRS)
            return fail(error, "a layer has at most %d pairs", MAX_PAIRS);
        s->pairs[s->pair_count++] = pair;
    }
    if (!o.pair || s->pair_count > 0)
        return true;
    fail(error, "layer %d has no pair '%s'. It has:", layer->number, o.pair);
    for (const struct pair *pair = layer->pairs; pair->name; pair++)
        fail_more(error, " %s", pair->name);
    return false;
}

bool select_work(struct selection *s, const struct layer *layer, struct options options,
                 struct error *error)
{
    s->variant_count = s->case_count = s->pair_count = 0;
    if (options.device && strcmp(options.device, "gpu") != 0 && strcmp(options.device, "emu") != 0)
        return fail(error, "DEVICE is '%s', and must be gpu or emu", options.device);
    if (options.slices && layer->number < 5)
        return fail(error, "SLICES is for split-K, which begins at layer 5");
    return select_pairs(s, layer, options, error) &&
           (options.pair || select_variants(s, layer, options, error)) &&
           select_cases(s, layer, options, error);
}

bool runs_case(struct options options, const struct variant *v, const struct test_case *c)
{
    return !c->policies || options.test_case || is_one_of(v->name, c->policies);
}

void print_repeat(const struct layer *layer, struct options options)
{
    options.record = NULL;
    printf("make check-layer %d", layer->number);
    for (const struct option *o = known; o->name; o++) {
        const char *value = *option_text(o, &options);
        if (value)
            printf(strchr(value, ' ') ? " %s='%s'" : " %s=%s", o->name, value);
    }
    printf("\n");
}
