/**
 * @file
 * 6.3 One thread, one box. A block of 128 threads copies a 64 x 64 tile of f16, by way of the TMA.
 *
 * One thread asks for the whole box. The TMA finds the addresses, swizzles, and fills whatever lies
 * outside the matrix with zeros. It counts the bytes off on an mbarrier, which must have been told
 * how many to expect.
 */
#include "../exercises/hopper.cuh"

/** Returns, in every thread, once the 64 x 64 box at `corner` is in the tile. */
__device__ void load_box(f16 *tile, const struct tensor_map *map, struct place corner,
                         uint64_t *barrier, int thread)
{
#ifdef SKELETON
    // TODO: use barrier_expect(), tma_load() and barrier_wait(). The barrier takes one arrival.
#else
    if (thread == 0) {
        barrier_expect(barrier, 64 * 64 * sizeof(f16));
        tma_load(tile, map, corner, barrier);
    }
    barrier_wait(barrier, 0);
#endif
}

/** D = A. Both are m x n and row-major. */
extern "C" __global__ void exercise_6_3(int m, int n, const __grid_constant__ struct tensor_map a,
                                        f16 *d, int ldd)
{
    __shared__ __align__(1024) f16 tile[64 * 64];
    __shared__ uint64_t landed;
    if (threadIdx.x == 0) {
        barrier_init(&landed, 1);
        async_proxy_fence();
    }
    __syncthreads(); /* read after write: the mbarrier is set up before anyone uses it */

    struct place corner = place_at(blockIdx.y * 64, blockIdx.x * 64);
    load_box(tile, &a, corner, &landed, threadIdx.x);
    for (int i = threadIdx.x; i < 64 * 64; i += 128) {
        int row = corner.row + i / 64, column = corner.column + i % 64;
        if (row < m && column < n)
            d[row * ldd + column] = tile[swizzle_128(i / 64, i % 64)];
    }
}

// Hint: Two of the three calls are for one thread, and the third is for all.
// Hint: The count is in bytes, and it is the whole box's, even where that hangs over an edge.
// Hint: Thread 0 expects 64 * 64 * 2 bytes and starts the load. Then all wait for parity 0.
