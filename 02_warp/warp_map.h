/**
 * @file
 * What the three operators have in common: a k-step, fragments, and accumulators.
 *
 * In one k-step a warp loads a fragment of A and one of B, and adds their product to its
 * accumulators. The operators differ in how deep a step is, and in which lane holds what.
 */
#pragma once
#include "../common/wmma_layout.h"
#include "mma_map.h"
#include "simt_map.h"

/** The least that a warp can multiply at once. Its k is the depth of a k-step. */
TT_MAP struct shape instruction_shape(struct warp_policy p)
{
    struct shape simt = {simt_lanes(p, OPERAND_A), simt_lanes(p, OPERAND_B), 1};
    struct shape mma = {MMA_M, MMA_N, 2 * PIECE_BYTES / size_of(p.in)};
    return p.op == SIMT ? simt : p.op == MMA ? mma : p.instruction;
}

/** The k whose products are rounded together. On f64, a tensor core rounds after every one. */
TT_MAP int rounding_depth(struct warp_policy p) { return p.in == F64 ? 1 : instruction_shape(p).k; }

/** How many instructions lie along one side of the warp tile. */
TT_MAP int instruction_count(struct warp_policy p, enum operand x)
{
    return rows_of(x, p.tile) / rows_of(x, instruction_shape(p));
}

/** The k-steps in a warp tile. */
TT_MAP int k_steps(struct warp_policy p) { return p.tile.k / instruction_shape(p).k; }

/** The accumulators of one lane. */
TT_MAP int accumulator_count(struct warp_policy p) { return p.tile.m * p.tile.n / WARP_SIZE; }

/** The elements of one lane's fragment. */
TT_MAP int fragment_count(struct warp_policy p, enum operand x)
{
    switch (p.op) {
    case SIMT: return simt_count(p, x);
    case WMMA: return instruction_count(p, x) * WMMA_OPERAND_ELEMENTS;
    default: return rows_of(x, p.tile) * instruction_shape(p).k / WARP_SIZE;
    }
}

/** WMMA hides which lane holds what. The kernel never asks; the twin uses the H100's answer. */
TT_MAP struct coord wmma_fragment_coord(struct warp_policy p, enum operand x, int lane, int index)
{
    int block = index / WMMA_OPERAND_ELEMENTS, element = index % WMMA_OPERAND_ELEMENTS;
    struct coord k_n = wmma_b_coord(p.instruction, p.layout_b, lane, element);
    struct coord within = x == OPERAND_A ? wmma_a_coord(p.instruction, p.layout_a, lane, element)
                                         : at(k_n.column, k_n.row);
    return plus(at(block * rows_of(x, p.instruction), 0), within);
}

/** The (row, k) of an element of a lane's fragment, from the corner of the k-step. */
TT_MAP struct coord fragment_coord(struct warp_policy p, enum operand x, int lane, int index)
{
    switch (p.op) {
    case SIMT: return at(simt_row(p, x, lane, index), 0);
    case WMMA: return wmma_fragment_coord(p, x, lane, index);
    default: return mma_fragment_coord(p, x, lane, index);
    }
}

/** WMMA's accumulators go in blocks of eight, along the rows of the warp tile. */
TT_MAP struct coord wmma_accumulator_coord(struct warp_policy p, int lane, int index)
{
    int block = index / WMMA_ACCUMULATOR_ELEMENTS, across = instruction_count(p, OPERAND_B);
    return plus(at(block / across * p.instruction.m, block % across * p.instruction.n),
                wmma_c_coord(p.instruction, p.acc, lane, index % WMMA_ACCUMULATOR_ELEMENTS));
}

/** Where a lane's accumulator lies in the warp tile. */
TT_MAP struct coord accumulator_coord(struct warp_policy p, int lane, int index)
{
    switch (p.op) {
    case SIMT: return simt_accumulator_coord(p, lane, index);
    case WMMA: return wmma_accumulator_coord(p, lane, index);
    default: return mma_accumulator_coord(p, lane, index);
    }
}

/** In this layer's kernel, each warp takes one tile of the result: how many. */
TT_MAP int lone_warp_count(struct warp_policy p, struct shape problem)
{
    return ceil_div(problem.m, p.tile.m) * ceil_div(problem.n, p.tile.n);
}

/** The shared memory of such a warp. */
TT_MAP int lone_warp_bytes(struct warp_policy p)
{
    return tile_bytes(lone_tile(p, OPERAND_A)) + tile_bytes(lone_tile(p, OPERAND_B));
}

/** The corner of a warp's tile. Warps go along the rows. */
TT_MAP struct coord lone_warp_origin(struct warp_policy p, struct shape problem, int warp)
{
    int across = ceil_div(problem.n, p.tile.n);
    return at(warp / across * p.tile.m, warp % across * p.tile.n);
}
