/**
 * @file
 * How a tile lies in shared memory for the TMA and for wgmma, and the descriptor that says so.
 *
 * Both are hardware, so the layout is no longer ours to choose. A tile is cut, along its rows,
 * into boxes at most 128 bytes wide. One box is one TMA copy. Within it the rows follow each
 * other, and the 16-byte vectors are swizzled as in layer 2, but by *address*: bits 7 to 9 flip
 * bits 4 to 6. A box must therefore start where that pattern does, at a multiple of eight rows.
 */
#pragma once
#include "../02_warp/shared_tile.h"
#include "hopper_policy.h"

/** One wgmma is 64 rows, from four warps, by 16 k. The widest swizzle repeats every 1024 bytes. */
enum { WGMMA_M = 64, WGMMA_K = 16, WARPGROUP_SIZE = 128, SWIZZLE_ROWS = 8, SWIZZLE_PERIOD = 1024 };

/** A tile, as boxes. */
struct boxes {
    enum type type;
    enum layout layout;
    int rows;  /**< in each box */
    int width; /**< bytes in a row, and so the swizzle: 32, 64 or 128 */
    int count;
};

/** The boxes of a tile of this size. */
TT_MAP struct boxes boxes_of(enum type type, enum layout layout, struct coord size)
{
    struct coord stored = as_stored(layout, size);
    int bytes = stored.column * size_of(type), width = common_divisor(bytes, BANK_ROW_BYTES);
    struct boxes b = {type, layout, stored.row, width, bytes / width};
    return b;
}

/** The boxes of one stage of an operand, as (row, k). Nothing is transposed on its way in. */
TT_MAP struct boxes operand_boxes(struct policy p, enum operand x)
{
    return boxes_of(p.block.warp.in, global_layout(p.block.warp, x),
                    at(rows_of(x, p.block.tile), p.block.tile.k));
}

/** The boxes of one warp's rows of D. */
TT_MAP struct boxes output_boxes(struct policy p)
{
    return boxes_of(p.epilogue.out, ROW_MAJOR, at(p.block.warp.tile.m, p.block.warp.tile.n));
}

/** The bytes of one box. */
TT_MAP int box_bytes(struct boxes b) { return b.rows * b.width; }

/** The elements in one row of a box. */
TT_MAP int box_columns(struct boxes b) { return b.width / size_of(b.type); }

/** The byte at which element c would lie if there were no swizzle. */
TT_MAP int box_offset(struct boxes b, struct coord c)
{
    struct coord stored = as_stored(b.layout, c);
    return stored.column / box_columns(b) * box_bytes(b) + stored.row * b.width +
           stored.column % box_columns(b) * size_of(b.type);
}

/** Where the hardware's swizzle of this width moves a byte. */
TT_MAP int swizzle_address(int width, int address)
{
    return address ^ (address >> 3 & (width - MAX_VECTOR_BYTES));
}

/** The byte at which element c lies. */
TT_MAP int boxed_offset(struct boxes b, struct coord c)
{
    return swizzle_address(b.width, box_offset(b, c));
}

/**
 * The descriptor of the operand whose corner is at `address`, before the swizzle. It takes the
 * place of layer 2's fragments: the tensor cores read shared memory themselves. Distances are in
 * units of 16 bytes. With k contiguous, one wgmma stays inside one box, and the leading offset is
 * unused.
 */
TT_MAP uint64_t descriptor_of(struct boxes b, uint32_t address)
{
    uint64_t mode = b.width == 128 ? 1 : b.width == 64 ? 2 : 3;
    return (address >> 4 & 0x3fff)                         /* start */
           | (uint64_t)(box_bytes(b) / 16 & 0x3fff) << 16  /* leading offset: to the next box */
           | (uint64_t)(SWIZZLE_ROWS * b.width / 16) << 32 /* stride: to the next eight rows */
           | mode << 62;
}
