/**
 * @file
 * 4.5 Bias, ReLU, one rounding. Each thread makes one element of a neural network's layer:
 *
 *     D = max(alpha * sum + the column's bias, 0), in f16
 *
 * Done by separate kernels, each step would go to memory and back, and be rounded to f16 on the
 * way. In the epilogue the sum is still in a register, in f32.
 */
#include "../exercises/exercise.cuh"

#include <cuda_fp16.h>

/** One element of D. */
__device__ __half activate(float alpha, float sum, float bias)
{
#ifdef SKELETON
    // TODO: apply alpha and the bias with one fmaf(), then ReLU. Round to f16 once.
    return __float2half_rn(sum);
#else
    return __float2half_rn(fmaxf(fmaf(alpha, sum, bias), 0));
#endif
}

/** A block is 32 threads, on 4 rows of 8 columns. The matrices are row-major and dense. */
extern "C" __global__ void exercise_4_5(int n, float alpha, const float *sums, const float *bias,
                                        __half *d)
{
    int row = blockIdx.y * 4 + threadIdx.x / 8, column = blockIdx.x * 8 + threadIdx.x % 8;
    d[row * n + column] = activate(alpha, sums[row * n + column], bias[column]);
}

// Hint: Work from the inside of the formula outwards, and stay in float.
// Hint: fmaxf(x, 0) is ReLU. It comes after the bias.
// Hint: Give __float2half_rn() the value fmaxf(fmaf(alpha, sum, bias), 0).
