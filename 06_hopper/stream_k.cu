/**
 * @file
 * Stream-K for Hopper. A cluster takes the place of layer 5's block, and its segments are just
 * items of work, of which some end in the fix-up. Compile it for sm_90a.
 */
#include "hopper_policies.h"

#ifndef POLICY
/** The policy, if the command line names none. */
#define POLICY hopper_f16_fast
#endif
#include "../policies/chosen_policy.h"

#include "hopper_rules.h"
#include "producer.cuh"

static_assert(!hopper_stream_refusal(POLICY).why, "illegal policy: make check-layer 6 says why");

/** Computes q.d, with stream.blocks clusters. */
extern "C" __global__ void __launch_bounds__(hopper_threads(POLICY), 1)
    __cluster_dims__(POLICY.cluster, 1, 1)
        hopper_stream_k(const __grid_constant__ struct tma_maps maps, struct problem q,
                        struct stream stream, struct fixup fixup)
{
    extern __shared__ __align__(SWIZZLE_PERIOD) char shared[];
    constexpr struct policy p = POLICY;
    int thread = (int)(threadIdx.x % (unsigned)hopper_threads(p));
    struct hopper_job job = {&maps, as_multiplied(p, q), {}, 1, {}, true, shared, true, stream,
                             fixup};
    ring_init(p, shared, &maps, shape_of(job.q), thread);
    producer_block(p, &job, thread);
}
