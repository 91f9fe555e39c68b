/**
 * @file
 * wgmma takes almost any tile, so layer 6 has no list of candidates. The search goes through the
 * tiles and clusters, gives each the deepest ring that fits, and weighs it whole and split.
 */
#include "hopper_choice.h"

#include "../06_hopper/hopper_policies.h"
#include "../06_hopper/hopper_rules.h"
#include "hopper_time.h"

#include <limits.h>
#include <math.h>

/** With fewer stages a ring runs dry. With more, it gains nothing. */
enum { LEAST_STAGES = 4, MOST_STAGES = 16 };

/** Beyond so many waves, an empty last one costs less than 2%. */
enum { MOST_WAVES = 50 };

/** One for each SM, or nearly. */
enum { MOST_SLICES = 128 };

static const struct policy *named_policy(struct request r)
{
    if (is_fp8(r.in))
        return r.scales == BLOCK_SCALES ? &hopper_e4m3_blocks
               : r.promote              ? &hopper_e4m3_promoted
                                        : &hopper_e4m3_fast;
    if (r.in == TF32)
        return r.layout_a == COLUMN_MAJOR ? &hopper_tf32_cc
               : r.layout_b == ROW_MAJOR  ? &hopper_tf32_rr
                                          : &hopper_tf32_fast;
    return r.in == S8 ? &hopper_s8_fast : size_of(r.in) == 2 ? &hopper_f16_fast : NULL;
}

bool hopper_base_policy(struct request r, struct policy *p, struct error *error)
{
    if (r.capability != HOPPER_CAPABILITY || !named_policy(r))
        return false;
    *p = *named_policy(r);
    return adapt_policy(p, r, error);
}

/** The best plan so far. */
struct search {
    struct request request;
    struct plan best;
    double least;
};

/** A warp's store buffers get 4 KiB, if its boxes allow, and the stages all that is left. */
static struct policy with_ring(struct policy p, bool slices, int k)
{
    struct policy storing = slices ? hopper_partial_policy(p) : p;
    storing.store_buffers = (uint8_t)max_of(4096 / box_bytes(output_boxes(storing)), 1);
    storing.block.stages = 0;
    int stage_bytes = ring_stage_bytes(p) + 2 * (int)sizeof(uint64_t);
    int stages = (MAX_SHARED_BYTES - hopper_bytes(storing)) / stage_bytes;
    if (stages < LEAST_STAGES && storing.store_buffers > 1) {
        storing.store_buffers /= 2;
        stages = (MAX_SHARED_BYTES - hopper_bytes(storing)) / stage_bytes;
    }
    /* Where memory is the bound, a ring that asks it for more at once loses up to a sixth.
     * With five stages of the narrowest tile, the next kernel's block fits beside this one's. */
    if (k <= 2 * p.block.tile.k ||
        (p.swap && p.block.tile.k * size_of(p.block.warp.in) > BANK_ROW_BYTES))
        stages = min_of(stages, p.block.tile.n == 16 ? 5 : 6);
    p.store_buffers = (uint8_t)store_buffer_count(storing);
    p.block.stages = (uint8_t)min_of(stages, MOST_STAGES);
    return p;
}

/** In one wave, no order changes what L2 holds. But an H100 is up to 15% faster if successive
 *  clusters want the same tiles of the operand that is not multicast. A width that would not change
 *  the order is left alone, since it would be one more kernel to compile. */
static struct policy with_order(struct policy p, struct shape s, int batch)
{
    const int wave = H100_SM_COUNT / 2;
    struct coord grid = tile_grid(cluster_policy(p), s);
    if (p.cluster == 1 || item_count(p, s, 1) > wave / batch || grid.row == 1)
        return p;
    if (p.share_a && grid.column > 1)
        p.block.group_width = 1;
    else if (grid.column > p.block.group_width)
        p.block.group_width = wave;
    return p;
}

static void weigh(struct search *search, struct policy p, struct split split)
{
    if (p.block.stages < LEAST_STAGES)
        return;
    struct plan plan = {p, split};
    double time = hopper_time(plan, search->request);
    if (time < search->least && !plan_kind(plan)->rules(p).why)
        search->least = time, search->best = plan;
}

/** Stream-K on every SM, or on a whole number of clusters for each tile, which keep in step. */
static void weigh_stream_k(struct search *search, struct policy p, int tiles, int k_tiles)
{
    int all = H100_SM_COUNT / p.cluster, each = all / tiles;
    const int counts[] = {all, each * tiles, each / 2 * tiles};
    for (int i = 0; i < 3; i++)
        if (counts[i] > 1 && tiles % counts[i] != 0 && (int64_t)tiles * k_tiles >= 2 * counts[i] &&
            (int64_t)counts[i] * k_tiles <= INT_MAX)
            weigh(search, p, (struct split){STREAM_K, counts[i]});
}

/** Under Stream-K one block adds all of a tile's sums. With very few tiles, a second kernel is the
 *  faster. Powers of two will do here, and need few kernels. */
static void weigh_split_k(struct search *search, struct policy p, int tiles, int k_tiles)
{
    if (p.cluster > 1 || !divides(p.block.tile.n, MAX_WGMMA_N))
        return;
    p = with_ring(p, true, search->request.shape.k);
    for (int slices = MOST_SLICES; slices > 2; slices /= 2)
        if (slices * tiles <= H100_SM_COUNT && slices <= k_tiles / 2)
            weigh(search, p, (struct split){PARALLEL, slices});
}

static void weigh_splits(struct search *search, struct policy p)
{
    struct request r = search->request;
    struct shape s = multiplied_shape(p, r.shape), patch = cluster_policy(p).tile;
    int64_t tiles = item_count(p, s, 1);
    p.edge_boxes = (is_k_major(p, OPERAND_A) && s.m % patch.m != 0) ||
                   (is_k_major(p, OPERAND_B) && s.n % patch.n != 0);
    p.evict_b = reads_of_b(p, r.shape) == 1 && r.batch <= 1;
    p = with_order(with_ring(p, false, s.k), s, max_of(r.batch, 1));
    weigh(search, p, (struct split){PARALLEL, 1});
    if (r.batch > 1 || tiles > MOST_WAVES * H100_SM_COUNT)
        return;
    weigh_stream_k(search, p, (int)tiles, ceil_div(s.k, p.block.tile.k));
    weigh_split_k(search, p, (int)tiles, s.k / p.block.tile.k);
}

/** Alone, or in a pair. Sharing the caller's A pays just in the larger tiles. */
static void weigh_clusters(struct search *search, struct policy p)
{
    p.cluster = 1;
    weigh_splits(search, p);
    if (p.promote && p.scales != BLOCK_SCALES)
        return; /* see hopper_e4m3_promoted */
    p.cluster = 2;
    p.share_a = p.swap;
    weigh_splits(search, p);
    p.share_a = !p.swap;
    if (p.block.tile.m > (p.swap ? WGMMA_M : 2 * WGMMA_M))
        weigh_splits(search, p);
}

/** The widths are those for which the TMA's boxes are not slivers, and the registers suffice. */
static void weigh_tiles(struct search *search, struct policy p)
{
    static const int widest[] = {160, 256, 192}; /* for one, two and three consumer warpgroups */
    int line = BANK_ROW_BYTES / size_of(p.block.warp.in);
    int step = !is_k_major(p, OPERAND_B) ? line : p.swap ? 8 : 16;
    for (int groups = 1; groups <= 3; groups++)
        for (int n = (int)round_up(p.swap && groups == 1 ? 16 : 32, step); n <= widest[groups - 1];
             n += step) {
            /* A small tile would spend its time at the barriers, so it goes twice as deep. */
            bool deep = groups == 1 && n <= 96 && !p.promote && search->request.shape.k > 2 * line;
            p.block.tile = (struct shape){groups * WGMMA_M, n, deep ? 2 * line : line};
            p.block.warp.tile = (struct shape){MMA_M, n, p.block.tile.k};
            if (!(p.swap && groups > 1 && n < 64))
                weigh_clusters(search, p);
        }
}

struct plan choose_hopper_plan(struct policy base, struct request r)
{
    struct search search = {r, {base, {PARALLEL, 1}}, INFINITY};
    if (min_of(r.shape.m, min_of(r.shape.n, r.shape.k)) == 0)
        return search.best;
    weigh_tiles(&search, base);
    base.swap = !base.swap; /* the rules refuse it where the types do not allow it */
    weigh_tiles(&search, base);
    return search.best;
}
