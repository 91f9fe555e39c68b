/**
 * @file
 * What a micro-kernel must do. Each adds the product of a few rows of A and a few columns of B to a
 * small tile of sums. vector_kernel.h has the one for multiply-adds, and micro_kernel.c the others.
 */
#pragma once
#include "piece.h"

/** One call of a micro-kernel. Its steps follow the order of the fields. */
struct micro_product {
    struct shape shape; /**< no larger than the kernel's `tile`; n is a multiple of its `unit` */
    enum type in, acc;  /**< of the matrices that the operands came from; of the sums */
    int step;           /**< as in struct sum_order */
    char *sums;         /**< dense and row-major, in slots; a NaN in f32 may be any NaN */
    bool is_first;      /**< start at +0, and not at `sums` */
    const char *a, *b;  /**< add their product, with k ascending */
    int64_t a_row, a_k; /**< bytes to A's next row and next k. Tensor-core steps take only panels */
    int64_t b_k;        /**< bytes to B's next k; its columns are adjacent */
    /** Unless null, its block scales at `corner` multiply the sums, which also adds `group`. */
    const struct problem *scaled;
    struct shape corner;
    bool then_zero; /**< add +0, which changes only a -0 */
    /** Unless null, add the earlier pieces of its group, and then the earlier groups (piece.c). */
    char *group, *all;
};

/** Where the result goes: over the last sums that were added to it. */
static inline char *result_of(const struct micro_product *x)
{
    return x->all ? x->all : x->group ? x->group : x->sums;
}

/** A micro-kernel. */
typedef void micro_function(const struct micro_product *x);

/** D = alpha * sums + beta * C on one tile, all in the type of the sums. */
struct micro_output {
    struct coord size; /**< as far as the tile lies inside D */
    uint64_t alpha, beta;
    const char *sums, *c; /**< `c` is null if beta is 0, since C is then not read */
    char *d;
    int64_t sums_row, c_row, d_row; /**< bytes to the next row */
};

/** Returns false, having written nothing, if it leaves the tile to output.c. */
typedef bool output_function(const struct micro_output *x);

/** The sums of the largest tile of multiply-adds, in any form. */
enum { DIRECT_TILE_BYTES = 6 * 256 };

/** A strip of D, one tile wide, straight from the matrices: all its pieces, and then the output. */
struct direct_strip {
    struct coord size;     /**< at least a `unit` of columns */
    const char *a, *b, *c; /**< `c` is null if beta is 0 */
    char *d;
    int64_t a_row, a_k, b_k, c_row, d_row; /**< bytes to the next */
    uint64_t alpha, beta;
    const struct piece *pieces; /**< their sets each hold one tile */
    int count;
    int run_pitch; /**< k from one run of a share to the next */
};

/** Returns the rows that it has written. It may stop before a tile that has an f64 NaN. */
typedef int direct_function(const struct direct_strip *x);

/** A micro-kernel, and how to feed it. */
struct micro_kernel {
    micro_function *multiply;
    output_function *combine; /**< null if it has none */
    direct_function *direct;  /**< likewise */
    struct shape tile;        /**< the most that it should take at once: BLIS's MR, NR and KC */
    int unit;                 /**< at D's edge it takes fewer columns, in multiples of this */
    int grain; /**< multiply-adds that repay waking a thread: some 20 microseconds' worth */
};

/** The current form's micro-kernel for these sums. */
const struct micro_kernel *choose_micro_kernel(enum type acc, int step);

/** A packed element or a sum lies in the low end of a slot, of this many bytes. */
static inline int slot_bytes(enum type t) { return t == F64 ? 8 : 4; }

/** A type as large as that slot. */
static inline enum type slot_type(enum type t) { return t == F64 ? F64 : F32; }

/** Multiply-adds, one sum at a time, in the twins' own arithmetic. It is the others' reference. */
micro_function multiply_plainly;
