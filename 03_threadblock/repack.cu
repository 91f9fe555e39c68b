/**
 * @file
 * The kernels that copy a matrix, or a batch of them, to its packed form and back. They take any
 * type, and no policy.
 */
#include "../common/memory.cuh"
#include "../common/pdl.cuh"
#include "repack.h"

/**
 * Moves this warp's run. Neighbouring lanes take neighbouring elements, so each access merges into
 * a few sectors wherever the row starts. Rows of `to` are filled with zeros up to `length`.
 */
TT_DEVICE void move_run(enum type t, struct matrices to, struct matrices from, int64_t length,
                        int block)
{
    unsigned run = (unsigned)block * REPACK_WARPS + threadIdx.x / WARP_SIZE;
    unsigned runs = (unsigned)runs_in_row(from.first), rows = (unsigned)stored_size(from.first).row;
    unsigned member = run / runs / rows, row = run / runs % rows;
    int first = (int)(run % runs * REPACK_RUN + threadIdx.x % WARP_SIZE);
    if (member >= (unsigned)from.count)
        return;
    const char *source =
        from.first.data + (member * from.stride + row * from.first.ld + first) * size_of(t);
    char *target = to.first.data + (member * to.stride + row * to.first.ld + first) * size_of(t);

    uint64_t elements[REPACK_EACH] = {0};
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++)
        if (first + i * WARP_SIZE < stored_size(from.first).column)
            elements[i] = load_element(t, source + i * WARP_SIZE * size_of(t));
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++)
        if (first + i * WARP_SIZE < (int)length)
            store_element(t, target + i * WARP_SIZE * size_of(t), elements[i]);
}

/** The size of an element is all that matters. Each case is compiled with its own as a constant. */
TT_DEVICE void move_any(struct matrices to, struct matrices from, int64_t length, int block)
{
    pdl_wait();
    pdl_launch_dependents();
    switch (size_of(from.first.type)) {
    case 1: move_run(U8, to, from, length, block); break;
    case 2: move_run(F16, to, from, length, block); break;
    case 4: move_run(F32, to, from, length, block); break;
    default: move_run(F64, to, from, length, block);
    }
}

/**
 * Moves this block's tile to the other layout. A warp reads along a row of `from`, and writes along
 * a row of `to`, so both merge. Between the two, the tile is transposed in shared memory.
 */
TT_DEVICE void transpose_tile(enum type t, struct matrices to, struct matrices from, int block,
                              uint32_t *tile)
{
    struct coord grid = transpose_grid(to.first), corner = transpose_corner(grid, block);
    struct coord size = stored_size(to.first);
    int member = block / (grid.row * grid.column), thread = (int)threadIdx.x;
    const char *source =
        from.first.data +
        (member * from.stride + corner.column * from.first.ld + corner.row) * size_of(t);
    char *target = to.first.data +
                   (member * to.stride + corner.row * to.first.ld + corner.column) * size_of(t);

    uint32_t elements[REPACK_EACH] = {0};
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++) {
        struct coord c = transpose_coord(thread, i);
        if (c.row < size.column - corner.column && c.column < size.row - corner.row)
            elements[i] =
                (uint32_t)load_element(t, source + (c.row * from.first.ld + c.column) * size_of(t));
    }
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++) {
        struct coord c = transpose_coord(thread, i);
        tile[c.column * TRANSPOSE_PITCH + c.row] = elements[i];
    }
    __syncthreads(); /* read after write: a row of the tile comes from many warps */
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++) {
        struct coord c = transpose_coord(thread, i);
        if (c.row < size.row - corner.row && c.column < to.first.ld - corner.column)
            store_element(t, target + (c.row * to.first.ld + c.column) * size_of(t),
                          tile[c.row * TRANSPOSE_PITCH + c.column]);
    }
}

/** Elements of 1 byte or 4. Those of other sizes can be multiplied in either layout. */
TT_DEVICE void transpose_any(struct matrices to, struct matrices from, int block, uint32_t *tile)
{
    pdl_wait();
    pdl_launch_dependents();
    if (size_of(from.first.type) == 1)
        transpose_tile(U8, to, from, block, tile);
    else
        transpose_tile(F32, to, from, block, tile);
}

/** Fills each input's packed form, and its padding with zeros. */
extern "C" __global__ void pack(struct packings all)
{
    extern __shared__ uint32_t transposed_tile[];
    struct packing input = all.each[packing_of(&all, (int)blockIdx.x)];
    int block = (int)blockIdx.x - input.first_block;
    if (input.packed.first.layout == input.loose.first.layout)
        move_any(input.packed, input.loose, input.packed.first.ld, block);
    else
        transpose_any(input.packed, input.loose, block, transposed_tile);
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its rows alone. */
extern "C" __global__ void unpack(struct matrices packed, struct matrices loose)
{
    move_any(loose, packed, stored_size(loose.first).column, (int)blockIdx.x);
}
