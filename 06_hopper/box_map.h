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
#include "../02_warp/mma_map.h"
#include "hopper_policy.h"

/** One wgmma is 64 rows, from four warps, by up to 256 columns, by 32 bytes of k. */
enum { WGMMA_M = 64, MAX_WGMMA_N = 256, WGMMA_BYTES = 32, WARPGROUP_SIZE = 128 };

/** A swizzle repeats every eight rows, which for the widest is 1024 bytes. */
enum { SWIZZLE_ROWS = 8, SWIZZLE_PERIOD = 1024 };

/** The k of one wgmma. */
TT_MAP int wgmma_k(struct policy p) { return WGMMA_BYTES / size_of(p.block.warp.in); }

/** Whether k is contiguous in what wgmma takes as this operand. With a swap, that is the other. */
TT_MAP bool is_k_major(struct policy p, enum operand x)
{
    return global_layout(p.block.warp, (x == OPERAND_A) != p.swap ? OPERAND_A : OPERAND_B) ==
           ROW_MAJOR;
}

/** wgmma cannot transpose tf32. But it can take A from registers, which lanes load in any order. */
TT_MAP bool takes_registers(struct policy p)
{
    return p.block.warp.in == TF32 && !is_k_major(p, OPERAND_A);
}

/** A lane's registers of A, if so: four for each wgmma of a stage. */
TT_MAP int fragment_registers(struct policy p)
{
    return takes_registers(p) ? p.block.tile.k / 2 : 0;
}

/** The layout of the product that the kernel computes. With a swap, that is D's transpose. */
TT_MAP enum layout product_layout(struct policy p) { return p.swap ? COLUMN_MAJOR : ROW_MAJOR; }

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
    return boxes_of(p.block.warp.in, is_k_major(p, x) ? ROW_MAJOR : COLUMN_MAJOR,
                    at(rows_of(x, p.block.tile), p.block.tile.k));
}

/** The columns of one warp's rows that leave in one box: at most 128 bytes of each row. With a swap
 *  they are D's rows, and any multiple of 8 will do, so an odd width is not cut into slivers. */
TT_MAP int output_span(struct policy p)
{
    int n = p.block.tile.n, line = BANK_ROW_BYTES / size_of(p.epilogue.out);
    int parts = n > 4 * line ? 8 : n > 2 * line ? 4 : n > line ? 2 : 1;
    return p.swap ? n / common_divisor(n / SWIZZLE_ROWS, parts) : common_divisor(n, line);
}

/** The boxes of those rows. With a swap, each column is a short row of D. */
TT_MAP struct boxes output_boxes(struct policy p)
{
    struct boxes b =
        boxes_of(p.epilogue.out, product_layout(p), at(p.block.warp.tile.m, output_span(p)));
    b.count = p.block.tile.n / output_span(p);
    return b;
}

/** The elements of C or the bias in one load: a lane's two neighbours, if memory has them so. */
TT_MAP int output_run(struct policy p) { return p.swap ? 1 : 2; }

/** Where the row or column begins that a lane gives to stmatrix, in 16 x 16 results. */
TT_MAP struct coord stmatrix_coord(struct policy p, int lane)
{
    return plus(at(lane & 8, lane / 16 * 8), as_stored(product_layout(p), at(lane % 8, 0)));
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

/** The byte that a thread's register i of A comes from. Each wgmma's are a whole swizzle apart. */
TT_MAP int fragment_offset(struct policy p, int thread, int i)
{
    struct boxes a = operand_boxes(p, OPERAND_A);
    struct coord held = mma_fragment_coord(p.block.warp, OPERAND_A, thread % WARP_SIZE, i % 4);
    return boxed_offset(a, plus(at(thread / WARP_SIZE * MMA_M, 0), held)) +
           box_offset(a, at(0, i / 4 * wgmma_k(p)));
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
