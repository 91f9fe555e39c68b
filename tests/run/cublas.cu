/**
 * @file
 * The cuBLAS stand-in against three loops, on small integers, where every type is exact.
 */
#include "check.cuh"

#include <algorithm>
#include <cmath>
#include <cublas_v2.h>

enum { M = 37, N = 19, K = 45, LD = 52, SIZE = LD * LD };

static cublasHandle_t handle;

template <class T> T *matrix(int seed, int size = SIZE)
{
    T *data;
    cudaMallocManaged(&data, size * sizeof(T));
    for (int i = 0; i < size; i++)
        data[i] = T(float((i * i / 7 + i * seed) % 5 - 2));
    return data;
}

template <class T> float element(const T *data, cublasOperation_t op, int row, int column)
{
    return float(op == CUBLAS_OP_N ? data[row + column * LD] : data[column + row * LD]);
}

/** Whether C is now 2 op(A) op(B) - old inside its M x N, and untouched outside. */
template <class In, class Out>
bool is_product(cublasOperation_t op_a, cublasOperation_t op_b, const In *a, const In *b,
                const Out *old, const Out *c)
{
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < SIZE; i++) {
        int row = i % LD, column = i / LD;
        float sum = 0;
        for (int k = 0; k < K; k++)
            sum += element(a, op_a, row, k) * element(b, op_b, k, column);
        right &= float(c[i]) == (row < M && column < N ? 2 * sum - float(old[i]) : float(old[i]));
    }
    return right;
}

/** Tries a call with each operand plain and transposed. */
template <class In, class Out, class Scalar, class Call> bool in_all_layouts(Call call)
{
    In *a = matrix<In>(1), *b = matrix<In>(2);
    Scalar alpha = Scalar(2.0f), beta = Scalar(-1.0f);
    bool right = true;
    for (cublasOperation_t op_a : {CUBLAS_OP_N, CUBLAS_OP_T})
        for (cublasOperation_t op_b : {CUBLAS_OP_N, CUBLAS_OP_T}) {
            Out *c = matrix<Out>(3);
            int status = call(handle, op_a, op_b, M, N, K, &alpha, a, LD, b, LD, &beta, c, LD);
            right &= noted(status) == 0 && noted(is_product(op_a, op_b, a, b, matrix<Out>(3), c));
        }
    return right;
}

template <class In, class Out, class Scalar, class Compute>
bool gemm_ex(cudaDataType in, cudaDataType out, Compute compute)
{
    return in_all_layouts<In, Out, Scalar>([=](auto h, auto op_a, auto op_b, int m, int n, int k,
                                               auto alpha, auto a, int lda, auto b, int ldb,
                                               auto beta, auto c, int ldc) {
        return cublasGemmEx(h, op_a, op_b, m, n, k, alpha, a, in, lda, b, in, ldb, beta, c, out,
                            ldc, compute, CUBLAS_GEMM_DEFAULT);
    });
}

static void types()
{
    typedef __nv_bfloat16 bf16;
    CHECK(in_all_layouts<float, float, float>(cublasSgemm));
    CHECK(in_all_layouts<double, double, double>(cublasDgemm));
    CHECK(in_all_layouts<half, half, half>(cublasHgemm));
    CHECK(gemm_ex<half, half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F));
    CHECK(gemm_ex<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F));
    CHECK(gemm_ex<bf16, bf16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F));
    CHECK(gemm_ex<bf16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F));
    CHECK(gemm_ex<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32));
    if (ON_STAND_IN) /* the library has no kernel for int8 at this size, as at many others */
        CHECK(gemm_ex<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I));
    CHECK(in_all_layouts<signed char, float, float>([](auto h, auto op_a, auto op_b, int m, int n,
                                                       int k, auto alpha, auto a, int lda, auto b,
                                                       int ldb, auto beta, auto c, int ldc) {
        return cublasSgemmEx(h, op_a, op_b, m, n, k, alpha, a, CUDA_R_8I, lda, b, CUDA_R_8I, ldb,
                             beta, c, CUDA_R_32F, ldc);
    }));
}

template <class T, class Call> bool by_strides(Call call)
{
    T *a = matrix<T>(1, 2 * SIZE), *b = matrix<T>(2), *c = matrix<T>(3, 2 * SIZE);
    T *old = matrix<T>(3, 2 * SIZE), alpha = T(2.0f), beta = T(-1.0f);
    return call(handle, CUBLAS_OP_N, CUBLAS_OP_T, M, N, K, &alpha, a, LD, SIZE, b, LD, 0, &beta, c,
                LD, SIZE, 2) == 0 &&
           is_product(CUBLAS_OP_N, CUBLAS_OP_T, a, b, old, c) &&
           is_product(CUBLAS_OP_N, CUBLAS_OP_T, a + SIZE, b, old + SIZE, c + SIZE);
}

/** The call is captured before its arrays of pointers are filled in. */
template <class T, class Call> bool by_pointers(Call call)
{
    T **lists, alpha = T(2.0f), beta = T(-1.0f);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaMallocManaged(&lists, 6 * sizeof *lists);
    WORKS(cudaStreamCreate(&stream));
    WORKS(cublasSetStream(handle, stream));
    WORKS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    WORKS(call(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, lists, LD, lists + 2, LD, &beta,
               lists + 4, LD, 2));
    WORKS(cudaStreamEndCapture(stream, &graph));
    WORKS(cublasSetStream(handle, nullptr));
    for (int i = 0; i < 6; i++)
        lists[i] = matrix<T>(i);
    WORKS(cudaGraphInstantiate(&runnable, graph, 0));
    WORKS(cudaGraphLaunch(runnable, stream));
    WORKS(cudaStreamSynchronize(stream));
    return is_product(CUBLAS_OP_T, CUBLAS_OP_N, lists[0], lists[2], matrix<T>(4), lists[4]) &&
           is_product(CUBLAS_OP_T, CUBLAS_OP_N, lists[1], lists[3], matrix<T>(5), lists[5]);
}

static void batches()
{
    CHECK(by_strides<float>(cublasSgemmStridedBatched));
    CHECK(by_strides<double>(cublasDgemmStridedBatched));
    CHECK(by_strides<half>(cublasHgemmStridedBatched));
    CHECK(by_pointers<float>(cublasSgemmBatched));
    CHECK(by_pointers<double>(cublasDgemmBatched));
    CHECK(by_pointers<half>(cublasHgemmBatched));
}

/** Where element i of a vector is. */
static int place(int i, int length, int increment)
{
    return (increment < 0 ? i - (length - 1) : i) * increment;
}

template <class T, class Call> bool gemv(Call call, cublasOperation_t op, int incx, int incy)
{
    T *a = matrix<T>(1), *x = matrix<T>(2), *y = matrix<T>(3), *wanted = matrix<T>(3);
    T alpha = 2, beta = -1;
    int rows = op == CUBLAS_OP_N ? M : N, columns = M + N - rows;
    for (int i = 0; i < rows; i++) {
        T sum = 0, &result = wanted[place(i, rows, incy)];
        for (int j = 0; j < columns; j++)
            sum += element(a, op, i, j) * x[place(j, columns, incx)];
        result = alpha * sum + beta * result;
    }
    return call(handle, op, M, N, &alpha, a, LD, x, incx, &beta, y, incy) == 0 &&
           cudaDeviceSynchronize() == cudaSuccess && std::equal(y, y + SIZE, wanted);
}

static void vectors()
{
    for (cublasOperation_t op : {CUBLAS_OP_N, CUBLAS_OP_T}) {
        CHECK(gemv<float>(cublasSgemv, op, 1, 1) && gemv<float>(cublasSgemv, op, -2, 3));
        CHECK(gemv<double>(cublasDgemv, op, 3, -1));
    }
}

/** alpha * a * b + beta * c, as the first element of a product that is otherwise of zeros. */
static float scalar_gemm(float alpha, float a, float b, float beta, float c, int m = 4, int n = 4,
                         int k = 4)
{
    struct {
        float a[16], b[16], c[16], alpha, beta;
    } host = {{a}, {b}, {c}, alpha, beta}, *device;
    cublasPointerMode_t mode;
    cudaMalloc(&device, sizeof host);
    WORKS(cublasSetVector(sizeof host / sizeof(float), sizeof(float), &host, 1, device, 1));
    WORKS(cublasGetPointerMode(handle, &mode));
    auto *scalars = mode == CUBLAS_POINTER_MODE_HOST ? &host : device;
    WORKS(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &scalars->alpha, device->a, 4,
                      device->b, 4, &scalars->beta, device->c, 4));
    WORKS(cublasGetVector(1, sizeof(float), device->c, 1, &c, 1));
    return noted(c);
}

static void rules()
{
    float one = 1, *x = matrix<float>(1);
    cublasOperation_t plain = CUBLAS_OP_N;
    WORKS(cublasSgemm(handle, plain, plain, 0, 4, 4, &one, nullptr, 1, x, 4, &one, nullptr, 1));
    CHECK(cublasSetStream(nullptr, 0) == CUBLAS_STATUS_NOT_INITIALIZED);

    CHECK(scalar_gemm(0, NAN, NAN, 2, 7) == 14);
    WORKS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    CHECK(scalar_gemm(2, 3, 5, 0, NAN) == 30);
    CHECK(std::isnan(scalar_gemm(0, NAN, NAN, 2, 7)) && scalar_gemm(0, NAN, NAN, 2, 7, 1) == 14);

    const float fine = 1 + 0x3p-12f;
    CHECK(scalar_gemm(1, fine, 1, 0, 0) == fine);
    WORKS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    CHECK(scalar_gemm(1, fine, 1, 0, 0) == 1 + 0x1p-10f);
    CHECK(scalar_gemm(1, fine, 1, 0, 0, 1) == fine && scalar_gemm(1, fine, 1, 0, 0, 4, 1) == fine);
    CHECK(scalar_gemm(1, fine, 1, 0, 0, 4, 4, 1) == fine);
}

/** With an argument, it makes a mistake instead. */
int main(int argc, char **)
{
    WORKS(cublasCreate(&handle));
    if (argc > 1) {
        float one = 1, *x = matrix<float>(1, 16), *y = matrix<float>(1, 15);
        cublasOperation_t plain = CUBLAS_OP_N;
        if (cublasSgemm(handle, plain, plain, 8, 4, 4, &one, x, 8, x, 4, &one, x, 4) ==
            CUBLAS_STATUS_INVALID_VALUE)
            puts("invalid value");
        return cublasSgemm(handle, plain, plain, 4, 4, 4, &one, y, 4, x, 4, &one, x, 4); // short A
    }
    types();
    batches();
    vectors();
    rules();
    WORKS(cublasDestroy(handle));
    return report_checks();
}
