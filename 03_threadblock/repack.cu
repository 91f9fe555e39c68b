/**
 * @file
 * The kernels that copy a matrix to its packed form and back. They take any type, and no policy.
 */
#include "../common/memory.cuh"
#include "repack.h"

/**
 * Moves this warp's run. Neighbouring lanes take neighbouring elements, so each access merges into
 * a few sectors wherever the row starts. Rows of `to` are filled with zeros up to `length`.
 */
TT_DEVICE void move_run(enum type t, struct matrix to, struct matrix from, int64_t length)
{
    unsigned run = blockIdx.x * REPACK_WARPS + threadIdx.x / WARP_SIZE;
    unsigned row = run / (unsigned)runs_in_row(from);
    int first = (int)(run % (unsigned)runs_in_row(from) * REPACK_RUN + threadIdx.x % WARP_SIZE);
    if (row >= (unsigned)stored_size(from).row)
        return;
    const char *source = from.data + (row * from.ld + first) * size_of(t);
    char *target = to.data + (row * to.ld + first) * size_of(t);

    uint64_t elements[REPACK_EACH] = {0};
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++)
        if (first + i * WARP_SIZE < stored_size(from).column)
            elements[i] = load_element(t, source + i * WARP_SIZE * size_of(t));
    TT_UNROLL
    for (int i = 0; i < REPACK_EACH; i++)
        if (first + i * WARP_SIZE < (int)length)
            store_element(t, target + i * WARP_SIZE * size_of(t), elements[i]);
}

/** The size of an element is all that matters. Each case is compiled with its own as a constant. */
TT_DEVICE void move_any(struct matrix to, struct matrix from, int64_t length)
{
    switch (size_of(from.type)) {
    case 1: move_run(U8, to, from, length); break;
    case 2: move_run(F16, to, from, length); break;
    case 4: move_run(F32, to, from, length); break;
    default: move_run(F64, to, from, length);
    }
}

/** Fills `packed` from `loose`, and its padding with zeros. */
extern "C" __global__ void pack(struct matrix packed, struct matrix loose)
{
    move_any(packed, loose, packed.ld);
}

/** Copies the elements of `packed` to `loose`, and leaves the gaps between its rows alone. */
extern "C" __global__ void unpack(struct matrix packed, struct matrix loose)
{
    move_any(loose, packed, stored_size(loose).column);
}
