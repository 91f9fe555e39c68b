/**
 * @file
 * The mma.sync operator: which lane holds what, as the PTX manual fixes it.
 *
 * Counted in bytes, every type has the same picture. One instruction is 16 x 8, and 32 bytes deep.
 * Its operands are made of pieces of 8 rows by 16 bytes: four for A, two for B. A piece is one
 * register in each lane: four lanes to a row, four bytes to a lane.
 *
 * A double is too large for that. Its instruction has the same size in bytes, 16 x 8 x 4, but each
 * of a row's four lanes holds one whole element, in two registers.
 */
#pragma once
#include "shared_tile.h"

/** The sizes of an instruction and of a piece. */
enum { MMA_M = 16, MMA_N = 8, PIECE_ROWS = 8, PIECE_BYTES = 16, MMA_ACCUMULATORS = 4 };

/** Whether the operands are loaded in pieces. ldmatrix would cut a double in two. */
TT_MAP bool uses_ldmatrix(struct warp_policy p) { return p.op == MMA && p.in != F64; }

/** The corner of the piece in this register of a warp's fragment. Four cover 16 rows. */
TT_MAP struct coord piece_origin(struct warp_policy p, enum operand x, int piece)
{
    /* A's four go down and then along k. B's go along k, since each two are one instruction's. */
    int down = x == OPERAND_A ? piece % 2 : piece / 2 % 2;
    int deep = x == OPERAND_A ? piece / 2 % 2 : piece % 2;
    return at((piece / 4 * 2 + down) * PIECE_ROWS, deep * PIECE_BYTES / size_of(p.in));
}

/** The (row, k) of an element of a lane's fragment. */
TT_MAP struct coord mma_fragment_coord(struct warp_policy p, enum operand x, int lane, int index)
{
    if (p.in == F64)
        return at(index * PIECE_ROWS + lane / 4, lane % 4);
    int size = size_of(p.in), byte = index * size;
    return plus(piece_origin(p, x, byte / 4), at(lane / 4, (lane % 4 * 4 + byte % 4) / size));
}

/** The element whose address a lane gives to ldmatrix: the start of one row of one piece. */
TT_MAP struct coord ldmatrix_coord(struct warp_policy p, enum operand x, int lane)
{
    struct coord within = as_stored(shared_layout(p, x), at(lane % PIECE_ROWS, 0));
    return plus(piece_origin(p, x, lane / PIECE_ROWS), within);
}

/** Which four of a lane's accumulators belong to the instruction at (i, j). They go down first. */
TT_MAP int mma_block_index(struct warp_policy p, struct coord block)
{
    return block.row + block.column * (p.tile.m / MMA_M);
}

/** Where a lane's accumulator lies in the warp tile: two neighbours, and two more 8 rows below. */
TT_MAP struct coord mma_accumulator_coord(struct warp_policy p, int lane, int index)
{
    int block = index / MMA_ACCUMULATORS, down = p.tile.m / MMA_M;
    return at(block % down * MMA_M + index % 4 / 2 * 8 + lane / 4,
              block / down * MMA_N + lane % 4 * 2 + index % 2);
}
