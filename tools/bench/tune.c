/**
 * @file
 * The candidates of `make tune`: one policy's operator and types, in every tiling that is legal,
 * and the library's own choice for those types.
 */
#include "../../06_hopper/hopper_rules.h"
#include "../../host/words.h"
#include "suite.h"

#include <stdio.h>

/** Fewer warps leave some of a multiprocessor's four schedulers idle; more run out of registers. */
enum { FEWEST_WARPS = 4, MOST_WARPS = 8, MOST_WGMMA_WARPS = 16 };

/** Stream-K is tried if the waves would be less full than this, in percent. */
enum { FULL_ENOUGH = 90 };

/** What is being tuned. */
struct search {
    struct suite *suite;
    struct options options;
    struct policy policy;
    struct shape shape;
    int multiprocessors;
    struct error *error;
};

static bool is_hopper(struct policy p) { return p.load_path != NO_LOAD_PATH; }

/** The most slices, as a power of two, that keep every block running at once and give each work. */
static struct split filling_slices(const struct search *s, struct policy p)
{
    int slices = 1;
    while (block_count(p.block, multiplied_shape(p, s->shape)) * slices * 2 <= s->multiprocessors &&
           s->shape.k / (slices * 2) >= p.block.stages * p.block.tile.k)
        slices *= 2;
    return (struct split){PARALLEL, slices};
}

/** A block for each multiprocessor, where the tiles fill at least half a wave, and not the last. */
static struct split filling_stream(const struct search *s, struct policy p)
{
    int64_t tiles = block_count(p.block, multiplied_shape(p, s->shape));
    bool pays = 2 * tiles > s->multiprocessors &&
                100 * tiles < FULL_ENOUGH * round_up(tiles, s->multiprocessors);
    return (struct split){STREAM_K, pays ? s->multiprocessors / max_of(p.cluster, 1) : 1};
}

/** Each job's label is the options with which `make bench` repeats it. */
static bool add_tiling(const struct search *s, struct shape tile, struct shape warp)
{
    struct policy p = s->policy;
    struct error illegal;
    struct variation v = s->options.variation;
    v.tile = formatted("%dx%dx%d", tile.m, tile.n, tile.k);
    v.warp = formatted("%dx%dx%d", warp.m, warp.n, warp.k);
    if (!vary_any_policy(&p, v, &illegal) || warp_count(p.block) < FEWEST_WARPS ||
        warp_count(p.block) > (is_hopper(p) ? MOST_WGMMA_WARPS : MOST_WARPS))
        return true;
    const struct split splits[] = {{PARALLEL, 1}, filling_slices(s, p), filling_stream(s, p)};
    for (int i = 0; i < 3; i++) {
        struct plan plan = {p, splits[i]};
        if (i > 0 && (plan.split.slices == 1 || plan_kind(plan)->rules(p).why))
            continue;
        struct job *job = suite_append(s->suite, plan, s->shape, s->error);
        if (!job)
            return false;
        snprintf(job->label, sizeof job->label, "POLICY=%s TILE=%s WARP=%s%s%s%s SLICES=%d", p.name,
                 v.tile, v.warp, v.stages ? formatted(" STAGES=%s", v.stages) : "",
                 v.with ? formatted(" WITH=%s", v.with) : "",
                 plan.split.kind == STREAM_K ? " SPLIT=stream" : "", plan.split.slices);
    }
    return true;
}

/** Warp tiles of 32 or 64 a side, in one partition of k or two. wgmma has no choice. */
static bool add_tile(const struct search *s, int m, int n)
{
    int k = s->policy.block.warp.tile.k;
    if (is_hopper(s->policy))
        return add_tiling(s, (struct shape){m, n, k}, (struct shape){MMA_M, n, k});
    for (int i = 0; i < 8; i++) {
        struct shape warp = {min_of(m, 32) << (i & 1), 32 << (i >> 1 & 1), k};
        if (!add_tiling(s, (struct shape){m, n, k << (i >> 2)}, warp))
            return false;
    }
    return true;
}

/** Tiles of up to 256 a side, but none that is twice the problem, unless it is small. */
static bool add_tiles(const struct search *s)
{
    struct shape size = multiplied_shape(s->policy, s->shape);
    bool hopper = is_hopper(s->policy); /* wgmma's sides need not be powers of two */
    for (int m = hopper         ? WGMMA_M
                 : size.m <= 16 ? 16
                                : 32;
         m <= 256 && (m <= 64 || m < 2 * size.m); m += hopper ? WGMMA_M : m)
        for (int n = hopper && size.n <= 16 ? 16 : 32; n <= 256 && (n <= 64 || n < 2 * size.n);
             n += hopper ? min_of(n, 32) : n)
            if (!add_tile(s, m, n))
                return false;
    return s->suite->count > 0 ||
           fail(s->error, "no tiling of %s suits this problem", s->policy.name);
}

/** Leaves it out if the library has none for the policy's types. */
static void add_library_choice(const struct search *s, int capability)
{
    struct policy p = s->policy;
    struct error none;
    struct request request = {.in = p.block.warp.in,
                              .out = p.epilogue.out,
                              .layout_a = p.block.warp.layout_a,
                              .layout_b = p.block.warp.layout_b,
                              .bias = p.epilogue.bias,
                              .relu = p.epilogue.output == RELU,
                              .shape = s->shape,
                              .capability = capability,
                              .promote = p.promote,
                              .scales = p.scales};
    struct job *job = suite_append_choice(s->suite, request, &none);
    if (job)
        snprintf(job->label, sizeof job->label, "%s",
                 formatted("the library's choice: %s", job->label));
}

bool suite_tune(struct suite *suite, struct options options, const struct device *gpu,
                struct error *error)
{
    struct search s = {suite, options, .multiprocessors = gpu->multiprocessors, .error = error};
    suite->name = "tune";
    suite->title = "Tilings, the fastest first";
    suite->count = 0;
    if (!options.shape)
        return fail(error, "which problem? Give one, as in: make tune SHAPE=1024x1024x1024");
    if (options.slices || options.split || options.variation.tile || options.variation.warp)
        return fail(error,
                    "TILE, WARP, SPLIT and SLICES are what tuning chooses; make bench takes them");
    if (!shape_option(options, &s.shape, error) ||
        !find_any_policy(options.policy ? options.policy : "simt_f32_fast", &s.policy, error) ||
        (is_varied(options.variation) && !vary_any_policy(&s.policy, options.variation, error)) ||
        !add_tiles(&s))
        return false;
    add_library_choice(&s, gpu->capability);
    return true;
}
