/**
 * @file
 * Layer 1 in an ordinary program: a 16 x 16 product by four threads, and what the last one holds.
 * Run it with `make demo`, or on a GPU with `nvcc -arch=native demo.cu && ./a.out`.
 */
#include "../common/demo.cuh"
#include "kernel.cu"

int main(void)
{
    constexpr struct thread_policy p = POLICY;
    struct shape s = {16, 16, 4};
    struct matrix a = demo_matrix(p.layout_a, s.m, s.k), b = demo_matrix(p.layout_b, s.k, s.n);
    struct matrix c = demo_matrix(p.layout_c, s.m, s.n);
    struct matrix registers = demo_matrix(ROW_MAJOR, thread_tiles(p, s), p.tile.m * p.tile.n);
    demo_label_product(a, b);

    thread_gemm<<<1, THREADS_PER_BLOCK>>>(a, b, c, registers);
    demo_check(cudaDeviceSynchronize());

    demo_print_row("Thread 3's registers", registers, 3, p.tile.n);
    return 0;
}
