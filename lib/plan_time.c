/**
 * @file
 * A plan takes as long as its busiest SM, or as memory does, and then pays for joining any slices.
 */
#include "plan_time.h"

#include "../05_reduction/stream_map.h"

#include <math.h>

/** One plan on one problem. */
struct work {
    struct policy p;
    struct rates rates;
    struct shape s;
    double members;
};

static double memory_time(double bytes) { return bytes / h100_model.overheads.memory_rate; }

static double tile_elements(struct work w) { return (double)w.p.block.tile.m * w.p.block.tile.n; }

static double tile_count(struct work w) { return (double)block_count(w.p.block, w.s); }

/** Every SM has so many blocks, each of which multiplies so many K tiles and stores its tile. */
static double wave_time(struct work w, double blocks, double k_tiles)
{
    double megaflops = 2e-6 * H100_SM_COUNT * tile_elements(w) * w.p.block.tile.k * k_tiles;
    double one = megaflops / w.rates.lone, all = megaflops * w.rates.resident / w.rates.full;
    double multiplying = one + (all - one) * (blocks - 1) / max_of(w.rates.resident - 1, 1);
    double stored = H100_SM_COUNT * blocks * tile_elements(w) * size_of(w.p.epilogue.out);
    return h100_model.overheads.wave_microseconds + multiplying + memory_time(stored);
}

/** A grid of such blocks: full waves, and then one in which the SMs have fewer. */
static double grid_time(struct work w, double blocks, double k_tiles)
{
    double each = ceil(blocks / H100_SM_COUNT), last = fmod(each, w.rates.resident);
    return floor(each / w.rates.resident) * wave_time(w, w.rates.resident, k_tiles) +
           (last > 0 ? wave_time(w, last, k_tiles) : 0);
}

/**
 * The least time in which a grid can read and write so many members' matrices. With one block on
 * an SM, too few loads are in flight for memory's full rate.
 */
static double traffic_time(struct work w, double members, double blocks)
{
    double inputs = ((double)w.s.m + w.s.n) * w.s.k * size_of(w.p.block.warp.in);
    double outputs = (double)w.s.m * w.s.n * size_of(w.p.epilogue.out);
    double together = fmin(ceil(fmax(blocks, 1) / H100_SM_COUNT), w.rates.resident);
    return memory_time(members * (inputs + outputs)) * (1 + 0.15 / together);
}

/** A whole batch is one grid. */
static double unsplit_time(struct work w)
{
    double blocks = w.members * tile_count(w);
    double time = grid_time(w, blocks, ceil_div(w.s.k, w.p.block.tile.k));
    return h100_model.overheads.pdl_microseconds + fmax(time, traffic_time(w, w.members, blocks));
}

/** One member. The last slice is the longest, and all sums are written and read once more. */
static double split_k_time(struct work w, struct split split)
{
    struct slice last = slice_of(gemm_policy_of(w.p), split, w.s.k, split.slices - 1);
    double blocks = tile_count(w) * split.slices;
    double time = grid_time(w, blocks, ceil_div(last.end - last.begin, w.p.block.tile.k));
    double sums = (double)split.slices * w.s.m * w.s.n * size_of(w.p.block.warp.acc);
    return 2 * h100_model.overheads.pdl_microseconds + fmax(time, traffic_time(w, 1, blocks)) +
           memory_time(2 * sums);
}

/** One member. In the fix-up an SM writes its own blocks' sums, and reads those of a tile's peers.
 */
static double stream_k_time(struct work w, int blocks)
{
    struct overheads extra = h100_model.overheads;
    struct stream s = stream_over(w.p.block, w.s, blocks);
    double sharers = ceil_div(s.iterations, s.share);
    double slowdown = 1.03; /* fewer registers are free, and shares find less of their data in L2 */
    double time =
        slowdown * (grid_time(w, s.whole_tiles, s.k_tiles) + grid_time(w, sharers, s.share));
    double moved = ceil(sharers / H100_SM_COUNT) + (double)s.k_tiles / s.share;
    return extra.pdl_microseconds + fmax(time, traffic_time(w, 1, blocks)) +
           extra.fixup_microseconds +
           moved * tile_elements(w) * size_of(w.p.block.warp.acc) / extra.sm_memory_rate;
}

/** The elements of an operand if its rows end inside a vector, and otherwise 0. */
static double unfit_elements(enum layout layout, struct coord size, int vector)
{
    return as_stored(layout, size).column % vector == 0 ? 0 : (double)size.row * size.column;
}

static double repacking_time(struct work w)
{
    struct block_policy p = w.p.block;
    double elements = unfit_elements(p.warp.layout_a, at(w.s.m, w.s.k), p.vector_a) +
                      unfit_elements(p.warp.layout_b, at(w.s.k, w.s.n), p.vector_b);
    return elements == 0 ? 0
                         : h100_model.overheads.pdl_microseconds +
                               memory_time(2 * w.members * elements * size_of(p.warp.in));
}

double plan_time(struct plan plan, struct rates rates, struct request request)
{
    struct work w = {plan.policy, rates, request.shape, max_of(request.batch, 1)};
    if (plan.split.slices == 1)
        return repacking_time(w) + unsplit_time(w);
    return repacking_time(w) + w.members * (plan.split.kind == STREAM_K
                                                ? stream_k_time(w, plan.split.slices)
                                                : split_k_time(w, plan.split));
}
