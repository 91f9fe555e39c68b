/**
 * @file
 * A cuBLASLt matmul that a test can adjust, run, and hold to its manual's formula in doubles.
 */
#pragma once
#include "check.cuh"

#include <cmath>
#include <cstring>
#include <cublasLt.h>
#include <cuda_fp8.h>
#include <vector>

/** No two are equal, and each suits fp8. */
enum { M = 48, N = 16, K = 32, PADDING = 16 };

static const cudaDataType F32 = CUDA_R_32F, F64 = CUDA_R_64F, F16 = CUDA_R_16F, BF16 = CUDA_R_16BF,
                          S8 = CUDA_R_8I, S32 = CUDA_R_32I, E4M3 = CUDA_R_8F_E4M3,
                          E5M2 = CUDA_R_8F_E5M2;

/** What the manual advises for Hopper. */
enum { WORKSPACE_BYTES = 32 << 20 };

static cublasLtHandle_t handle;
static void *workspace;

/** Calls a function with a null pointer to the C++ type for a cudaDataType. */
template <class Function> auto with_type(cudaDataType type, Function f)
{
    switch (type) {
    case CUDA_R_64F: return f((double *)nullptr);
    case CUDA_R_16F: return f((half *)nullptr);
    case CUDA_R_16BF: return f((__nv_bfloat16 *)nullptr);
    case CUDA_R_8F_E4M3: return f((__nv_fp8_e4m3 *)nullptr);
    case CUDA_R_8F_E5M2: return f((__nv_fp8_e5m2 *)nullptr);
    case CUDA_R_8I: return f((signed char *)nullptr);
    case CUDA_R_32I: return f((int *)nullptr);
    default: return f((float *)nullptr);
    }
}

/** Small integers, in managed memory. */
struct Array {
    cudaDataType type;
    char *data;
    int bytes; /**< of an element */

    /** Fills it from a seed. */
    Array(cudaDataType type, int count, int seed = 0) : type(type)
    {
        bytes = with_type(type, [](auto *p) { return (int)sizeof *p; });
        cudaMallocManaged(&data, (size_t)count * bytes);
        for (int i = 0; i < count; i++)
            set(i, float((i * i / 7 + i * seed) % 5 - 2));
    }
    /** Rounds a value into an element. */
    void set(int i, float value) const
    {
        with_type(type,
                  [&](auto *p) { ((decltype(p))data)[i] = std::decay_t<decltype(*p)>(value); });
    }
    /** An element's value. */
    double operator[](int i) const
    {
        return with_type(type, [&](auto *p) { return (double)float(((decltype(p))data)[i]); });
    }
};

/** One number in managed memory. */
inline Array number(float value, cudaDataType type = CUDA_R_32F)
{
    Array x(type, 1);
    x.set(0, value);
    return x;
}

/** A padded batch of matrices, and its layout. */
struct Matrix {
    int ld, stride;
    bool by_rows;
    Array elements;
    cublasLtMatrixLayout_t layout;

    /** The size is as stored. */
    Matrix(cudaDataType type, int rows, int columns, bool by_rows, int batches, int seed)
        : ld((by_rows ? columns : rows) + PADDING * seed), stride(ld * M), by_rows(by_rows),
          elements(type, stride * batches, seed)
    {
        WORKS(cublasLtMatrixLayoutCreate(&layout, type, rows, columns, ld));
        set(CUBLASLT_MATRIX_LAYOUT_ORDER, by_rows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL);
        set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batches);
        set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, (int64_t)stride);
    }
    /** Sets an attribute. */
    template <class T> void set(cublasLtMatrixLayoutAttribute_t attribute, T value)
    {
        WORKS(cublasLtMatrixLayoutSetAttribute(layout, attribute, &value, sizeof value));
    }
    /** Where an element is. */
    int index(int batch, int row, int column) const
    {
        return batch * stride + (by_rows ? row * ld + column : column * ld + row);
    }
    /** Its value. */
    double at(int batch, int row, int column) const { return elements[index(batch, row, column)]; }
};

/** The choices that fix a matmul's matrices. */
struct Form {
    cudaDataType a = CUDA_R_32F, b = a, c = a, d = c;
    cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
    cudaDataType scale = CUDA_R_32F;
    bool turn_a = true, turn_b = false, by_rows = false;
    int batches = 1;
};

/** D = 2 op(A) op(B) - C, until a test changes it. */
struct Matmul {
    Form form;
    Matrix a, b, c, d;
    cublasLtMatmulDesc_t operation;
    Array alpha, beta;
    void *pointers[4]; /**< what is passed for A, B, C and D */
    cudaStream_t stream = nullptr;

    /** Makes the matrices and the descriptors. */
    explicit Matmul(Form f = {})
        : form(f), a(f.a, f.turn_a ? K : M, f.turn_a ? M : K, f.by_rows, f.batches, 1),
          b(f.b, f.turn_b ? N : K, f.turn_b ? K : N, f.by_rows, f.batches, 2),
          c(f.c, M, N, f.by_rows, f.batches, 3), d(f.d, M, N, f.by_rows, f.batches, 4),
          alpha(number(2, f.scale)),
          beta(number(-1, f.scale)), pointers{a.elements.data, b.elements.data, c.elements.data,
                                              d.elements.data}
    {
        WORKS(cublasLtMatmulDescCreate(&operation, f.compute, f.scale));
        set(CUBLASLT_MATMUL_DESC_TRANSA, f.turn_a ? CUBLAS_OP_T : CUBLAS_OP_N);
        set(CUBLASLT_MATMUL_DESC_TRANSB, f.turn_b ? CUBLAS_OP_T : CUBLAS_OP_N);
    }
    /** Sets an attribute. */
    template <class T> void set(cublasLtMatmulDescAttributes_t attribute, T value)
    {
        WORKS(cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value));
    }
    /** Asks the heuristics for one algorithm. */
    cublasStatus_t query(cublasLtMatmulHeuristicResult_t *result, int *found, int wanted = 1,
                         size_t workspace_bytes = WORKSPACE_BYTES) const
    {
        cublasLtMatmulPreferenceOpaque_t preference;
        WORKS(cublasLtMatmulPreferenceInit(&preference));
        WORKS(cublasLtMatmulPreferenceSetAttribute(
            &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes, 8));
        return cublasLtMatmulAlgoGetHeuristic(handle, operation, a.layout, b.layout, c.layout,
                                              d.layout, &preference, wanted, result, found);
    }
    /** Starts it. */
    cublasStatus_t start(const cublasLtMatmulAlgo_t *algorithm = nullptr, void *space = nullptr,
                         size_t workspace_bytes = 0) const
    {
        return cublasLtMatmul(handle, operation, alpha.data, pointers[0], a.layout, pointers[1],
                              b.layout, beta.data, pointers[2], c.layout, pointers[3], d.layout,
                              algorithm, space, workspace_bytes, stream);
    }
    /** Runs it as programs do, by the heuristics' algorithm. */
    bool run() const
    {
        cublasLtMatmulHeuristicResult_t result;
        int found = 0;
        return noted(query(&result, &found)) == 0 && found == 1 && result.state == 0 &&
               noted(start(&result.algo, workspace, result.workspaceSize)) == 0 &&
               noted(cudaDeviceSynchronize()) == cudaSuccess;
    }
    /** An element of op(A). */
    double op_a(int batch, int row, int k) const
    {
        return form.turn_a ? a.at(batch, k, row) : a.at(batch, row, k);
    }
    /** An element of op(B). */
    double op_b(int batch, int k, int column) const
    {
        return form.turn_b ? b.at(batch, column, k) : b.at(batch, k, column);
    }
    /** An element of their product. */
    double sum(int batch, int row, int column) const
    {
        double total = 0;
        for (int k = 0; k < K; k++)
            total += op_a(batch, row, k) * op_b(batch, k, column);
        return total;
    }
    /** An element of D, before any epilogue. */
    double plain(int batch, int row, int column) const
    {
        return alpha[0] * sum(batch, row, column) + beta[0] * c.at(batch, row, column);
    }
    /** Whether D is the formula's value, rounded to its type, and its padding is untouched. */
    template <class Formula> bool gives(Formula formula, double tolerance = 0) const
    {
        int count = d.stride * form.batches;
        Array wanted(form.d, count, 4);
        for (int batch = 0; batch < form.batches; batch++)
            for (int e = 0; e < M * N; e++)
                wanted.set(d.index(batch, e % M, e / M), (float)formula(batch, e % M, e / M));
        int wrong = 0;
        for (int i = 0; i < count; i++)
            if (!(fabs(d.elements[i] - wanted[i]) <= tolerance) && !wrong++)
                noted(i), noted(d.elements[i]), noted(wanted[i]);
        return noted(wrong) == 0;
    }
    /** Likewise, with no epilogue. */
    bool gives_plain() const
    {
        return gives([this](int batch, int i, int j) { return plain(batch, i, j); });
    }
};

/** Passes a batch of two as lists of pointers, in reverse. */
inline void list_members(Matmul &x)
{
    Matrix *matrices[] = {&x.a, &x.b, &x.c, &x.d};
    for (int i = 0; i < 4; i++) {
        const Array &all = matrices[i]->elements;
        char **list;
        cudaMallocManaged(&list, 2 * sizeof *list);
        list[0] = all.data + matrices[i]->stride * all.bytes, list[1] = all.data;
        x.pointers[i] = list;
        matrices[i]->set(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, CUBLASLT_BATCH_MODE_POINTER_ARRAY);
    }
}

/** A batch of two. */
inline Form two_of(cudaDataType type)
{
    Form form{type};
    form.batches = 2;
    return form;
}

/** A batch of two with an epilogue, whose x is never 0, and often where GELU bends. */
struct Fused : Matmul {
    enum { AUX_LD = 128, AUX_STRIDE = AUX_LD * N };
    Array bias, aux;

    /** Its bias and Aux serve as inputs or as outputs. */
    explicit Fused(cublasLtEpilogue_t epilogue, Form form = two_of(F32))
        : Matmul(form), bias(bias_type(), 2 * M, 1), aux(form.c, 2 * AUX_STRIDE, 2)
    {
        alpha.set(0, 0.125f), beta.set(0, 0.03125f);
        for (int i = 0; i < c.stride * form.batches; i++)
            c.elements.set(i, i % 3 ? 1 : -1);
        choose(epilogue);
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(AUX_LD));
    }
    /** It follows from the matrices' types. */
    cudaDataType bias_type() const
    {
        bool of_fp8 = form.a == E4M3 || form.a == E5M2;
        return form.c == S8 ? F32 : form.c == F32 && of_fp8 ? BF16 : form.c;
    }
    /** Sets the epilogue, and just the pointers and strides that it uses. */
    void choose(cublasLtEpilogue_t epilogue)
    {
        const int sums = (CUBLASLT_EPILOGUE_DRELU_BGRAD ^ CUBLASLT_EPILOGUE_DRELU) |
                         CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB;
        const int with_aux = CUBLASLT_EPILOGUE_RELU_AUX ^ CUBLASLT_EPILOGUE_RELU;
        set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
        bool has_bias = epilogue & (CUBLASLT_EPILOGUE_BIAS | sums);
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, has_bias ? bias.data : nullptr);
        set(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, int64_t(has_bias ? M : 0));
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, epilogue & with_aux ? aux.data : nullptr);
        set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE,
            int64_t(epilogue & with_aux ? AUX_STRIDE : 0));
    }
    /** An element of Aux, for GELU. */
    double input(int batch, int i, int j) const { return aux[batch * AUX_STRIDE + j * AUX_LD + i]; }
    /** Likewise, for ReLU. */
    bool bit(int batch, int i, int j) const
    {
        return aux.data[(batch * AUX_STRIDE + j * AUX_LD + i) / 8] >> i % 8 & 1;
    }
    /** Whether the bias gradient has so many sums, each of so many terms. */
    template <class Term> bool has_sums(int count, int terms, Term term, double tolerance = 0) const
    {
        bool right = true;
        for (int e = 0; e < form.batches * count; e++) {
            double total = 0;
            for (int t = 0; t < terms; t++)
                total += term(e / count, e % count, t);
            right &= fabs(bias[e / count * M + e % count] - total) <= tolerance;
        }
        return right;
    }
};
