/**
 * @file
 * The candidates of `make tune`: one policy's operator and types, in every tiling that is legal.
 */
#include "../../03_threadblock/block_order.h"
#include "suite.h"

#include <stdio.h>

/** Fewer warps leave some of a multiprocessor's four schedulers idle; more run out of registers. */
enum { FEWEST_WARPS = 4, MOST_WARPS = 8 };

/** The most slices, as a power of two, that keep every block running at once and give each work. */
static int filling_slices(struct policy p, struct shape shape, const struct device *gpu)
{
    int slices = 1;
    while (block_count(p.block, shape) * slices * 2 <= gpu->multiprocessors &&
           shape.k / (slices * 2) >= p.block.stages * p.block.tile.k)
        slices *= 2;
    return parallel_refusal(p).why ? 1 : slices;
}

static bool add_tiling(struct suite *suite, struct policy p, struct shape tile, struct shape warp,
                       struct shape shape, const struct device *gpu, struct error *error)
{
    char tile_text[40], warp_text[40];
    struct error illegal;
    snprintf(tile_text, sizeof tile_text, "%dx%dx%d", tile.m, tile.n, tile.k);
    snprintf(warp_text, sizeof warp_text, "%dx%dx%d", warp.m, warp.n, warp.k);
    if (!vary_any_policy(&p, (struct variation){.tile = tile_text, .warp = warp_text}, &illegal) ||
        warp_count(p.block) < FEWEST_WARPS || warp_count(p.block) > MOST_WARPS)
        return true;
    int most = filling_slices(p, shape, gpu);
    for (int slices = 1; slices <= most; slices = slices < most ? most : most + 1) {
        struct job *job = suite_append(suite, (struct plan){p, {PARALLEL, slices}}, shape, error);
        if (!job)
            return false;
        snprintf(job->label, sizeof job->label, "POLICY=%s TILE=%s WARP=%s SLICES=%d", p.name,
                 tile_text, warp_text, slices);
    }
    return true;
}

bool suite_tune(struct suite *suite, struct options options, const struct device *gpu,
                struct error *error)
{
    struct policy p;
    struct shape shape;
    suite->name = "tune";
    suite->title = "Tilings, the fastest first";
    if (!options.shape)
        return fail(error, "which problem? Give one, as in: make tune SHAPE=1024x1024x1024");
    if (options.slices || options.variation.tile || options.variation.warp)
        return fail(error, "TILE, WARP and SLICES are what tuning chooses; make bench takes them");
    if (!shape_option(options, &shape, error) ||
        !find_any_policy(options.policy ? options.policy : "simt_f32_fast", &p, error) ||
        (is_varied(options.variation) && !vary_any_policy(&p, options.variation, error)))
        return false;

    /* Tiles from 16 to 256 a side, but none that is twice the problem, unless it is the smallest.
     */
    for (int m = shape.m <= 16 ? 16 : 32; m <= 256 && (m <= 64 || m < 2 * shape.m); m *= 2) {
        for (int n = 32; n <= 256 && (n <= 64 || n < 2 * shape.n); n *= 2) {
            /* Warp tiles of 32 or 64 a side, in one partition of k or two. wgmma has no choice. */
            for (int i = 0; i < (p.load_path == NO_LOAD_PATH ? 8 : 1); i++) {
                struct shape warp = {(m < 32 ? m : 32) << (i & 1), 32 << (i >> 1 & 1),
                                     p.block.warp.tile.k};
                struct shape tile = {m, n, p.block.warp.tile.k << (i >> 2)};
                if (p.load_path != NO_LOAD_PATH)
                    warp = (struct shape){MMA_M, n, p.block.warp.tile.k};
                if (!add_tiling(suite, p, tile, warp, shape, gpu, error))
                    return false;
            }
        }
    }
    return suite->count > 0 || fail(error, "no tiling of %s suits this problem", p.name);
}
