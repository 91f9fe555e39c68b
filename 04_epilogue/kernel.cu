/**
 * @file
 * A whole GEMM: layer 3's main loop, then the epilogue. This is the kernel that `make bench` times.
 */
#include "../policies/chosen_policy.h"

#include "../03_threadblock/mainloop.cuh"
#include "../common/pdl.cuh"
#include "epilogue.cuh"
#include "gemm_rules.h"

static_assert(!gemm_refusal(gemm_policy_of(POLICY)).why,
              "illegal policy: make check-layer 4 says why");

/**
 * Each block computes one tile of D. The grid has a row of blocks for each member of the batch, and
 * a single product is a batch of one. If `strips` has data, it receives every step's buffer.
 */
extern "C" __global__ void __launch_bounds__(thread_count(POLICY.block),
                                             max_of(POLICY.block.min_blocks, 1))
    gemm(struct problem batch, struct matrix strips)
{
    extern __shared__ __align__(BANK_ROW_BYTES) char shared[];
    constexpr struct policy p = POLICY;
    pdl_wait();
    pdl_launch_dependents();

    int thread = thread_index(p.block);
    struct problem q = known_member(gemm_policy_of(p), batch, (int)blockIdx.y);
    struct coord origin = block_origin(p.block, shape_of(q), (int)blockIdx.x);
    struct slice k =
        needed_slice(p.epilogue, output_params_of(p.epilogue, q), whole_k(shape_of(q).k));

    uint32_t acc[MAX_WORDS] = {0};
    mainloop(p.block, acc, q.a, q.b, origin, k, shared, thread);
    /* Again, or the compiler holds the addresses of C and D in registers all through the loop. */
    q = known_member(gemm_policy_of(p), batch, (int)blockIdx.y);
    struct output out = output_of(gemm_policy_of(p), q, origin, thread);
    epilogue(gemm_policy_of(p), out, acc, shared, thread, strips);
}
