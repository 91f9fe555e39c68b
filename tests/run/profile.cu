/**
 * @file
 * Accesses whose cost can be worked out on paper. Each launch is one warp.
 */
#include <cuda_fp16.h>

/** A tile of A stored transposed: lanes 0 and 1 are four rows apart, in one column. */
template <int row_length> __global__ void transposed(float *out)
{
    __shared__ float tile[8][row_length];
    volatile float *slot = &tile[4 * (threadIdx.x % 2)][threadIdx.x / 2];
    *slot = 1; // transposed store
    out[threadIdx.x] = *slot;
}

__global__ void vectors(float4 *out)
{
    __shared__ float4 tile[32];
    tile[threadIdx.x] = out[threadIdx.x]; // vector store
    __syncwarp();
    out[threadIdx.x] = tile[31 - threadIdx.x];
}

template <int row_length> __global__ void piece(unsigned *out)
{
    __shared__ __align__(16) half tile[8][row_length];
    for (int i = threadIdx.x; i < 8 * row_length; i += 32)
        tile[i / row_length][i % row_length] = __float2half(1);
    __syncwarp();
    unsigned pair, row = __cvta_generic_to_shared(tile[threadIdx.x % 8]);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(pair)
                 : "r"(row)); // piece load
    out[threadIdx.x] = pair;
}

/** It reads down a column, writes along a row, and does one multiply-add. */
__global__ void column(const float *in, float *out)
{
    float value = in[threadIdx.x * 64];       // column load
    out[threadIdx.x] = fmaf(value, value, 1); // row store
}

int main()
{
    float *in, *out;
    cudaMalloc(&in, 8192);
    cudaMalloc(&out, 512);
    cudaMemset(in, 0, 8192);
    cudaMemset(out, 0, 512);
    transposed<128><<<1, 32>>>(out);
    transposed<132><<<1, 32>>>(out);
    vectors<<<1, 32>>>((float4 *)out);
    piece<32><<<1, 32>>>((unsigned *)out);
    piece<40><<<1, 32>>>((unsigned *)out);
    piece<48><<<1, 32>>>((unsigned *)out);
    column<<<1, 32>>>(in, out);
    column<<<1, 32>>>(in, out);
    return cudaDeviceSynchronize();
}
