/**
 * @file
 * 5.3 A tree in a warp. One warp adds up a row of partial sums.
 *
 * Each lane first adds every 32nd element. That leaves 32 values, which fold in half five times:
 * lane i adds lane i + 16's value to its own, then lane i + 8's, and so on down to lane i + 1's.
 * __shfl_down_sync(0xffffffff, x, distance) gives lane i the x of lane i + distance.
 */
#include "../exercises/exercise.cuh"

/** In lane 0, the sum of all the lanes' values. Every lane must call it. */
__device__ float warp_sum(float value)
{
#ifdef SKELETON
    // TODO: fold the values, in the order given above.
#else
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
#endif
    return value;
}

/** Block y adds up row y, which has `count` elements. */
extern "C" __global__ void exercise_5_3(int count, const float *parts, int ld, float *d)
{
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += 32)
        sum += parts[blockIdx.y * ld + i];
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        d[blockIdx.y] = sum;
}

// Hint: One loop, whose distance halves.
// Hint: No lane needs an `if`. The upper ones compute values that nobody uses.
// Hint: For 16, 8, 4, 2 and 1, value += __shfl_down_sync(0xffffffff, value, distance).
