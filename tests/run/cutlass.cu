/**
 * @file
 * CUTLASS's device GEMMs, on a problem that ends in the middle of a tile in every direction. Each
 * is held to a float64 reference, and prints a digest of D to compare with an H100's.
 */
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_splitk_parallel.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

namespace arch = cutlass::arch;
namespace device = cutlass::gemm::device;
using cutlass::half_t;
using cutlass::gemm::GemmShape;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
using Swizzle = cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>;
template <int width>
using Scaling = cutlass::epilogue::thread::LinearCombination<float, width, float, float>;

using Simt = device::Gemm<float, RowMajor, float, RowMajor, float, RowMajor>;
using Wmma = device::Gemm<half_t, RowMajor, half_t, ColumnMajor, float, RowMajor, float,
                          arch::OpClassWmmaTensorOp, arch::Sm70, GemmShape<64, 64, 32>,
                          GemmShape<32, 32, 32>, GemmShape<16, 16, 16>, Scaling<4>, Swizzle, 2>;
using Sm80 = device::Gemm<half_t, RowMajor, half_t, RowMajor, float, RowMajor, float,
                          arch::OpClassTensorOp, arch::Sm80, GemmShape<128, 128, 32>,
                          GemmShape<64, 64, 32>, GemmShape<16, 8, 16>, Scaling<4>, Swizzle, 3>;
using Serial =
    device::Gemm<half_t, ColumnMajor, half_t, ColumnMajor, float, RowMajor, float,
                 arch::OpClassTensorOp, arch::Sm80, GemmShape<64, 64, 32>, GemmShape<32, 32, 32>,
                 GemmShape<16, 8, 16>, Scaling<4>, Swizzle, 3, 8, 8, true>;
using Parallel =
    device::GemmSplitKParallel<float, ColumnMajor, float, RowMajor, float, RowMajor, float,
                               arch::OpClassSimt, arch::Sm70, GemmShape<64, 64, 8>,
                               GemmShape<32, 32, 8>, GemmShape<1, 1, 1>, Scaling<1>>;

enum { M = 136, N = 152, K = 200 };

/* Powers of two, so that it does not matter whether ptxas fuses the epilogue's multiply and add. */
static const float ALPHA = 2, BETA = -0.5F;

static void require(bool condition, const char *name, const char *what)
{
    if (!condition) {
        fprintf(stderr, "%s: %s\n", name, what);
        exit(1);
    }
}

/** A matrix of numbers between -1 and 1, on the host and on the device. */
template <typename Element, typename Layout> struct Matrix {
    Layout layout;
    std::vector<Element> host;
    Element *data = nullptr;

    Matrix(int rows, int columns, uint32_t seed) : layout(Layout::packed({rows, columns}))
    {
        for (int i = 0; i < rows * columns; i++) {
            seed = seed * 747796405 + 1;
            host.push_back(Element((float)(seed >> 8) * 0x1p-23F - 1));
        }
        cudaMalloc(&data, bytes());
        cudaMemcpy(data, host.data(), bytes(), cudaMemcpyHostToDevice);
    }
    ~Matrix() { cudaFree(data); }
    size_t bytes() const { return host.size() * sizeof(Element); }
    double at(int row, int column) const { return (float)host[layout({row, column})]; }
    cutlass::TensorRef<Element, Layout> view() const { return {data, layout}; }
};

template <typename Gemm> static void run(const char *name, int slices)
{
    Matrix<typename Gemm::ElementA, typename Gemm::LayoutA> a(M, K, 1);
    Matrix<typename Gemm::ElementB, typename Gemm::LayoutB> b(K, N, 2);
    Matrix<float, RowMajor> c(M, N, 3), d(M, N, 4);
    typename Gemm::Arguments arguments({M, N, K}, a.view(), b.view(), c.view(), d.view(),
                                       {ALPHA, BETA}, slices);
    void *workspace = nullptr;
    cudaMalloc(&workspace, Gemm::get_workspace_size(arguments));
    require(Gemm()(arguments, workspace) == cutlass::Status::kSuccess, name, "it did not launch");
    require(cudaMemcpy(d.host.data(), d.data, d.bytes(), cudaMemcpyDeviceToHost) == cudaSuccess,
            name, "it did not finish");
    cudaFree(workspace);

    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++) {
            double exact = BETA * c.at(i, j);
            for (int k = 0; k < K; k++)
                exact += ALPHA * a.at(i, k) * b.at(k, j);
            require(fabs(d.at(i, j) - exact) < 1e-3, name, "D is wrong");
        }
    }
    unsigned long long digest = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < d.bytes(); i++)
        digest = (digest ^ ((const uint8_t *)d.host.data())[i]) * 0x100000001b3;
    printf("%s %016llx\n", name, digest);
}

int main(void)
{
    run<Simt>("simt", 1);
    run<Wmma>("wmma", 1);
    run<Sm80>("sm80", 1);
    run<Serial>("split_k_serial", 3);
    run<Parallel>("split_k_parallel", 3);
    return 0;
}
