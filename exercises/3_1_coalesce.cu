/**
 * @file
 * 3.1 Coalesced copies. A block of 128 threads copies a 32 x 32 tile of a row-major matrix.
 *
 * Global memory moves 32-byte sectors. A warp's load or store costs every sector that any of its
 * lanes touches, however little of it they use.
 *
 * Budget: each sector is moved once.
 */
#include "../exercises/exercise.cuh"

/** The element of the tile that a thread copies in one of its eight passes. */
__device__ struct place copy_place(int thread, int pass)
{
#ifdef SKELETON
    // TODO: each thread walks along eight neighbours, which would suit a CPU. Suit a warp.
    return place_at(thread / 4, thread % 4 * 8 + pass);
#else
    return place_at(pass * 4 + thread / 32, thread % 32);
#endif
}

/** D = A. Both sizes are multiples of 32, and each row starts a sector. */
extern "C" __global__ void exercise_3_1(const float *a, int lda, float *d, int ldd)
{
    for (int pass = 0; pass < 8; pass++) {
        struct place p = copy_place(threadIdx.x, pass);
        int row = blockIdx.y * 32 + p.row, column = blockIdx.x * 32 + p.column;
        d[row * ldd + column] = a[row * lda + column];
    }
}

// Hint: What counts is what 32 lanes touch in one pass, not what one lane touches in eight.
// Hint: Give neighbouring threads neighbouring columns. The block then covers four rows in a pass.
// Hint: The column is thread % 32, and the row is pass * 4 + thread / 32.
