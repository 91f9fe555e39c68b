/**
 * @file
 * Parallel split-K for Hopper. A slice is just more items of work, stored unscaled in the
 * workspace; layer 5's ReduceSplitK then adds them. Compile it for sm_90a.
 */
#include "hopper_policies.h"

#ifndef POLICY
/** The policy, if the command line names none. */
#define POLICY hopper_f16_square
#endif
#include "../policies/chosen_policy.h"

#include "../05_reduction/reduce_split_k.cuh"
#include "hopper_rules.h"
#include "producer.cuh"

static_assert(!hopper_split_refusal(POLICY).why, "illegal policy: make check-layer 6 says why");

/** Fills the workspace, which is what maps.d describes. */
extern "C" __global__ void __launch_bounds__(hopper_threads(POLICY), 1)
    __cluster_dims__(POLICY.cluster, 1, 1)
        hopper_slices(const __grid_constant__ struct tma_maps maps, struct problem q, int slices)
{
    extern __shared__ __align__(SWIZZLE_PERIOD) char shared[];
    constexpr struct policy whole = POLICY, p = hopper_partial_policy(POLICY);
    int thread = (int)(threadIdx.x % (unsigned)hopper_threads(p));
    struct hopper_job job = {&maps, as_multiplied(p, q), {}, slices, {}, true, shared};
    ring_init(p, shared, &maps, shape_of(job.q), thread);
    /* ReduceSplitK is not admitted: its blocks would all crowd onto the few idle multiprocessors.
     */
    pdl_wait();

    job_read_scalars(whole, &job);
    producer_block(p, &job, thread);
}
