/**
 * @file
 * 5.4 Taking turns. This is serial split-K: a tile's slices add to D one after another.
 *
 * Their blocks compute side by side. Each tile has a semaphore in global memory, which starts at 0
 * and holds the number of the slice whose turn it is. atomicAdd(p, 0) reads one, atomicExch(p, x)
 * sets it, and __threadfence() keeps a thread's accesses before it ahead of those after it, as
 * other blocks see them.
 */
#include "../exercises/exercise.cuh"

/** Returns, in every thread of the block, once slice z may read what slice z - 1 stored. */
__device__ void wait_for_turn(int *semaphore, int z, int thread)
{
#ifdef SKELETON
    // TODO: let one thread watch the semaphore, and hold the others back until it has seen z.
#else
    if (thread == 0) {
        while (atomicAdd(semaphore, 0) != z) {
        }
        __threadfence();
    }
    __syncthreads(); /* read after write: nobody loads D before thread 0 has seen the signal */
#endif
}

/** Gives the turn to slice z + 1. Every thread of the block calls it, after its own store. */
__device__ void pass_turn(int *semaphore, int z, int thread)
{
#ifdef SKELETON
    // TODO: let one thread set the semaphore, once all the block's stores can be seen.
#else
    __syncthreads(); /* read after write: every thread has stored before the signal is given */
    if (thread == 0) {
        __threadfence();
        atomicExch(semaphore, z + 1);
    }
#endif
}

/** Block (x, z) has 128 threads, for slice z of the 8 x 16 tile x. All matrices are row-major. */
extern "C" __global__ void exercise_5_4(int k, const float *a, int lda, const float *b, int ldb,
                                        float *d, int ldd, int *semaphores)
{
    int thread = threadIdx.x, row = thread / 16, column = blockIdx.x * 16 + thread % 16;
    int z = blockIdx.y, length = k / gridDim.y;
    float sum = 0;
    for (int step = z * length; step < (z + 1) * length; step++)
        sum = fmaf(a[row * lda + step], b[step * ldb + column], sum);

    wait_for_turn(&semaphores[blockIdx.x], z, thread);
    d[row * ldd + column] = z == 0 ? sum : d[row * ldd + column] + sum;
    pass_turn(&semaphores[blockIdx.x], z, thread);
}

// Hint: The chain runs from every storing thread to one that signals, from that to one that watches
// in the next block, and from that to every loading thread. Each link needs its own instruction.
// Hint: Within a block the link is __syncthreads(). Between blocks it is a fence and an atomic.
// Hint: To wait: spin, fence, barrier. To pass: barrier, fence, atomicExch(semaphore, z + 1).
