/**
 * @file
 * Small GEMMs whose profiles are held to Nsight Compute's. Some of their accesses conflict on
 * purpose. They stand apart from the layers so that tuning a layer needs no new measurement: change
 * one of these, and it does.
 */
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

enum { N = 128, TILE = 64, DEPTH = 16 };

/** A 4x4 register tile for each of 256 threads. A is transposed on its way into shared memory. */
__global__ void simt(const float *a, const float *b, float *d)
{
    __shared__ __align__(16) float as[DEPTH][TILE], bs[DEPTH][TILE];
    int t = threadIdx.x, row = t / 16 * 4, column = t % 16 * 4;
    a += blockIdx.y * TILE * N, b += blockIdx.x * TILE;
    float sums[4][4] = {};
    for (int k0 = 0; k0 < N; k0 += DEPTH) {
        float4 v = *(const float4 *)&a[t / 4 * N + k0 + t % 4 * 4];
        as[t % 4 * 4][t / 4] = v.x, as[t % 4 * 4 + 1][t / 4] = v.y;
        as[t % 4 * 4 + 2][t / 4] = v.z, as[t % 4 * 4 + 3][t / 4] = v.w;
        *(float4 *)&bs[t / 16][column] = *(const float4 *)&b[(k0 + t / 16) * N + column];
        __syncthreads();
        for (int k = 0; k < DEPTH; k++) {
            float4 x = *(float4 *)&as[k][row], y = *(float4 *)&bs[k][column];
            float xs[] = {x.x, x.y, x.z, x.w}, ys[] = {y.x, y.y, y.z, y.w};
            for (int i = 0; i < 16; i++)
                sums[i / 4][i % 4] = fmaf(xs[i / 4], ys[i % 4], sums[i / 4][i % 4]);
        }
        __syncthreads();
    }
    d += (blockIdx.y * TILE + row) * N + blockIdx.x * TILE + column;
    for (int i = 0; i < 16; i++)
        d[i / 4 * N + i % 4] = sums[i / 4][i % 4];
}

/** A 16x16 fragment for each of 16 warps. Only B is padded. */
__global__ void wmma(const half *a, const half *b, float *d)
{
    namespace w = nvcuda::wmma;
    __shared__ __align__(32) half as[TILE][DEPTH], bs[DEPTH][TILE + 8];
    int t = threadIdx.x, row = t / 128 * 16, column = t / 32 % 4 * 16;
    a += blockIdx.y * TILE * N, b += blockIdx.x * TILE;
    w::fragment<w::matrix_a, 16, 16, 16, half, w::row_major> x;
    w::fragment<w::matrix_b, 16, 16, 16, half, w::row_major> y;
    w::fragment<w::accumulator, 16, 16, 16, float> sums;
    w::fill_fragment(sums, 0);
    for (int k0 = 0; k0 < N; k0 += DEPTH) {
        *(half2 *)&as[t / 8][t % 8 * 2] = *(const half2 *)&a[t / 8 * N + k0 + t % 8 * 2];
        *(half2 *)&bs[t / 32][t % 32 * 2] = *(const half2 *)&b[(k0 + t / 32) * N + t % 32 * 2];
        __syncthreads();
        w::load_matrix_sync(x, as[row], DEPTH);
        w::load_matrix_sync(y, &bs[0][column], TILE + 8);
        w::mma_sync(sums, x, y, sums);
        __syncthreads();
    }
    d += (blockIdx.y * TILE + row) * N + blockIdx.x * TILE + column;
    w::store_matrix_sync(d, sums, N, w::mem_row_major);
}

template <bool async> static __device__ void copy(half *to, const half *from)
{
    if (async)
        __pipeline_memcpy_async(to, from, sizeof(int4));
    else
        *(int4 *)to = *(const int4 *)from;
}

/** ldmatrix and mma.sync, with a 16x64 strip for each of 4 warps and no swizzle. */
template <bool async> static __device__ void strips(const half *a, const half *b, float *d)
{
    __shared__ __align__(16) half as[TILE][DEPTH], bs[DEPTH][TILE];
    int t = threadIdx.x, lane = t % 32, row = t / 32 * 16;
    a += blockIdx.y * TILE * N, b += blockIdx.x * TILE;
    float sums[8][4] = {};
    for (int k0 = 0; k0 < N; k0 += DEPTH) {
        copy<async>(&as[t / 2][t % 2 * 8], &a[t / 2 * N + k0 + t % 2 * 8]);
        copy<async>(&bs[t / 8][t % 8 * 8], &b[(k0 + t / 8) * N + t % 8 * 8]);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        unsigned x[4], y[2];
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                     : "l"(__cvta_generic_to_shared(&as[row + lane % 16][lane / 16 * 8])));
        for (int j = 0; j < 8; j++) {
            asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                         : "=r"(y[0]), "=r"(y[1])
                         : "l"(__cvta_generic_to_shared(&bs[lane % 16][j * 8])));
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
                : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
        }
        __syncthreads();
    }
    d += (blockIdx.y * TILE + row + lane / 4) * N + blockIdx.x * TILE + lane % 4 * 2;
    for (int j = 0; j < 8; j++) {
        *(float2 *)&d[j * 8] = {sums[j][0], sums[j][1]};
        *(float2 *)&d[8 * N + j * 8] = {sums[j][2], sums[j][3]};
    }
}

__global__ void mma(const half *a, const half *b, float *d) { strips<false>(a, b, d); }

__global__ void mma_async(const half *a, const half *b, float *d) { strips<true>(a, b, d); }

/** One element for each thread. ptxas merges four neighbouring loads of A into one. */
__global__ void merged(const float *a, const float *b, float *d)
{
    __shared__ float as[32][32], bs[32][32];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
    float sum = 0;
    for (int k0 = 0; k0 < N; k0 += 32) {
        as[y][x] = a[row * N + k0 + x];
        bs[y][x] = b[(k0 + y) * N + column];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum = fmaf(as[y][k], bs[k][x], sum);
        __syncthreads();
    }
    d[row * N + column] = sum;
}

int main(void)
{
    float *a, *b, *d;
    size_t bytes = sizeof(float) * N * N;
    cudaMalloc(&a, bytes), cudaMalloc(&b, bytes), cudaMalloc(&d, bytes);
    cudaMemset(a, 0, bytes), cudaMemset(b, 0, bytes);
    dim3 grid(N / TILE, N / TILE);
    simt<<<grid, 256>>>(a, b, d);
    wmma<<<grid, 512>>>((half *)a, (half *)b, d);
    mma<<<grid, 128>>>((half *)a, (half *)b, d);
    mma_async<<<grid, 128>>>((half *)a, (half *)b, d);
    merged<<<dim3(N / 32, N / 32), dim3(32, 32)>>>(a, b, d);
    return cudaDeviceSynchronize() != cudaSuccess;
}
