/**
 * @file
 * Stream-K in a pass. It cuts each of a GPU's tiles at other places in k, but a partition's k are
 * packed in one order wherever they are cut. So all tiles share the panels, and just the calls of
 * the micro-kernel differ.
 */
#pragma once
#include "pass.h"

/**
 * One tile of sums, for all the pieces of a pass, which are whole partitions or parts of them. `x`
 * has its size and corner, and its operands at the pass's first k. It may straddle the rows of the
 * GPU's tiles, but not their columns. It lies at `offset` in each set.
 */
void multiply_cut_pieces(const struct pass *p, struct micro_product x, int64_t offset);
