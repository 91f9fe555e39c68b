/**
 * @file
 * CUTLASS's own 2.x GEMMs, as peers: the fastest tiles that we found for each operator. They are
 * built into a library of their own, which the benchmark opens if it is there.
 */
#include <cutlass/gemm/device/gemm.h>

/** @cond */
using cutlass::half_t;
using cutlass::gemm::GemmShape;
using Rows = cutlass::layout::RowMajor;

template <class T, class Operator, class Arch, class Tile, class Warp, class Instruction,
          int VECTOR, int STAGES>
using Peer = cutlass::gemm::device::Gemm<
    T, Rows, T, Rows, T, Rows, float, Operator, Arch, Tile, Warp, Instruction,
    cutlass::epilogue::thread::LinearCombination<T, VECTOR, float, float>,
    cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<8>, STAGES>;

using Simt = Peer<float, cutlass::arch::OpClassSimt, cutlass::arch::Sm80, GemmShape<256, 128, 8>,
                  GemmShape<64, 64, 8>, GemmShape<1, 1, 1>, 1, 4>;
using Wmma = Peer<half_t, cutlass::arch::OpClassWmmaTensorOp, cutlass::arch::Sm70,
                  GemmShape<128, 256, 32>, GemmShape<64, 64, 32>, GemmShape<16, 16, 16>, 8, 2>;
using Mma = Peer<half_t, cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80,
                 GemmShape<128, 256, 64>, GemmShape<64, 64, 64>, GemmShape<16, 8, 16>, 8, 3>;

template <class Gemm> static bool run(int m, int n, int k, void *a, void *b, void *d)
{
    using T = typename Gemm::ElementA;
    typename Gemm::Arguments arguments({m, n, k}, {(T *)a, k}, {(T *)b, n}, {(T *)d, n},
                                       {(T *)d, n}, {1.0F, 0.0F});
    return Gemm::can_implement(arguments) == cutlass::Status::kSuccess &&
           Gemm()(arguments) == cutlass::Status::kSuccess;
}
/** @endcond */

/** Queues D = A * B, all dense and row-major. `op` is an enum op. */
extern "C" bool cutlass_multiply(int op, int m, int n, int k, void *a, void *b, void *d)
{
    return (op == 0 ? run<Simt> : op == 1 ? run<Wmma> : run<Mma>)(m, n, k, a, b, d);
}
