/**
 * @file
 * One pass over a block of D: as much of k as is packed at once, BLIS's KC.
 */
#pragma once
#include "block.h"

/** The k that one partition of one slice takes: `run` in each tile, from `begin` on. */
struct share {
    int begin, run;
    int count; /**< in all, as far as the slice's end */
};

/** Part of a share, for which each tile takes one call of the micro-kernel. */
struct piece {
    struct share share;
    int first, depth;                 /**< which of its k; zeros fill the last step */
    bool is_first, then_zero;         /**< as in struct micro_product */
    char *sums, *partitions, *slices; /**< likewise, but each is a set for the whole block */
};

/** A split k has short shares, and several go in one pass, while each tile's sums are in L1. */
enum { MAX_PIECES = 32 };

/** A core's work on one block, and the pass that it will make next. */
struct pass {
    const struct blocking *b;
    struct coord corner;       /**< in D */
    struct coord size;         /**< of the block's sums: whole units of the micro-kernel */
    struct matrix left, right; /**< the block's rows of A, and of B's transpose */
    char *panels;              /**< panels_bytes() of memory */
    int number;                /**< of passes before this one */
    int depth, count;          /**< of the pieces */
    struct piece pieces[MAX_PIECES];
};

/** The memory that a pass packs into: a multiple of a cache line. */
int64_t panels_bytes(const struct blocking *b);

/** Multiplies the pieces. In the last pass, `result` is the set of sums that then goes to D. */
void run_pass(const struct pass *p, const char *result);
