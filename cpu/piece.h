/**
 * @file
 * A piece: one chain of products in an element of D, and the sums that it is then added to.
 */
#pragma once
#include "gemm.h"

/** The k that one partition of one slice takes: `run` in each tile, from `begin` on. */
struct share {
    int begin, run;
    int count; /**< in all, as far as the slice's end */
};

/** Part of a share, for which each tile takes one call of the micro-kernel. */
struct piece {
    struct share share;
    int first, depth;         /**< which of its k; zeros fill the last step */
    bool is_first, then_zero; /**< as in struct micro_product */
    bool is_scaled;           /**< likewise */
    char *sums, *group, *all; /**< likewise, but each is a set for the whole block */
};

/** A split k has short shares, and several go in one pass, while each tile's sums are in L1. */
enum { MAX_PIECES = 32 };

/** Pieces are added up in groups, and then the groups. Each has a set of sums. */
struct sets {
    char *all, *group, *piece;
};

/** A group is a slice, of its partitions or promoted tiles; or a partition, of its slices. */
static inline bool groups_are_slices(struct sum_order o) { return !o.stream_k || o.promoted; }

/** How many groups there are. */
static inline int group_count(struct sum_order o)
{
    return groups_are_slices(o) ? o.slices : o.partitions;
}

/** The pieces of group g, in a product that is k deep. */
int piece_count(const struct sum_order *o, int k, int g);

/** Fills in piece i of group g, at its whole depth. After the last of all, the result is in `all`.
 */
void find_piece(struct piece *piece, const struct cpu_recipe *r, int k, const struct sets *sets,
                int g, int i);
