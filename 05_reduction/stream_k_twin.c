/**
 * @file
 * The twin of stream_k.cu.
 */
#include "stream_k_twin.h"

/** `monotonic` makes OpenMP start blocks in order. */
static void gemm_stream_twin(struct gemm_policy p, struct twin_grid grid, struct problem q,
                             struct stream s, struct fixup f)
{
    int warps = warp_count(p.block), words = accumulator_words(p.block.warp);
#pragma omp parallel for num_threads(grid.sms) schedule(monotonic : dynamic)
    for (int index = 0; index < grid.blocks; index++) {
        int number = index % s.blocks;
        struct slice mine = segments_in_grid(s, index);
        for (int i = mine.begin; i < mine.end; i++) {
            struct block block = start_block(grid, index); /* a segment's variables end with it */
            struct segment segment = segment_of(s, number, i);
            struct coord origin = block_origin(p.block, shape_of(q), segment.tile);
            struct slice k =
                needed_slice_twin(p.epilogue, output_params_of_twin(p.epilogue, q),
                                  segment_slice(segment, p.block.tile.k, shape_of(q).k));

            struct warp_registers *acc = each_warp(&block, sizeof *acc);
            mainloop_twin(p.block, acc, q.a, q.b, origin, k, block);
            if (finishes(s, segment)) {
                if (segment.peers > 0)
                    for (int warp = 0; warp < warps; warp++)
                        add_peers_twin(p.block.warp.acc, f, number * warps + warp, warps,
                                       segment.peers, &acc[warp], words);
                struct output *out = each_thread(&block, sizeof *out);
                for (int thread = 0; thread < block.threads; thread++)
                    out[thread] = output_of_twin(p, q, origin, thread);
                epilogue_twin(p, out, acc, block, (struct matrix){0});
            } else {
                struct warp_registers *sums = each_warp(&block, sizeof *sums);
                for (int warp = 0; warp < warps; warp++) {
                    for (int lane = 0; lane < WARP_SIZE; lane++)
                        add_accumulators_twin(p.block.warp.acc, sums[warp].lane[lane],
                                              acc[warp].lane[lane],
                                              accumulator_count(p.block.warp));
                    leave_sums_twin(f, number * warps + warp, &sums[warp], words);
                }
            }
            /* __syncthreads(), write after read: this segment's reads have ended. */
        }
    }
}

/* ---- What a launcher does for the kernels ---- */

bool stream_k_twin(struct gemm_policy p, int blocks, struct problem given, char *workspace,
                   struct error *error)
{
    struct scratch scratch = {0};
    struct problem q = packed_problem(&scratch, p, given);
    struct fixup f = fixup_in(&scratch, workspace, blocks * warp_count(p.block));
    struct stream s = stream_over(p.block, shape_of(q), blocks);
    struct twin_grid grid = launch_grid(&scratch, grid_blocks(s), thread_count(p.block));
    gemm_stream_twin(p, grid, q, s, f);
    unpack_problem(&scratch, q, given);
    return free_scratch(&scratch, error);
}
