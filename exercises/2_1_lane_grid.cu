/**
 * @file
 * 2.1 A grid of lanes. One warp computes a 32 x 64 tile, and each lane an 8 x 8 square of it:
 *
 *     rows  0 to  7:  lane  0  1  2  3  4  5  6  7
 *     rows  8 to 15:  lane  8  9 10 11 12 13 14 15
 *     rows 16 to 23:  lane 16 ...
 *     rows 24 to 31:  lane 24 ...
 *
 * The grader looks at the registers: row `lane` of the output is that lane's 64 sums.
 */
#include "../exercises/exercise.cuh"

/** Where a lane's sums[i][j] lies in the warp's tile. */
__device__ struct place square_place(int lane, int i, int j)
{
#ifdef SKELETON
    // TODO: as it stands, every lane computes lane 0's square.
    return place_at(i, j);
#else
    return place_at(lane / 8 * 8 + i, lane % 8 * 8 + j);
#endif
}

/** A (32 x k) and B (k x 64) are row-major. */
extern "C" __global__ void exercise_2_1(int k, const float *a, const float *b, float *registers)
{
    int lane = threadIdx.x;
    float sums[8][8] = {{0}};
    for (int step = 0; step < k; step++) {
        for (int i = 0; i < 8; i++) {
            for (int j = 0; j < 8; j++) {
                struct place p = square_place(lane, i, j);
                sums[i][j] = fmaf(a[p.row * k + step], b[step * 64 + p.column], sums[i][j]);
            }
        }
    }
    for (int i = 0; i < 64; i++)
        registers[lane * 64 + i] = sums[i / 8][i % 8];
}

// Hint: First find the lane's place in the grid: how many squares down, and how many across.
// Hint: It is lane / 8 down and lane % 8 across, and a square is 8 elements each way.
// Hint: The row is lane / 8 * 8 + i. The column is made in the same way.
