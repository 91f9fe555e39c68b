/**
 * @file
 * The twin of repack.cu. A twin takes vectors whole, as its kernel does, so it repacks the same
 * matrices.
 */
#include "threadblock_twin.h"

#include <limits.h>

/* ---- repack.cu ---- */

/** Moves one warp's run. Rows of `to` are filled with zeros up to `length`. */
static void move_run_twin(enum type t, struct matrices to, struct matrices from, int64_t length,
                          int64_t run)
{
    int runs = runs_in_row(from.first), rows = stored_size(from.first).row;
    int64_t member = run / runs / rows, row = run / runs % rows, start = run % runs * REPACK_RUN;
    const char *source =
        from.first.data + (member * from.stride + row * from.first.ld) * size_of(t);
    char *target = to.first.data + (member * to.stride + row * to.first.ld) * size_of(t);
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        int64_t first = start + lane;
        for (int64_t e = first; e < first + REPACK_RUN && e < length; e += WARP_SIZE) {
            bool stored = e < stored_size(from.first).column;
            element_set(t, target, e, stored ? element_get(t, source, e) : 0);
        }
    }
}

/** Every warp of a block. */
static void move_any_twin(struct matrices to, struct matrices from, int64_t length, int64_t block)
{
    int64_t first = block * REPACK_WARPS;
    for (int64_t run = first; run < first + REPACK_WARPS && run < run_count(from); run++)
        move_run_twin(from.first.type, to, from, length, run);
}

/** Moves one block's tile to the other layout. */
static void transpose_tile_twin(enum type t, struct matrices to, struct matrices from, int block,
                                uint32_t *tile)
{
    struct coord grid = transpose_grid(to.first), corner = transpose_corner(grid, block);
    struct coord size = stored_size(to.first);
    int member = block / (grid.row * grid.column);
    const char *source =
        from.first.data +
        (member * from.stride + corner.column * from.first.ld + corner.row) * size_of(t);
    char *target = to.first.data +
                   (member * to.stride + corner.row * to.first.ld + corner.column) * size_of(t);

    for (int thread = 0; thread < REPACK_WARPS * WARP_SIZE; thread++) {
        for (int i = 0; i < REPACK_EACH; i++) {
            struct coord c = transpose_coord(thread, i);
            bool stored = c.row < size.column - corner.column && c.column < size.row - corner.row;
            tile[c.column * TRANSPOSE_PITCH + c.row] =
                stored ? (uint32_t)element_get(t, source, c.row * from.first.ld + c.column) : 0;
        }
    }
    /* Read after write: a row of the tile comes from many warps. */
    for (int thread = 0; thread < REPACK_WARPS * WARP_SIZE; thread++) {
        for (int i = 0; i < REPACK_EACH; i++) {
            struct coord c = transpose_coord(thread, i);
            if (c.row < size.row - corner.row && c.column < to.first.ld - corner.column)
                element_set(t, target, c.row * to.first.ld + c.column,
                            tile[c.row * TRANSPOSE_PITCH + c.column]);
        }
    }
}

/** Elements of 1 byte or 4. */
static void transpose_any_twin(struct matrices to, struct matrices from, int block, uint32_t *tile)
{
    transpose_tile_twin(size_of(from.first.type) == 1 ? U8 : F32, to, from, block, tile);
}

/** Fills each input's packed form, and its padding with zeros. */
static void pack_twin(struct packings all)
{
    uint32_t transposed_tile[TRANSPOSE_SIDE * TRANSPOSE_PITCH];
    for (int index = 0; index < all.blocks; index++) {
        struct packing input = all.each[packing_of(&all, index)];
        int block = index - input.first_block;
        if (input.packed.first.layout == input.loose.first.layout)
            move_any_twin(input.packed, input.loose, input.packed.first.ld, block);
        else
            transpose_any_twin(input.packed, input.loose, block, transposed_tile);
    }
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its rows alone. */
static void unpack_twin(struct matrices packed, struct matrices loose)
{
    for (int64_t block = 0; block * REPACK_WARPS < run_count(loose); block++)
        move_any_twin(loose, packed, stored_size(loose.first).column, block);
}

/* ---- What a launcher does for the kernels ---- */

static struct matrices room_for(struct scratch *scratch, struct matrices m, enum layout layout)
{
    m = all_packed_like(m, layout);
    m.first.data = allocate_scratch(scratch, all_packed_bytes(m));
    return m;
}

struct matrices packed_output(struct scratch *scratch, struct matrices m, int vector)
{
    return all_fit_vectors(m, vector) ? m : room_for(scratch, m, m.first.layout);
}

struct matrices packed_input(struct scratch *scratch, struct matrices m, enum layout layout,
                             int vector)
{
    if (all_fit(m, layout, vector))
        return m;
    struct matrices packed = room_for(scratch, m, layout);
    struct packings alone = {0}; /* a twin's launches cost nothing, so each input has its own */
    scratch->failed |= packing_warps(packed, m) > INT_MAX;
    if (!scratch->failed)
        add_packing(&alone, packed, m);
    pack_twin(alone);
    return packed;
}

void unpack_matrices(const struct scratch *scratch, struct matrices packed,
                     struct matrices original)
{
    if (!scratch->failed && packed.first.data != original.first.data)
        unpack_twin(packed, original);
}
