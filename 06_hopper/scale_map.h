/**
 * @file
 * Which lane reads which block scales, and which sums they multiply.
 */
#pragma once
#include "hopper_map.h"

/** So many neighbouring lanes, a quad, hold the same two rows. */
enum { QUAD_SIZE = 4 };

/** The lane of its quad that has the scale for sum i of a part: that of the part and the row. */
TT_MAP int scale_of(int part, int i) { return 2 * part + i / 2 % 2; }

/** A lane's scale of an operand in some work's first K tile. Beyond D's edge, any will do. */
TT_MAP const char *first_scale(struct policy p, enum operand x, struct matrix scales,
                               struct work work, int thread)
{
    int lane = thread % WARP_SIZE, part = lane % QUAD_SIZE / 2, k = work.k.begin / SCALE_BLOCK;
    int row = work.origin.row + warp_origin(p.block, thread / WARP_SIZE).row +
              accumulator_coord(p.block.warp, lane, lane % 2 * 2).row;
    int column = work.origin.column / SCALE_BLOCK + part;
    return address_of(known_as(F32, scales.layout, scales),
                      x == OPERAND_A ? at(min_of(row, scales.rows - 1), k)
                                     : at(k, min_of(column, scales.columns - 1)));
}

/** The bytes from there to the next K tile's. */
TT_MAP int64_t scale_pitch(enum operand x, struct matrix scales)
{
    return element_index(scales, x == OPERAND_A ? at(0, 1) : at(1, 0)) * size_of(F32);
}
