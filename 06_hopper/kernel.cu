/**
 * @file
 * A whole GEMM for Hopper. The policy picks the load path here. Compile it for sm_90a.
 */
#include "hopper_policies.h"

#ifndef POLICY
/** The policy, if the command line names none. */
#define POLICY hopper_f16_fast
#endif
#include "../policies/chosen_policy.h"

#include "hopper_rules.h"
#include "producer.cuh"
#include "thread_copy.cuh"
#include "tma_ring.cuh"

static_assert(!hopper_refusal(POLICY).why, "illegal policy: make check-layer 6 says why");

/** Computes q.d. The TMA reads the maps where they lie, which __grid_constant__ allows. */
extern "C" __global__ void __launch_bounds__(hopper_threads(POLICY), 1)
    __cluster_dims__(POLICY.cluster, 1, 1)
        hopper_gemm(const __grid_constant__ struct tma_maps maps, struct problem q,
                    struct hopper_record record)
{
    extern __shared__ __align__(SWIZZLE_PERIOD) char shared[];
    constexpr struct policy p = POLICY;
    int thread = (int)(threadIdx.x % (unsigned)hopper_threads(p));
    struct hopper_job job = {&maps, as_multiplied(p, q), {}, 1, record, true, shared};
    if (p.load_path != THREAD_COPY)
        ring_init(p, shared, &maps, shape_of(job.q), thread);
    if (p.load_path != WARP_SPECIALIZED)
        job_start(p, &job);
    switch (p.load_path) {
    case THREAD_COPY: thread_copy_block(p, &job, thread); break;
    case TMA_RING: tma_ring_block(p, &job, thread); break;
    default: producer_block(p, &job, thread);
    }
}
