/**
 * @file
 * Stream-K: which block takes which K tiles of which tile.
 *
 * Blocks take whole tiles, wave after wave, while there is one for each. The tiles that are left
 * would be a last wave with idle multiprocessors. So their K tiles are laid end to end, and cut
 * into a share for each block. A share is at most as long as a tile, so it touches one tile or two.
 *
 * The block whose share holds a tile's end finishes that tile. The blocks before it leave their
 * sums in the workspace, and it adds them in ascending order of k. So the bits depend on the number
 * of blocks, and never on which of them runs when.
 */
#pragma once
#include "../03_threadblock/block_order.h"
#include "../common/gpu_model.h"

/** After a whole wave, a tile is cut about this often at most. The finishing block reads the other
 *  blocks' sums alone, and with more of them that takes longer than the K tiles that they save. */
enum { MOST_CUTS_AFTER_A_WAVE = 4 };

/** How one problem is shared out. */
struct stream {
    int blocks;
    int k_tiles;     /**< in each tile; at least 1 */
    int whole_tiles; /**< the first ones: a multiple of `blocks` */
    int iterations;  /**< the K tiles of all the others, end to end */
    int share;       /**< of those, for each block; the last blocks have fewer, or none */
};

/** Shares out so many tiles. A launcher must see that blocks * k_tiles fits in an int. */
TT_MAP struct stream stream_of(int tiles, int k_tiles, int blocks)
{
    struct stream s = {blocks, max_of(k_tiles, 1), tiles - tiles % blocks, 0, 0};
    int least = s.whole_tiles > 0 ? ceil_div(s.k_tiles, MOST_CUTS_AFTER_A_WAVE) : 1;
    s.iterations = tiles % blocks * s.k_tiles;
    s.share = max_of(ceil_div(s.iterations, blocks), least);
    return s;
}

/** Shares out the tiles that cover a problem. */
TT_MAP struct stream stream_over(struct block_policy p, struct shape problem, int blocks)
{
    return stream_of((int)block_count(p, problem), ceil_div(problem.k, p.tile.k), blocks);
}

/** A run of one tile's K tiles, which one block multiplies. */
struct segment {
    int tile;
    int begin, end; /**< in K tiles */
    int peers;      /**< so many blocks, just before this one, have the K tiles before `begin` */
};

/** The iterations that are a block's share. */
TT_MAP struct slice share_of(struct stream s, int block)
{
    struct slice share = {min_of(block * s.share, s.iterations),
                          min_of((block + 1) * s.share, s.iterations)};
    return share;
}

/** How many segments a block has: its whole tiles, and up to two more. */
TT_MAP int segment_count(struct stream s, int block)
{
    struct slice share = share_of(s, block);
    int touched = (share.end - 1) / s.k_tiles - share.begin / s.k_tiles + 1;
    return s.whole_tiles / s.blocks + (share.begin < share.end ? touched : 0);
}

/**
 * A block's segment number i. Of two tiles in its share it takes the later one first, since the
 * next block will want those sums. So a block waits for earlier blocks alone, and after its own
 * work.
 */
TT_MAP struct segment segment_of(struct stream s, int block, int i)
{
    struct segment whole = {i * s.blocks + block, 0, s.k_tiles, 0};
    if (whole.tile < s.whole_tiles)
        return whole;
    struct slice share = share_of(s, block);
    int tile = (share.end - 1) / s.k_tiles - (i - s.whole_tiles / s.blocks);
    int start = tile * s.k_tiles;
    struct segment part = {s.whole_tiles + tile, max_of(share.begin - start, 0),
                           min_of(share.end - start, s.k_tiles), block - start / s.share};
    return part;
}

/**
 * This layer's grid does not keep a block from wave to wave: each whole tile has a new one, and the
 * last s.blocks have the shares. So a card with fewer SMs than the plan expects keeps them all
 * busy.
 */
TT_MAP int grid_blocks(struct stream s) { return s.whole_tiles + s.blocks; }

/** The grid's block `index` stands in for block index % s.blocks, in these of its segments. */
TT_MAP struct slice segments_in_grid(struct stream s, int index)
{
    int wave = index / s.blocks;
    struct slice some = {wave,
                         index < s.whole_tiles ? wave + 1 : segment_count(s, index % s.blocks)};
    return some;
}

/** Whether a segment's block finishes its tile. If not, it leaves its sums in the workspace. */
TT_MAP bool finishes(struct stream s, struct segment segment) { return segment.end == s.k_tiles; }

/** The range of k of a segment. The short K tile comes last. */
TT_MAP struct slice segment_slice(struct segment segment, int tile_k, int k)
{
    struct slice slice = {min_of(segment.begin * tile_k, k), min_of(segment.end * tile_k, k)};
    return slice;
}

/**
 * Where sums wait for the block that finishes their tile. A block leaves at most one segment's.
 * They stay in the order of the registers, so a warp needs its counterparts in other blocks, and no
 * other.
 */
struct fixup {
    char *sums; /**< for each block, warp and vector of 16 bytes, those of the 32 lanes */
    int *flags; /**< for each block and warp, 1 while its sums wait; all 0 before and after */
};

/** The words of a vector. */
enum { FIXUP_WORDS = MAX_VECTOR_BYTES / 4 };

/** The words of sums in a lane of layer 2's warps. */
TT_MAP int accumulator_words(struct warp_policy p)
{
    return accumulator_count(p) * size_of(p.acc) / 4;
}

/** The bytes that one warp leaves, if a lane has so many words of sums. */
TT_MAP int fixup_warp_bytes(int words)
{
    return ceil_div(words, FIXUP_WORDS) * WARP_SIZE * MAX_VECTOR_BYTES;
}

/** The workspace, with no memory yet: a row for each slot. */
TT_MAP struct matrix fixup_workspace(enum type t, int slots, int words)
{
    return dense_matrix(NULL, t, ROW_MAJOR, slots, fixup_warp_bytes(words) / size_of(t));
}

/** Where a lane's vector lies. `slot` counts the warps of all blocks. */
TT_MAP char *fixup_address(struct fixup f, int words, int slot, int vector, int lane)
{
    return f.sums + (int64_t)slot * fixup_warp_bytes(words) +
           (vector * WARP_SIZE + lane) * MAX_VECTOR_BYTES;
}
