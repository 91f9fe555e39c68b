/**
 * @file
 * Four things work at once in a Hopper kernel, and any of them can bound it: the busiest SM, the
 * card's power, L2 and memory. Starting, storing the last tile and joining slices come on top.
 *
 * The constants are fitted to some 16,000 timings of plans on an H100, with a cold L2: so that the
 * estimates are near, and above all so that the least estimate is a fast plan's.
 */
#include "hopper_time.h"

#include "../06_hopper/hopper_map.h"
#include "../common/gpu_model.h"

#include <math.h>

/** Times are in microseconds, and rates in bytes a microsecond. */
static const struct {
    double launch, cluster_launch;
    double cleared_line;        /**< 128 bytes of a stage that edge boxes leave out */
    double product;             /**< an SM's time for one sum of a tile, and 128 bytes of k */
    double stage;               /**< the least time for a K tile, however small */
    double latency;             /**< of a copy, which the ring's other stages hide */
    double next_tile, next_sum; /**< between two tiles: once, and for each sum */
    double last_box, last_sum;  /**< after the last */
    double swapped_sum;         /**< more for any tile, if it is stored in short rows */
    double sliver;              /**< and for each box past four that is 16 columns wide */
    double product_power, load_power_rate;    /**< `product`, and a rate, at which power runs out */
    double l2_rate_a, l2_rate_b, memory_rate; /**< in the fit B was mostly new to L2, and A not */
    double fixup, left_sum, peer_sum;         /**< Stream-K's */
    double straddle;                          /**< more, if a block's share lies in two tiles */
    double reduction, reduction_rate;         /**< split-K's second kernel's */
} h100 = {
    /* clang-format off */
    .launch = 1.92, .cluster_launch = 0.41, .cleared_line = 5.77e-4,
    .product = 1.73e-5, .stage = 0.108, .latency = 1.06,
    .next_tile = 0.909, .next_sum = 2.93e-5, .last_box = 0.063, .last_sum = 4.35e-5,
    .swapped_sum = 2.32e-5, .sliver = 0.0456,
    .product_power = 6.73e-6, .load_power_rate = 6.12e7,
    .l2_rate_a = 1.6e7, .l2_rate_b = 1.17e7, .memory_rate = 3.19e6,
    .fixup = 1.26, .left_sum = 3.15e-5, .peer_sum = 6.33e-5, .straddle = 1.03,
    .reduction = 1.66, .reduction_rate = 5.27e6,
    /* clang-format on */
};

/** What each of these adds to a time, or to the bytes that move, as a part of it. */
static const struct {
    double third_group;        /**< a product's time, with three consumer warpgroups */
    double staggered_wait;     /**< a K tile's, if blocks are at different k */
    double zeros;              /**< the power for a sum that lies past the edge */
    double odd_pitch;          /**< L2's reads, for rows that do not start on cache lines */
    double shared_b;           /**< its reads of B, if a cluster shares them */
    double split_reads, drift; /**< its time, if K is split; and for a long K, with no cluster */
    double b_again;            /**< memory's bytes of B, if several clusters read it */
    double staggered_a, staggered_b; /**< and of each, if blocks are at different k */
    double idle_sms, one_line; /**< its time, with no SM busy; and with a K tile of 128 bytes */
} part = {
    /* clang-format off */
    .third_group = 0.0339, .staggered_wait = 0.116, .zeros = -0.132,
    .odd_pitch = 0.713, .shared_b = -0.302, .split_reads = 0.182, .drift = 0.163,
    .b_again = 0.155, .staggered_a = 0.0347, .staggered_b = 0.184,
    .idle_sms = 0.308, .one_line = 0.0611,
    /* clang-format on */
};

/** What a plan gives its blocks to do. */
struct load {
    double tiles;     /**< of all the blocks, with those that lie outside D */
    double waves;     /**< the tiles of the busiest block */
    double steps;     /**< and its K tiles */
    double peers;     /**< the most whose sums a block adds to its own */
    double staggered; /**< the part of the steps in which blocks are at different k */
};

/** Two things at once take as long as the slower, and a little longer if they are nearly equal.
 *  sqrt() is exact, as pow() is not, so every machine makes the same choice. */
static double overlapped(double a, double b) { return sqrt(sqrt(a * a * a * a + b * b * b * b)); }

static double tiles_over(int rows, int tile_rows) { return ceil((double)rows / tile_rows); }

/** The rows of A, and the columns of B, that a tile of the kernel's takes. */
static struct shape unswapped(struct policy p, struct block_policy block)
{
    return multiplied_shape(p, block.tile);
}

int reads_of_b(struct policy p, struct shape problem)
{
    return (int)tiles_over(problem.m, unswapped(p, cluster_policy(p)).m);
}

static struct load load_of(struct plan plan, struct request r)
{
    struct policy p = plan.policy;
    int slices = plan.split.slices;
    double items = (double)item_count(p, multiplied_shape(p, r.shape), 1) * max_of(r.batch, 1);
    struct load load = {.tiles = items * p.cluster};
    if (slices > 1 && plan.split.kind == STREAM_K) {
        struct stream s = hopper_stream(p, r.shape, slices);
        load.waves = ceil(items / slices);
        load.steps = floor(items / slices) * s.k_tiles + s.share;
        load.peers = ceil_div(s.k_tiles, s.share) - 1;
        load.staggered = s.k_tiles % s.share == 0 ? 0 : s.share / load.steps;
    } else {
        struct slice last = slice_of(gemm_policy_of(p), plan.split, r.shape.k, slices - 1);
        load.waves = ceil(items * slices * p.cluster / p.max_blocks);
        load.steps = load.waves * tiles_over(last.end - last.begin, p.block.tile.k);
    }
    return load;
}

/** A tile's sums. */
static double sums_of(struct policy p) { return (double)p.block.tile.m * p.block.tile.n; }

/** A K tile's sums, times its depth in units of 128 bytes. Every type takes the same time for
 * those. */
static double products_of(struct policy p)
{
    return sums_of(p) * p.block.tile.k * size_of(p.block.warp.in) / BANK_ROW_BYTES;
}

/** Blocks that are at different k wait longer for their copies, which none of the others has asked
 * for. */
static double sm_time(struct policy p, struct load load)
{
    double copy = overlapped(h100.stage, h100.latency / (p.block.stages - 1));
    double product = h100.product * (p.block.tile.m > 2 * WGMMA_M ? 1 + part.third_group : 1);
    return load.steps * (1 + part.staggered_wait * load.staggered) *
               overlapped(product * products_of(p), copy) +
           (load.waves - 1) * (h100.next_tile + h100.next_sum * sums_of(p));
}

/** An operand's size, and how many clusters read each byte of it. */
struct traffic {
    double bytes, reads;
    double lines; /**< for each row of a box: nearly two, if rows do not start on cache lines */
};

static struct traffic traffic_of(struct policy p, struct request r, enum operand x)
{
    struct shape s = r.shape, patch = unswapped(p, cluster_policy(p));
    int64_t pitch = (int64_t)size_of(r.in) *
                    (global_layout(p.block.warp, x) == ROW_MAJOR ? s.k : rows_of(x, s));
    bool repacked = pitch % MAX_VECTOR_BYTES != 0;
    return (struct traffic){(double)max_of(r.batch, 1) * rows_of(x, s) * s.k * size_of(r.in),
                            x == OPERAND_A ? tiles_over(s.n, patch.n) : reads_of_b(p, s),
                            repacked || pitch % CACHE_LINE_BYTES == 0 ? 1 : 1 + part.odd_pitch};
}

/** With all of its SMs busy, the card slows its clock. Zeros past the edge draw less. */
static double power_time(struct policy p, struct request r, struct load load)
{
    struct traffic a = traffic_of(p, r, OPERAND_A), b = traffic_of(p, r, OPERAND_B);
    double inside = (double)r.shape.m * r.shape.n * max_of(r.batch, 1) / sums_of(p);
    double k_tiles =
        (load.tiles + part.zeros * (load.tiles - inside)) * tiles_over(r.shape.k, p.block.tile.k);
    return h100.product_power * products_of(p) * k_tiles / H100_SM_COUNT +
           (a.bytes * a.reads + b.bytes * b.reads) / h100.load_power_rate;
}

/**
 * Sharing A in a cluster spares L2 nothing that we could measure. Reads cost more if K is split, or
 * is long and no cluster keeps the blocks in step. A likely reason is that L2 serves those of one
 * line together, if they come together.
 */
static double l2_time(struct policy p, struct request r, int slices)
{
    struct traffic a = traffic_of(p, r, OPERAND_A), b = traffic_of(p, r, OPERAND_B);
    struct shape tile = unswapped(p, p.block), patch = unswapped(p, cluster_policy(p));
    double a_reads = a.reads * patch.n / tile.n;
    double b_reads = b.reads * patch.m / tile.m * (patch.m > tile.m ? 1 + part.shared_b : 1);
    const double long_k_bytes = 16384;
    double length = fmin((double)r.shape.k * size_of(r.in) / slices / long_k_bytes, 1);
    double slowdown =
        1 + (slices > 1 ? part.split_reads : 0) + (p.cluster > 1 ? 0 : part.drift * length);
    return (a.bytes * a.lines * a_reads / h100.l2_rate_a +
            b.bytes * b.lines * b_reads / h100.l2_rate_b) *
           slowdown;
}

/**
 * Every byte moves once. Some of B moves again if several clusters read it; and more of both if
 * blocks are at different k, above all once A outgrows the half of L2 that an SM is near. With idle
 * SMs, too few loads are in flight for memory's full rate; nor do single lines of each row reach
 * it.
 */
static double memory_time(struct policy p, struct request r, struct load load)
{
    const double near_l2_bytes = 25e6;
    struct traffic a = traffic_of(p, r, OPERAND_A), b = traffic_of(p, r, OPERAND_B);
    double d = (double)max_of(r.batch, 1) * r.shape.m * r.shape.n * size_of(r.out);
    double b_again = b.reads > 1 ? part.b_again + part.staggered_b * load.staggered : 0;
    double a_again = part.staggered_a * load.staggered * a.reads * fmin(a.bytes / near_l2_bytes, 1);
    double busy = load.tiles * tiles_over(r.shape.k, p.block.tile.k) / load.steps / H100_SM_COUNT;
    bool one_line = p.block.tile.k * size_of(r.in) <= CACHE_LINE_BYTES;
    double slowdown = 1 + part.idle_sms * (1 - busy) + (one_line ? part.one_line : 0);
    return (a.bytes * (1 + a_again) + b.bytes * (1 + b_again) + d) * slowdown / h100.memory_rate;
}

/** A block at the edge begins by clearing, in every stage, the rows that are never copied. */
static double starting_time(struct policy p, struct request r)
{
    struct shape s = multiplied_shape(p, r.shape);
    int rows = 0;
    for (enum operand x = OPERAND_A; x <= OPERAND_B; x++)
        rows += rows_of(x, p.block.tile) - least_copied_rows(p, x, s, p.cluster - 1);
    int lines = rows * p.block.stages * p.block.tile.k * size_of(r.in) / BANK_ROW_BYTES;
    return h100.launch + (p.cluster > 1 ? h100.cluster_launch : 0) + h100.cleared_line * lines;
}

/** Late stores cannot hide the many slivers into which an odd multiple of 16 columns is cut. */
static double storing_time(struct policy p, struct load load)
{
    int boxes = output_boxes(p).count, slivers = !p.swap && output_span(p) == 16 ? boxes - 4 : 0;
    return h100.last_box * boxes + h100.sliver * max_of(slivers, 0) * (load.waves - 1) +
           sums_of(p) * (h100.last_sum + (p.swap ? load.waves * h100.swapped_sum : 0));
}

static double joining_time(struct plan plan, struct request r, struct load load)
{
    if (plan.split.slices == 1)
        return 0;
    if (plan.split.kind == STREAM_K)
        return h100.fixup + (load.staggered > 0 ? h100.straddle : 0) +
               sums_of(plan.policy) * (h100.left_sum + h100.peer_sum * load.peers);
    double sums = (double)plan.split.slices * r.shape.m * r.shape.n * sizeof(float);
    return h100.reduction + 2 * sums / h100.reduction_rate;
}

double hopper_time(struct plan plan, struct request r)
{
    struct policy p = plan.policy;
    struct load load = load_of(plan, r);
    double main_loop =
        overlapped(overlapped(sm_time(p, load), power_time(p, r, load)),
                   overlapped(l2_time(p, r, plan.split.slices), memory_time(p, r, load)));
    return starting_time(p, r) + main_loop + storing_time(p, load) + joining_time(plan, r, load);
}
