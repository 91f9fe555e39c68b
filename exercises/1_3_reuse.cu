/**
 * @file
 * 1.3 Load once, use four times. One thread computes D = A * B; A is 4 x k and B is k x 4.
 *
 * The kernel is right, but it finishes one element before it starts the next, and so loads two
 * operands for every multiply-add.
 *
 * Budget: global memory carries each element of A, B and D once.
 */
#include "../exercises/exercise.cuh"

/** All three matrices are row-major. */
extern "C" __global__ void exercise_1_3(int k, const float *a, const float *b, float *d)
{
#ifdef SKELETON
    // TODO: reorder the loops. Each sum must still take its products in ascending k.
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            float sum = 0;
            for (int step = 0; step < k; step++)
                sum = fmaf(a[i * k + step], b[step * 4 + j], sum);
            d[i * 4 + j] = sum;
        }
    }
#else
    float sums[4][4] = {{0}}, a_fragment[4], b_fragment[4];
    for (int step = 0; step < k; step++) {
        for (int i = 0; i < 4; i++) {
            a_fragment[i] = a[i * k + step];
            b_fragment[i] = b[step * 4 + i];
        }
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++)
                sums[i][j] = fmaf(a_fragment[i], b_fragment[j], sums[i][j]);
    }
    for (int i = 0; i < 16; i++)
        d[i] = sums[i / 4][i % 4];
#endif
}

// Hint: How many of the 16 sums want a[i * k + step]? Serve them all while you have it.
// Hint: Make the loop over k the outermost. All 16 sums must then live at once, in a local array.
// Hint: At each k, load 4 of A and 4 of B into local arrays, and do 16 fmaf(). Store D at the end.
