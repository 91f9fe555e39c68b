/**
 * @file
 * Stream-K's map, for every small number of tiles, K tiles and blocks; and its limits.
 */
#include "../../policies/policies.h"
#include "../../tests/support/expect.h"
#include "../stream_k_launch.h"

#include <limits.h>

enum { MOST_TILES = 23, MOST_K_TILES = 13, MOST_BLOCKS = 17 };

static void expect_segment(struct stream s, int block, int i, struct segment wanted)
{
    struct segment found = segment_of(s, block, i);
    cr_expect(found.tile == wanted.tile && found.begin == wanted.begin && found.end == wanted.end &&
                  found.peers == wanted.peers,
              "block %d has K tiles %d to %d of tile %d, after %d peers", block, found.begin,
              found.end, found.tile, found.peers);
}

Test(stream, a_block_takes_its_whole_tiles_and_then_its_share_backwards)
{
    struct stream s = stream_of(6, 5, 4);
    cr_expect_eq(segment_count(s, 1), 3);
    expect_segment(s, 1, 0, (struct segment){1, 0, 5, 0});
    expect_segment(s, 1, 1, (struct segment){5, 0, 1, 0});
    expect_segment(s, 1, 2, (struct segment){4, 3, 5, 1});
    expect_segment(s, 3, 1, (struct segment){5, 4, 5, 2});
}

/** Goes through the blocks in order, and returns the first promise that is broken, or "". */
static const char *fault_of(int tiles, int k_tiles, int blocks)
{
    struct stream s = stream_of(tiles, k_tiles, blocks);
    int reached[MOST_TILES] = {0}, segments[MOST_TILES] = {0}, last_block[MOST_TILES] = {0};
    for (int block = 0; block < blocks; block++) {
        int left = 0, count = segment_count(s, block);
        for (int i = 0; i < count; i++) {
            struct segment x = segment_of(s, block, i);
            if (x.tile < 0 || x.tile >= tiles || x.begin != reached[x.tile] || x.end <= x.begin)
                return "a tile's segments follow each other";
            if (x.peers != segments[x.tile] || (x.peers > 0 && last_block[x.tile] != block - 1))
                return "a segment's peers are the blocks just before it";
            left += !finishes(s, x);
            if (left > 1)
                return "one slot is enough for a block";
            if (finishes(s, x) && x.peers > 0 && i != count - 1)
                return "a block waits after all its other work";
            reached[x.tile] = x.end, segments[x.tile]++, last_block[x.tile] = block;
        }
    }
    for (int tile = 0; tile < tiles; tile++) {
        if (reached[tile] != max_of(k_tiles, 1))
            return "each tile is finished";
        if (tiles > blocks && segments[tile] > MOST_CUTS_AFTER_A_WAVE + 1)
            return "after a wave, a tile is cut just a few times";
    }
    return "";
}

Test(stream, each_k_tile_is_taken_once_and_no_block_waits_for_a_later_one)
{
    for (int tiles = 0; tiles <= MOST_TILES; tiles++)
        for (int k_tiles = 0; k_tiles <= MOST_K_TILES; k_tiles++)
            for (int blocks = 1; blocks <= MOST_BLOCKS; blocks++)
                if (*fault_of(tiles, k_tiles, blocks))
                    cr_assert_fail("%d tiles of %d, on %d blocks: not true that %s", tiles, k_tiles,
                                   blocks, fault_of(tiles, k_tiles, blocks));
}

Test(stream, the_grid_has_a_block_for_each_whole_tile_and_then_for_each_share)
{
    struct stream s = stream_of(10, 5, 4);
    cr_assert_eq(grid_blocks(s), 12);
    for (int index = 0; index < grid_blocks(s); index++) {
        struct slice mine = segments_in_grid(s, index);
        cr_expect_eq(mine.begin, index / 4);
        cr_expect_eq(mine.end, index < 8 ? mine.begin + 1 : segment_count(s, index % 4));
        if (index < 8)
            cr_expect_eq(segment_of(s, index % 4, mine.begin).tile, index);
    }
}

static bool takes(int blocks, int k, struct error *error)
{
    struct gemm_run run = {&stream_kind, simt_f32, blocks,
                           .q = {.a = dense_matrix(NULL, F32, ROW_MAJOR, 1, k),
                                 .b = dense_matrix(NULL, F32, ROW_MAJOR, k, 1)}};
    return check_stream(&run, error);
}

Test(stream, the_most_k_tiles_that_the_launcher_takes_do_not_overflow)
{
    struct error error;
    int blocks = 16, k_tiles = INT_MAX / blocks, k = k_tiles * simt_f32.block.tile.k;
    cr_expect(takes(blocks, k, &error));
    cr_expect_str_empty(fault_of(blocks - 1, k_tiles, blocks));
    cr_expect_not(takes(blocks, k + 1, &error));
    expect_text(error.message, "use fewer blocks");
    cr_expect_not(takes(0, 1, &error));
    expect_text(error.message, "from 1 to");
}
