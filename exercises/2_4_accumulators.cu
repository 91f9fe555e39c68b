/**
 * @file
 * 2.4 Who holds the sums. One warp computes a 16 x 8 tile with mma.sync.
 *
 * The instruction decides which lane gets which sum. Each cell here is lane:register.
 *
 *     row 0:  0:0 0:1 1:0 1:1 2:0 2:1 3:0 3:1
 *     row 1:  4:0 4:1 5:0 5:1 6:0 6:1 7:0 7:1
 *     ...
 *     row 8:  0:2 0:3 1:2 1:3 2:2 2:3 3:2 3:3
 *     ...
 */
#include "../exercises/exercise.cuh"

/** Where a lane's sums[index] lies in the 16 x 8 tile. */
__device__ struct place sum_place(int lane, int index)
{
#ifdef SKELETON
    // TODO: turn the picture into a formula. This guess gives each lane half a row.
    return place_at(lane / 2, lane % 2 * 4 + index);
#else
    return place_at(index / 2 * 8 + lane / 4, lane % 4 * 2 + index % 2);
#endif
}

/** A (16 x k) and D are row-major, and B (k x 8) is column-major. k is a multiple of 16. */
extern "C" __global__ void exercise_2_4(int k, const f16 *a, const f16 *b, float *d)
{
    int lane = threadIdx.x;
    float sums[4] = {0};
    for (int step = 0; step < k; step += 16) {
        /* A word is two k. So 4 words on is 8 k on, and 4 * k words on is 8 rows down. */
        const uint32_t *x = (const uint32_t *)&a[lane / 4 * k + step + lane % 4 * 2];
        const uint32_t *y = (const uint32_t *)&b[lane / 4 * k + step + lane % 4 * 2];
        uint32_t a_fragment[4] = {x[0], x[4 * k], x[4], x[4 * k + 4]}, b_fragment[2] = {y[0], y[4]};
        mma_m16n8k16(sums, a_fragment, b_fragment);
    }
    for (int index = 0; index < 4; index++) {
        struct place p = sum_place(lane, index);
        d[p.row * 8 + p.column] = sums[index];
    }
}

// Hint: Four lanes share a row, and each has two neighbours in it.
// Hint: index % 2 picks the neighbour, and index / 2 the upper or lower eight rows.
// Hint: The row is index / 2 * 8 + lane / 4, and the column lane % 4 * 2 + index % 2.
