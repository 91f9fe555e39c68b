/**
 * @file
 * The foot of the ladder: three loops, with the outer two given to threads. Each multiply-add needs
 * two loads from global memory, and the caches are all that saves it.
 */
#include "../../common/problem.h"

/** Each thread computes one element of D = A * B, all f32 and row-major. Lanes go along a row. */
extern "C" __global__ void naive_gemm(struct problem q)
{
    int64_t element = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    int64_t i = element / q.d.columns, j = element % q.d.columns;
    const float *a = (const float *)q.a.data, *b = (const float *)q.b.data;
    if (i >= q.d.rows)
        return;
    float sum = 0;
    for (int k = 0; k < q.a.columns; k++)
        sum = fmaf(a[i * q.a.ld + k], b[k * q.b.ld + j], sum);
    ((float *)q.d.data)[i * q.d.ld + j] = sum;
}
