/**
 * @file
 * One pass over a block of D: as much of k as is packed at once, BLIS's KC.
 */
#pragma once
#include "block.h"
#include "piece.h"

/** A core's work on one block, and the pass that it will make next. */
struct pass {
    const struct blocking *b;
    struct coord corner;       /**< in D */
    struct coord size;         /**< of the block's sums: whole units of the micro-kernel */
    struct matrix left, right; /**< the block's rows of A, and of B's transpose */
    char *panels;              /**< panels_bytes() of memory */
    char *spare;               /**< one more set of sums, if the recipe has cuts */
    int number;                /**< of passes before this one */
    int depth, count;          /**< of the pieces */
    struct piece pieces[MAX_PIECES];
};

/** The memory that a pass packs into: a multiple of a cache line. */
int64_t panels_bytes(const struct blocking *b);

/** Multiplies the pieces. In the last pass, `result` is the set of sums that then goes to D. */
void run_pass(const struct pass *p, const char *result);
