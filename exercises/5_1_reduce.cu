/**
 * @file
 * 5.1 Adding the slices. Split-K has left partial sums in a workspace, and this kernel adds them.
 *
 * Row z of the workspace holds slice z's part of all n results. Floats that are added in another
 * order round differently, so the order is part of the contract: slice 0, then 1, then 2.
 */
#include "../exercises/exercise.cuh"

/** A block is 64 threads. The workspace is row-major. */
extern "C" __global__ void exercise_5_1(int n, int slices, const float *workspace, int ld, float *d)
{
#ifdef SKELETON
    // TODO: give each thread one result. n need not be a multiple of 64.
#else
    int column = blockIdx.x * 64 + threadIdx.x;
    if (column >= n)
        return;
    float sum = 0;
    for (int z = 0; z < slices; z++)
        sum += workspace[z * ld + column];
    d[column] = sum;
#endif
}

// Hint: A thread's result is number blockIdx.x * 64 + threadIdx.x, if there is such a one.
// Hint: Its parts are one column of the workspace, so a warp's loads are neighbours.
// Hint: Start from 0, add workspace[z * ld + column] for ascending z, and store d[column].
