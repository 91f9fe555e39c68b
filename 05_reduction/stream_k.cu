/**
 * @file
 * Stream-K: whole waves of tiles, and then a fixed number of blocks that share what is left evenly.
 * stream_map.h says who has which segments, and fixup.cuh how the segments of one tile meet.
 */
#include "../policies/chosen_policy.h"

#include "../03_threadblock/mainloop.cuh"
#include "../04_epilogue/epilogue.cuh"
#include "../common/pdl.cuh"
#include "fixup.cuh"
#include "split_map.h"

static_assert(!split_refusal(gemm_policy_of(POLICY), STREAM_K).why,
              "illegal policy: make check-layer 5 says why");

/** The grid has grid_blocks(s) blocks. */
extern "C" __global__ void __launch_bounds__(thread_count(POLICY.block),
                                             max_of(POLICY.block.min_blocks, 1))
    gemm_stream(struct problem q, struct stream s, struct fixup f)
{
    extern __shared__ __align__(BANK_ROW_BYTES) char shared[];
    constexpr struct gemm_policy p = gemm_policy_of(POLICY);
    constexpr int warps = warp_count(p.block), words = accumulator_words(p.block.warp);
    pdl_wait();
    pdl_launch_dependents();

    int thread = thread_index(p.block), block = (int)blockIdx.x % s.blocks;
    int slot = block * warps + thread / WARP_SIZE, lane = thread % WARP_SIZE;
    struct slice mine = segments_in_grid(s, (int)blockIdx.x);
    TT_NO_UNROLL
    for (int i = mine.begin; i < mine.end; i++) {
        struct segment segment = segment_of(s, block, i);
        struct coord origin = block_origin(p.block, shape_of(q), segment.tile);
        struct slice k = needed_slice(p.epilogue, output_params_of(p.epilogue, q),
                                      segment_slice(segment, p.block.tile.k, shape_of(q).k));

        uint32_t acc[MAX_WORDS] = {0};
        mainloop(p.block, acc, q.a, q.b, origin, k, shared, thread);
        if (finishes(s, segment)) {
            struct matrix no_record = {};
            if (segment.peers > 0)
                add_peers(p.block.warp.acc, f, slot, warps, segment.peers, acc, words, lane);
            epilogue(p, output_of(p, q, origin, thread), acc, shared, thread, no_record);
        } else {
            /* Adding to +0 changes no result, but frees the main loop from having its accumulators
             * side by side for vector stores: see store_apart(). */
            uint32_t sums[MAX_WORDS] = {0};
            add_accumulators(p.block.warp.acc, sums, acc, accumulator_count(p.block.warp));
            leave_sums(f, slot, sums, words, lane);
        }
        __syncthreads(); /* write after read: the next segment's copies, from this one's reads */
    }
}
