/**
 * @file
 * 1.1 Outer product. One thread computes D = A * B, where A is 8 x k and B is k x 8.
 *
 * It keeps all 64 sums in registers. For each k it loads a column of A and a row of B, its two
 * fragments, and multiplies every element of one by every element of the other.
 */
#include "../exercises/exercise.cuh"

/** Adds one k's products to a thread's sums. */
__device__ void outer_product(float sums[8][8], const float a[8], const float b[8])
{
#ifdef SKELETON
    // TODO: add a[i] * b[j] to every sums[i][j]. Use fmaf(), which rounds once, as the twin does.
#else
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            sums[i][j] = fmaf(a[i], b[j], sums[i][j]);
#endif
}

/** All three matrices are row-major. */
extern "C" __global__ void exercise_1_1(int k, const float *a, const float *b, float *d)
{
    float sums[8][8] = {{0}}, a_fragment[8], b_fragment[8];
    for (int step = 0; step < k; step++) {
        for (int i = 0; i < 8; i++) {
            a_fragment[i] = a[i * k + step];
            b_fragment[i] = b[step * 8 + i];
        }
        outer_product(sums, a_fragment, b_fragment);
    }
    for (int i = 0; i < 64; i++)
        d[i] = sums[i / 8][i % 8];
}

// Hint: Two loops of eight, one inside the other.
// Hint: fmaf(x, y, z) is x * y + z. Here z is what the earlier k left in the sum.
// Hint: The loops' body is sums[i][j] = fmaf(a[i], b[j], sums[i][j]).
