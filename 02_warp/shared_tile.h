/**
 * @file
 * How an operand lies in shared memory, where a warp finds it.
 *
 * From here up, A and B are treated alike. An operand's element is (row, k): A as it is, and B
 * transposed, so that its "rows" are the columns of the result. An operand in this form is
 * row-major exactly when neighbours in k are neighbours in memory.
 */
#pragma once
#include "../common/gpu_model.h"
#include "../common/matrix.h"
#include "warp_policy.h"

/** Which of the two factors. */
enum operand { OPERAND_A, OPERAND_B };

/** How many rows of a shape an operand spans. */
TT_MAP int rows_of(enum operand x, struct shape s) { return x == OPERAND_A ? s.m : s.n; }

/** The layout of an operand in global memory, as (row, k). */
TT_MAP enum layout global_layout(struct warp_policy p, enum operand x)
{
    return x == OPERAND_A ? p.layout_a : flipped(p.layout_b);
}

/** All the stages of one operand: one matrix, in which they follow each other along k. */
struct shared_tile {
    enum type type;
    enum layout layout;
    struct coord size; /**< of one stage */
    int stages;
    int pad;
    bool swizzled;
};

/** SIMT lanes read several rows of one k at a time, so they need those side by side. */
TT_MAP enum layout shared_layout(struct warp_policy p, enum operand x)
{
    return p.op == SIMT ? COLUMN_MAJOR : global_layout(p, x);
}

/** An operand as the warp operator wants it, in so many stages that each hold a tile of this shape.
 */
TT_MAP struct shared_tile shared_tile_for(struct warp_policy p, enum operand x, struct shape tile,
                                          int stages)
{
    struct shared_tile t = {p.in,
                            shared_layout(p, x),
                            at(rows_of(x, tile), tile.k),
                            stages,
                            x == OPERAND_A ? p.pad_a : p.pad_b,
                            p.swizzle};
    return t;
}

/** In this layer's own kernel a block is one warp, with one stage. */
TT_MAP struct shared_tile lone_tile(struct warp_policy p, enum operand x)
{
    return shared_tile_for(p, x, p.tile, 1);
}

/** Elements from one row to the next. */
TT_MAP int pitch(struct shared_tile t)
{
    return (t.layout == ROW_MAJOR ? t.stages * t.size.column : t.size.row) + t.pad;
}

/** Bytes in all the stages, rounded up so that whatever follows starts at bank 0. */
TT_MAP int tile_bytes(struct shared_tile t)
{
    int rows = t.layout == ROW_MAJOR ? t.size.row : t.stages * t.size.column;
    return ceil_div(rows * pitch(t) * size_of(t.type), BANK_ROW_BYTES) * BANK_ROW_BYTES;
}

/** The bytes of a stage's row that the swizzle keeps together: 128, or fewer for a short row. */
TT_MAP int swizzle_width(struct shared_tile t)
{
    return common_divisor(as_stored(t.layout, t.size).column * size_of(t.type), BANK_ROW_BYTES);
}

/**
 * The swizzle. Each 128 bytes, a row of banks, hold eight 16-byte vectors: from one row of the
 * tile, or from `fold` short ones. XOR with the bank row's number reorders them, so the same vector
 * of eight consecutive rows lies in eight different places, and ldmatrix reads all at once.
 * Doubles are read 32 bytes from each of four rows, so their vectors move in pairs.
 */
TT_MAP unsigned swizzled_offset(struct shared_tile t, unsigned row, unsigned byte)
{
    unsigned width = (unsigned)swizzle_width(t), fold = BANK_ROW_BYTES / width;
    unsigned moved = t.type == F64 ? 2 * MAX_VECTOR_BYTES : MAX_VECTOR_BYTES;
    unsigned bank_row = row / fold, period = fold == 1 ? BANK_ROW_BYTES / moved : 4;
    unsigned within = row % fold * width + byte % width;
    return bank_row * fold * (unsigned)(pitch(t) * size_of(t.type)) /* earlier rows */
           + byte / width * BANK_ROW_BYTES                          /* earlier parts of this row */
           + (within ^ (bank_row % period * moved));
}

/** The byte at which element c of stage 0 lies. */
TT_MAP int shared_offset(struct shared_tile t, struct coord c)
{
    struct coord stored = as_stored(t.layout, c);
    if (t.swizzled)
        return (int)swizzled_offset(t, (unsigned)stored.row,
                                    (unsigned)(stored.column * size_of(t.type)));
    return (stored.row * pitch(t) + stored.column) * size_of(t.type);
}

/** Bytes from an element of one stage to the same element of the next. */
TT_MAP int stage_bytes(struct shared_tile t)
{
    if (t.layout == COLUMN_MAJOR)
        return t.size.column * pitch(t) * size_of(t.type);
    return t.size.column * size_of(t.type) * (t.swizzled ? BANK_ROW_BYTES / swizzle_width(t) : 1);
}
