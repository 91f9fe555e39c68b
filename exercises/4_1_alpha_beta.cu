/**
 * @file
 * 4.1 Alpha and beta. The sums are finished, and each thread makes one D = alpha * sum + beta * C.
 *
 * BLAS promises that when beta is 0, C need not be set. Callers rely on that, and pass memory that
 * has just been allocated.
 */
#include "../exercises/exercise.cuh"

/** One element of D. `c` points at the same element of C. */
__device__ float combine(float alpha, float sum, float beta, const float *c)
{
#ifdef SKELETON
    // TODO: keep the promise. Keep the roundings too: beta * C first, and then one fmaf().
    return fmaf(alpha, sum, beta * *c);
#else
    return fmaf(alpha, sum, beta == 0 ? 0 : beta * *c);
#endif
}

/** A block is 32 threads, on 4 rows of 8 columns. The matrices are row-major and dense. */
extern "C" __global__ void exercise_4_1(int n, float alpha, const float *sums, float beta,
                                        const float *c, float *d)
{
    int index = (blockIdx.y * 4 + threadIdx.x / 8) * n + blockIdx.x * 8 + threadIdx.x % 8;
    d[index] = combine(alpha, sums[index], beta, &c[index]);
}

// Hint: What may fresh memory hold, and what is 0 times that?
// Hint: 0 * NaN is NaN. No arithmetic gets rid of it, so C must not be read at all.
// Hint: Make the third argument of fmaf() beta == 0 ? 0 : beta * *c.
