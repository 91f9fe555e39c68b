/**
 * @file
 * Parallel split-K: a GEMM for each slice, and then ReduceSplitK. No block waits for another, at
 * the price of a workspace that grows with the slices, and a second launch.
 */
#include "../policies/chosen_policy.h"

#include "../03_threadblock/mainloop.cuh"
#include "../04_epilogue/epilogue.cuh"
#include "reduce_split_k.cuh"

static_assert(!split_refusal(gemm_policy_of(POLICY), PARALLEL).why,
              "illegal policy: make check-layer 5 says why");

/** Block (x, y) stores tile x of slice y, unscaled, in that slice's part of the workspace. */
extern "C" __global__ void __launch_bounds__(thread_count(POLICY.block),
                                             max_of(POLICY.block.min_blocks, 1))
    gemm_slices(struct problem q, struct matrix workspace)
{
    extern __shared__ __align__(BANK_ROW_BYTES) char shared[];
    constexpr struct gemm_policy whole = gemm_policy_of(POLICY),
                                 p = partial_policy(gemm_policy_of(POLICY));
    pdl_wait();
    pdl_launch_dependents();

    struct split split = {PARALLEL, (int)gridDim.y};
    int thread = thread_index(p.block), z = (int)blockIdx.y;
    struct coord origin = block_origin(p.block, shape_of(q), (int)blockIdx.x);
    struct slice k = needed_slice(whole.epilogue, output_params_of(whole.epilogue, q),
                                  slice_of(p, split, shape_of(q).k, z));

    uint32_t acc[MAX_WORDS] = {0};
    mainloop(p.block, acc, q.a, q.b, origin, k, shared, thread);

    q.d.data = workspace.data;
    q.d.ld = workspace.ld;
    q.d.columns =
        (int)round_up(q.d.columns, whole.epilogue.vector_out); /* all that ReduceSplitK loads */
    struct output out = output_of(p, q, origin, thread);
    add_pointer_offset(&out.destination, (int64_t)z * q.d.rows * workspace.ld);
    struct matrix no_record = {};
    epilogue(p, out, acc, shared, thread, no_record);
}
