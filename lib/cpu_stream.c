/**
 * @file
 * With Stream-K, each tile of the last wave has an order of sums of its own.
 *
 * For multiply-adds, cpu/ takes a table of where each is cut. Tensor-core steps cannot part a panel
 * between two tiles, so there each tile is a product of its own. Their results wait in a buffer,
 * while one more product computes all of D as if it were whole tiles. Nothing can fail after that,
 * and C is read before D is written.
 */
#include "cpu_stream.h"

#include "../05_reduction/stream_map.h"
#include "../06_hopper/hopper_map.h"

#include <stdlib.h>
#include <string.h>

/** How a kernel's tiles cover D. */
struct tiling {
    struct block_policy p;
    struct shape problem; /**< as the kernel sees it */
    enum layout layout;   /**< COLUMN_MAJOR if that is D's transpose */
    bool block_scales;
};

/** In layer 6 a tile is a cluster's. */
static struct tiling tiling_of(struct policy p, struct shape s)
{
    return (struct tiling){p.load_path == NO_LOAD_PATH ? p.block : cluster_policy(p),
                           p.swap ? (struct shape){s.n, s.m, s.k} : s,
                           p.swap ? COLUMN_MAJOR : ROW_MAJOR, p.scales == BLOCK_SCALES};
}

/** A part of a matrix. One that is not read may be null, and stays so. */
static struct matrix part_of(struct matrix m, struct coord corner, struct coord size)
{
    m.data = m.data ? address_of(m, corner) : NULL;
    m.rows = min_of(size.row, m.rows - corner.row);
    m.columns = min_of(size.column, m.columns - corner.column);
    return m;
}

/** One tile, as a problem of its own. */
static struct problem tile_problem(struct problem q, struct tiling t, int tile)
{
    struct coord corner = as_stored(t.layout, block_origin(t.p, t.problem, tile));
    struct coord size = as_stored(t.layout, at(t.p.tile.m, t.p.tile.n));
    q.a = part_of(q.a, at(corner.row, 0), at(size.row, t.problem.k));
    q.b = part_of(q.b, at(0, corner.column), at(t.problem.k, size.column));
    q.c = part_of(q.c, corner, size);
    q.d = part_of(q.d, corner, size);
    q.bias = part_of(q.bias, at(0, corner.column), at(1, size.column));
    if (t.block_scales) { /* a tile's width is a multiple of SCALE_BLOCK, or divides it */
        q.scale_a = part_of(q.scale_a, at(corner.row, 0), at(size.row, t.problem.k));
        q.scale_b =
            part_of(q.scale_b, at(0, corner.column / SCALE_BLOCK), at(t.problem.k, size.column));
    }
    return q;
}

/** The segments of the last wave's tile number i are the slices of its sums. */
static struct sum_order shared_order(struct sum_order order, struct stream s, int i)
{
    int early = i * s.k_tiles % s.share;
    order.slices = ceil_div(early + s.k_tiles, s.share);
    order.slice = s.share * order.tile;
    order.early = early * order.tile;
    order.stream_k = true;
    return order;
}

static bool as_one_product(struct cpu_recipe recipe, struct problem q, struct tiling t,
                           struct stream s)
{
    int tiles = (int)block_count(t.p, t.problem), across = tile_grid(t.p, t.problem).column;
    int *early = malloc((size_t)tiles * sizeof *early + 1); /* malloc(0) may give null */
    for (int tile = 0; early && tile < tiles; tile++) {
        struct coord corner = block_origin(t.p, t.problem, tile);
        early[corner.row / t.p.tile.m * across + corner.column / t.p.tile.n] =
            tile < s.whole_tiles ? UNCUT
                                 : shared_order(recipe.order, s, tile - s.whole_tiles).early;
    }
    recipe.cuts = (struct cuts){early, at(t.p.tile.m, t.p.tile.n), s.share * recipe.order.tile};
    bool ok = early && cpu_gemm(&recipe, &q);
    free(early);
    return ok;
}

static bool tile_by_tile(const struct cpu_recipe *whole, struct problem q, struct tiling t,
                         struct stream s)
{
    int shared = s.iterations / s.k_tiles;
    size_t tile_bytes = (size_t)t.p.tile.m * (size_t)t.p.tile.n * (size_t)size_of(q.d.type);
    char *buffer = malloc((size_t)shared * tile_bytes + 1); /* malloc(0) may give null */
    bool ok = buffer != NULL;
    for (int i = 0; ok && i < shared; i++) {
        struct cpu_recipe recipe = *whole;
        struct problem part = tile_problem(q, t, s.whole_tiles + i);
        recipe.order = shared_order(whole->order, s, i);
        part.d.data = buffer + (size_t)i * tile_bytes, part.d.ld = part.d.columns;
        ok = cpu_gemm(&recipe, &part);
    }
    ok = ok && (s.whole_tiles == 0 || cpu_gemm(whole, &q));
    for (int i = 0; ok && i < shared; i++) {
        struct matrix d = tile_problem(q, t, s.whole_tiles + i).d;
        size_t row_bytes = (size_t)d.columns * (size_t)size_of(d.type);
        for (int row = 0; row < d.rows; row++)
            memcpy(address_of(d, at(row, 0)),
                   buffer + (size_t)i * tile_bytes + (size_t)row * row_bytes, row_bytes);
    }
    free(buffer);
    return ok;
}

bool cpu_stream_k(struct plan plan, const struct cpu_recipe *whole, struct problem q)
{
    struct tiling t = tiling_of(plan.policy, shape_of(q));
    struct stream s = stream_over(t.p, t.problem, plan.split.slices);
    return whole->order.step == 1 && t.p.tile.n % CUT_COLUMNS == 0 ? as_one_product(*whole, q, t, s)
                                                                   : tile_by_tile(whole, q, t, s);
}
