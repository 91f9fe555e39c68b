/**
 * @file
 * 6.1 A descriptor. One warpgroup, 128 threads, multiplies 64 x 64 by 64 x 32 with four wgmmas.
 *
 * wgmma reads its operands from shared memory itself, and a descriptor tells it where. These tiles
 * have rows of 64 f16 and the 128-byte swizzle. A descriptor counts in units of 16 bytes:
 *
 *     bits  0-13   the first element's shared_address(), as if there were no swizzle
 *     bits 16-29   the leading offset, which this layout does not use: 1
 *     bits 32-45   the stride: from one group of eight rows to the next
 *     bits 62-63   the swizzle: 1 is 128 bytes
 */
#include "../exercises/hopper.cuh"

/** The descriptor of the 16 k from `k` on, in a tile that starts at a multiple of 1024 bytes. */
__device__ uint64_t descriptor(const f16 *tile, int k)
{
#ifdef SKELETON
    // TODO: as it stands, every group of rows is the first, and every step of k is the first.
    uint64_t start = shared_address(tile) / 16, stride = 0;
#else
    uint64_t start = shared_address(&tile[k]) / 16, stride = 8 * 64 * sizeof(f16) / 16;
#endif
    return (start & 0x3fff) | (uint64_t)1 << 16 | stride << 32 | (uint64_t)1 << 62;
}

/** Has 128 threads copy 64 k of so many rows to a swizzled tile. */
__device__ void copy_swizzled(f16 *tile, const f16 *from, int ld, int rows, int thread)
{
    int k = thread % 8 * 8;
    for (int row = thread / 8; row < rows; row += 16)
        *(uint4 *)&tile[swizzle_128(row, k)] = *(const uint4 *)&from[row * ld + k];
}

/** A and D are row-major, and B is column-major. */
extern "C" __global__ void exercise_6_1(const f16 *a, const f16 *b, float *d)
{
    __shared__ __align__(1024) f16 a_tile[64 * 64], b_tile[32 * 64];
    copy_swizzled(a_tile, a, 64, 64, threadIdx.x);
    copy_swizzled(b_tile, b, 64, 32, threadIdx.x);
    async_proxy_fence();
    __syncthreads(); /* read after write: the tiles are whole before wgmma reads them */

    float sums[16] = {0};
    wgmma_fence();
    for (int k = 0; k < 64; k += 16)
        wgmma_m64n32k16(sums, descriptor(a_tile, k), descriptor(b_tile, k));
    wgmma_commit();
    wgmma_wait(sums);
    for (int index = 0; index < 16; index++) {
        struct place p = wgmma_place(threadIdx.x, index);
        d[p.row * 32 + p.column] = sums[index];
    }
}

// Hint: Work out both numbers in bytes, and then divide by 16.
// Hint: The hardware applies the swizzle to each address, so a step of k just moves the start.
// Hint: The start is that of &tile[k]. Eight rows are 1024 bytes, so the stride is 64.
