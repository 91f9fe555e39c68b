/**
 * @file
 * What cuBLASLt's descriptors hold. Each member has the size of the attribute that sets it.
 */
#pragma once
#include "data_types.h"
#include "include/cublasLt_types.h"

/** A cublasLtMatrixLayout_t: a matrix as it is stored, before any transpose. */
struct lt_layout {
    enum data_type type;
    cublasLtOrder_t order;
    uint64_t rows, columns;
    int64_t ld, stride, plane_offset;
    int32_t batches;
    cublasLtBatchMode_t batch_mode;
};

/** For the bias or Aux: whichever type the matrices imply. */
enum { USUAL_TYPE = -1 };

/** A cublasLtMatmulDesc_t. */
struct lt_operation {
    int32_t compute;
    enum data_type scale_type;
    cublasLtPointerMode_t pointer_mode;
    cublasOperation_t op_a, op_b, op_c;
    cublasFillMode_t fill_mode;
    cublasLtEpilogue_t epilogue;
    int32_t bias_type, aux_type;
    void *bias, *aux;
    int64_t bias_stride, aux_ld, aux_stride, alpha_stride;
    void *a_scale, *b_scale, *c_scale, *d_scale, *aux_scale, *d_out_scale, *d_amax, *aux_amax;
    cublasLtMatmulMatrixScale_t a_scale_mode, b_scale_mode, c_scale_mode, d_scale_mode,
        aux_scale_mode, d_out_scale_mode;
    int8_t fast_sums;
    int32_t sm_count; /**< this and the next change nothing here */
    void *emulation;
};

/** A cublasLtMatmulPreference_t. Only its workspace matters to the stand-in's one algorithm. */
struct lt_preference {
    uint32_t search_mode, reductions, alignments[4];
    float waves;
    uint64_t workspace_bytes, implementations;
};

/** A cublasLtMatmulAlgo_t. Of a tile, the stages or a shape, 0 says that it is undefined. */
struct lt_algorithm {
    uint64_t mark; /**< that it came from the heuristics */
    int32_t id, tile, slices, reduction, swizzle, option, stages;
    uint16_t inner_shape, cluster_shape;
};
