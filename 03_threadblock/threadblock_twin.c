/**
 * @file
 * The twin of kernel.cu.
 */
#include "threadblock_twin.h"

/** Copies a block's shared memory, or its image, word by word. */
static void copy_words_twin(struct block_policy p, char *to, const char *from, int thread)
{
    int words = mainloop_bytes(p) / 4, threads = thread_count(p);
    for (int word = thread; word < words; word += threads)
        element_set(S32, to, word, element_get(S32, from, word));
}

bool threadblock_gemm_twin(struct block_policy p, struct matrix a, struct matrix b,
                           struct matrix accumulators, struct matrix stages, struct error *error)
{
    struct shape problem = {a.rows, b.columns, a.columns};
    struct scratch scratch = {0};
    a = packed_input(&scratch, matrices_of(a, 0, 1), p.warp.layout_a, p.vector_a).first;
    b = packed_input(&scratch, matrices_of(b, 0, 1), p.warp.layout_b, p.vector_b).first;

    struct twin_grid grid = launch_grid(&scratch, (int)block_count(p, problem), thread_count(p));
#pragma omp parallel for num_threads(grid.sms) schedule(dynamic)
    for (int index = 0; index < grid.blocks; index++) {
        struct block block = start_block(grid, index);
        char *image = address_of(stages, at(index, 0));

        for (int thread = 0; thread < thread_count(p); thread++)
            copy_words_twin(p, block.shared, image, thread);
        /* __syncthreads(), write after write: the main loop's stores come last. */

        struct warp_registers *acc = each_warp(&block, sizeof *acc);
        mainloop_twin(p, acc, a, b, block_origin(p, problem, index), whole_k(problem.k), block);

        /* __syncthreads(), read after write: each thread copies what others have stored. */
        for (int thread = 0; thread < thread_count(p); thread++) {
            copy_words_twin(p, image, block.shared, thread);
            dump_registers_twin(p.warp.acc, accumulators, index * thread_count(p) + thread,
                                acc[thread / WARP_SIZE].lane[thread % WARP_SIZE],
                                accumulator_count(p.warp));
        }
    }
    return free_scratch(&scratch, error);
}
