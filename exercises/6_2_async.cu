/**
 * @file
 * 6.2 wgmma runs behind. One warpgroup computes a 64 x 32 tile, and takes k in tiles of 64.
 *
 * This loop has the two barriers of 3.2, which were enough for mma.sync. But wgmma only starts a
 * product, and it reaches shared memory by a path of its own, the async proxy. __syncthreads()
 * knows of neither.
 */
#include "6_1_descriptor.cu" /* descriptor(), copy_swizzled() */

/** A and D are row-major, and B is column-major. k is a multiple of 64. */
extern "C" __global__ void exercise_6_2(int k, const f16 *a, int lda, const f16 *b, int ldb,
                                        float *d, int ldd)
{
    __shared__ __align__(1024) f16 a_tile[64 * 64], b_tile[32 * 64];
    float sums[16] = {0};
#ifdef SKELETON
    // TODO: one call is missing, and one is in the wrong place. exercises/hopper.cuh has them.
#endif
    for (int first = 0; first < k; first += 64) {
        copy_swizzled(a_tile, &a[first], lda, 64, threadIdx.x);
        copy_swizzled(b_tile, &b[first], ldb, 32, threadIdx.x);
#ifndef SKELETON
        async_proxy_fence(); /* each thread for its own stores, so before the barrier */
#endif
        __syncthreads(); /* read after write: the tiles are whole before wgmma reads them */
        wgmma_fence();
        for (int step = 0; step < 64; step += 16)
            wgmma_m64n32k16(sums, descriptor(a_tile, step), descriptor(b_tile, step));
        wgmma_commit();
#ifndef SKELETON
        wgmma_wait(sums); /* until then, wgmma is still reading the tiles */
#endif
        __syncthreads(); /* write after read: all have read the tiles before they are replaced */
    }
#ifdef SKELETON
    wgmma_wait(sums);
#endif
    for (int index = 0; index < 16; index++) {
        struct place p = wgmma_place(threadIdx.x, index);
        d[p.row * ldd + p.column] = sums[index];
    }
}

// Hint: Ask of each barrier: has the access that it should follow really happened by then?
// Hint: Stores need a fence before the async proxy sees them. wgmma reads until it is waited for.
// Hint: Call async_proxy_fence() before the first barrier, and wgmma_wait() before the second.
