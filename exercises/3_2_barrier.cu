/**
 * @file
 * 3.2 The second barrier. A block of 256 threads computes a 16 x 16 tile of D = A * B.
 *
 * It takes k in tiles of 16. Every thread copies one element of each operand to shared memory, and
 * then reads 32 that others copied. On a GPU this kernel is right most of the time.
 */
#include "../exercises/exercise.cuh"

/** All three matrices are row-major, and all sizes are multiples of 16. */
extern "C" __global__ void exercise_3_2(int k, const float *a, int lda, const float *b, int ldb,
                                        float *d, int ldd)
{
    __shared__ float a_tile[16][16], b_tile[16][16];
    int i = threadIdx.x / 16, j = threadIdx.x % 16;
    int row = blockIdx.y * 16 + i, column = blockIdx.x * 16 + j;
    float sum = 0;
#ifdef SKELETON
    // TODO: make this loop right every time.
#endif
    for (int first = 0; first < k; first += 16) {
        a_tile[i][j] = a[row * lda + first + j];
        b_tile[i][j] = b[(first + i) * ldb + column];
        __syncthreads(); /* read after write: the tiles are whole before anyone reads them */
        for (int step = 0; step < 16; step++)
            sum = fmaf(a_tile[i][step], b_tile[step][j], sum);
#ifndef SKELETON
        __syncthreads(); /* write after read: all have read the tiles before they are replaced */
#endif
    }
    d[row * ldd + column] = sum;
}

// Hint: Let one warp run as far ahead of the others as it can. What does it do next?
// Hint: It copies the next tile over the one that the others are still reading.
// Hint: Put a second __syncthreads() at the end of the loop's body.
