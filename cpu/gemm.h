/**
 * @file
 * A fast GEMM on the CPU that gives a GPU kernel's bits (docs/cpu.md).
 *
 * Of all that a kernel chooses, only its arithmetic and the order of its sums reach the result. A
 * recipe states those, and cpu_gemm() is free to arrange everything else for a CPU.
 */
#pragma once
#include "../common/problem.h"

/**
 * The order in which one element of D takes its products.
 *
 * k is cut into slices, each slice into tiles, and each tile into partitions. Zeros fill a slice's
 * last tile. Each partition has a sum of its own, which starts at +0 and takes its k in ascending
 * order. A slice adds its partitions' sums in order. Several slices are added in order, to +0.
 */
struct sum_order {
    int step;       /**< k in one rounding: 1 is a fused multiply-add, more a tensor-core step */
    int tile;       /**< k in a tile: a multiple of step times partitions */
    int partitions; /**< sliced-K; at least 1 */
    int slices;     /**< split-K; at least 1 */
    int slice;      /**< k in a slice, if k reaches so far; the last slice has all the rest */
    int early;      /**< k by which the first slice is shorter than `slice` */
    bool stream_k;  /**< whether each partition adds its slices, before the partitions are added */
    bool promoted;  /**< whether a slice adds up its tiles' own sums, to +0; then no partitions */
};

/** The width of a cut tile is a multiple of this, and so of every form's vectors. */
enum { CUT_COLUMNS = 16 };

/**
 * Stream-K on multiply-adds. Each tile of D has slices of its own, in place of the order's one,
 * and they are added as with `stream_k`.
 */
struct cuts {
    const int *early;  /**< as in struct sum_order, for each tile by rows; null if none is cut */
    struct coord tile; /**< of D */
    int slice;         /**< like `early`, a multiple of the order's tile */
};

/** The `early` of a tile that is not cut. */
enum { UNCUT = -1 };

/** How to compute D. The matrices themselves give the types of the inputs and of the output. */
struct cpu_recipe {
    enum type acc; /**< of the sums */
    struct sum_order order;
    struct cuts cuts;
    enum output_op output;
    enum type compute;  /**< of alpha, beta, the bias and the arithmetic on them */
    bool bias;          /**< whether a value is added to each column */
    struct shape block; /**< the most that a core packs at once, or zeros; it changes no bit */
    bool tensor_scales; /**< whether the product of the problem's two scales multiplies alpha */
    bool block_scales;  /**< whether their products multiply the promoted sums, with one rounding */
};

/**
 * Computes D on OpenMP's threads. A and B may have any layout. The types are those that a kernel
 * can have (02_warp/warp_rules.h). Returns false, with D untouched, if memory ran out.
 */
bool cpu_gemm(const struct cpu_recipe *recipe, const struct problem *q);
