/**
 * @file
 * Layer 6 in an ordinary program: three tensor maps and a launch, for a times table.
 * Run it with `make demo`, or on an H100 with `nvcc -arch=compute_90a -code=sm_90a demo.cu -lcuda`.
 */
#include "../common/demo.cuh"
#include "kernel.cu"

#include <cuda.h>

/** A row-major f16 matrix of zeros. */
static struct matrix half_matrix(int rows, int columns)
{
    return dense_matrix(demo_matrix(ROW_MAJOR, rows, columns).data, F16, ROW_MAJOR, rows, columns);
}

/** One of its elements. */
static __half *half_at(struct matrix m, int row, int column)
{
    return (__half *)address_of(m, at(row, column));
}

/** Tells the TMA where a matrix is, and what box of it one copy moves. It is a batch of one. */
static void describe(struct tma_map *map, struct matrix m, struct boxes b)
{
    cuuint64_t sizes[] = {(cuuint64_t)m.columns, (cuuint64_t)m.rows, 1};
    cuuint64_t strides[] = {2 * sizes[0], 2 * sizes[0] * sizes[1]};
    cuuint32_t box[] = {(cuuint32_t)box_columns(b), (cuuint32_t)b.rows, 1}, steps[] = {1, 1, 1};
    if (cuTensorMapEncodeTiled((CUtensorMap *)map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 3, m.data,
                               sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                               CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        demo_check(cudaErrorInvalidValue);
}

int main(void)
{
    constexpr struct policy p = POLICY;
    struct shape s = {128, 16, 72};
    struct problem q = {half_matrix(s.m, s.k), half_matrix(s.k, s.n)};
    q.c = q.d = half_matrix(s.m, s.n);
    q.alpha.bits = demo_bits(1);
    for (int i = 0; i < s.m; i++)
        *half_at(q.a, i, s.k - 1) = __int2half_rn(i);
    for (int j = 0; j < s.n; j++)
        *half_at(q.b, s.k - 1, j) = __int2half_rn(j);

    struct tma_maps maps;
    describe(&maps.a, q.a, copy_boxes(p, OPERAND_A));
    describe(&maps.b, q.b, copy_boxes(p, OPERAND_B));
    describe(&maps.d, q.d, output_boxes(p));
    demo_check(cudaFuncSetAttribute(hopper_gemm, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    hopper_bytes(p)));
    struct hopper_record no_record = {};
    hopper_gemm<<<p.cluster, hopper_threads(p), hopper_bytes(p)>>>(maps, q, no_record);
    demo_check(cudaDeviceSynchronize());

    printf("D(0, 0) = %g, D(5, 2) = %g, D(127, 15) = %g\n", __half2float(*half_at(q.d, 0, 0)),
           __half2float(*half_at(q.d, 5, 2)), __half2float(*half_at(q.d, 127, 15)));
    return 0;
}
