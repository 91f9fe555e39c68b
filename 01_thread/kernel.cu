/**
 * @file
 * A GEMM made of nothing but threads. Each takes one tile of A * B + C, and reads its fragments
 * straight from global memory. Choose a policy with -DPOLICY='thread_policies[n]'.
 */
#include "../common/memory.cuh"
#include "mma_dp4a.cuh"
#include "mma_generic.cuh"
#include "mma_half2.cuh"
#include "thread_policies.h"

#ifndef POLICY
/** The policy, if the command line names none. */
#define POLICY thread_policies[0]
#endif
static_assert(!thread_refusal(POLICY).why, "illegal policy: make check-layer 1 says why");

/** c += a * b, in the form that the policy allows. */
TT_DEVICE void thread_mma(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b)
{
    switch (thread_form_of(p)) {
    case GENERIC: mma_generic(p, c, a, b, false); break;
    case HALF2_OUTER: mma_half2_outer(p, c, a, b); break;
    case HALF2_INNER: mma_half2_inner(p, c, a, b); break;
    case DP4A: mma_dp4a(p, c, a, b); break;
    }
}

/** Row t of `registers` receives thread t's fragment of a * b + c, in register order. */
extern "C" __global__ void thread_gemm(struct matrix a, struct matrix b, struct matrix c,
                                       struct matrix registers)
{
    constexpr struct thread_policy p = POLICY;
    struct shape problem = {a.rows, b.columns, a.columns};
    int thread = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (thread >= thread_tiles(p, problem))
        return;
    struct coord origin = thread_origin(p, problem, thread);
    a = matrix_from(known_as(p.in, p.layout_a, a), at(origin.row, 0));
    b = matrix_from(known_as(p.in, p.layout_b, b), at(0, origin.column));
    c = matrix_from(known_as(p.acc, p.layout_c, c), origin);

    uint32_t a_fragment[MAX_WORDS] = {0}, b_fragment[MAX_WORDS] = {0}, sums[MAX_WORDS] = {0};
    TT_UNROLL
    for (int e = 0; e < p.tile.m * p.tile.n; e++) {
        struct coord place = at(e / p.tile.n, e % p.tile.n);
        register_set(p.acc, sums, c_index(p, place), load_or_zero(c, place));
    }
    TT_NO_UNROLL
    for (int k0 = 0; k0 < problem.k; k0 += p.tile.k) {
        TT_UNROLL
        for (int k = 0; k < p.tile.k; k++) {
            TT_UNROLL
            for (int i = 0; i < p.tile.m; i++)
                register_set(p.in, a_fragment, a_index(p, i, k), load_or_zero(a, at(i, k0 + k)));
            TT_UNROLL
            for (int j = 0; j < p.tile.n; j++)
                register_set(p.in, b_fragment, b_index(p, k, j), load_or_zero(b, at(k0 + k, j)));
        }
        thread_mma(p, sums, a_fragment, b_fragment);
    }
    dump_registers(p.acc, registers, thread, sums, p.tile.m * p.tile.n);
}
