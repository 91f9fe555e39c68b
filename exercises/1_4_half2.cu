/**
 * @file
 * 1.4 Two halves at once. One thread computes D = A * B in f16; A is 4 x k and B is k x 8.
 *
 * A __half2 is two f16 in one register, and __hfma2(x, y, z) is x * y + z on both at once. Here
 * the two are neighbours in a row of B, or of D.
 */
#include "../exercises/exercise.cuh"

#include <cuda_fp16.h>

/** Adds one k's products to 4 rows of 4 pairs of sums. */
__device__ void paired_outer_product(__half2 sums[4][4], const __half a[4], const __half2 b[4])
{
#ifdef SKELETON
    // TODO: update all 32 sums with 16 calls of __hfma2().
#else
    for (int i = 0; i < 4; i++)
        for (int pair = 0; pair < 4; pair++)
            sums[i][pair] = __hfma2(__half2half2(a[i]), b[pair], sums[i][pair]);
#endif
}

/** All three matrices are row-major. */
extern "C" __global__ void exercise_1_4(int k, const __half *a, const __half2 *b, __half2 *d)
{
    __half a_fragment[4];
    __half2 sums[4][4], b_fragment[4];
    for (int i = 0; i < 16; i++)
        sums[i / 4][i % 4] = __float2half2_rn(0);
    for (int step = 0; step < k; step++) {
        for (int i = 0; i < 4; i++) {
            a_fragment[i] = a[i * k + step];
            b_fragment[i] = b[step * 4 + i];
        }
        paired_outer_product(sums, a_fragment, b_fragment);
    }
    for (int i = 0; i < 16; i++)
        d[i] = sums[i / 4][i % 4];
}

// Hint: Two neighbours in a row of D need two elements of B. How many of A?
// Hint: __half2half2(x) puts one value in both halves of a register.
// Hint: sums[i][pair] takes the product of __half2half2(a[i]) and b[pair].
