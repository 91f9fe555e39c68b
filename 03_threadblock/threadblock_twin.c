/**
 * @file
 * Layer 3 on the CPU.
 *
 * A barrier is where one loop over the threads ends and the next begins. The three main loops put
 * the same tile in the same stage, and differ in how early; a twin has no latency to hide, so one
 * loop stands for them all.
 */
#include "threadblock_twin.h"

#include "../01_thread/thread_twin.h"
#include "../common/host_matrix.h"
#include "copy_map.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/** Every thread copies its vectors of the tile whose corner is `origin`. */
static void tile_copy_twin(struct policy p, enum operand x, char *stage, struct matrix from,
                           struct coord origin)
{
    struct shared_tile t = shared_tile_of(p, x);
    int vector = copy_map_of(p, x).vector, count = copy_count(p, x);
    for (int thread = 0; thread < thread_count(p); thread++) {
        struct coord mine = copy_origin(p, x, thread);
        for (int access = 0; access < count; access++) {
            struct coord first = plus(mine, copy_delta(p, x, access));
            for (int e = 0; e < vector; e++) {
                struct coord c = plus(first, vector_delta(p, x, e));
                element_set(p.in, stage + shared_offset(t, c), 0,
                            matrix_get(from, plus(origin, c)));
            }
        }
    }
}

/** Brings tile number `tile` of a slice to its stage. */
static void load_stage_twin(struct policy p, char *shared, struct matrix a, struct matrix b,
                            struct coord origin, struct slice k, int tile)
{
    int stage = tile % p.stages, first_k = k.begin + tile * p.tile.k;
    a.columns = b.rows = k.end;
    tile_copy_twin(p, OPERAND_A, shared + stage_offset(p, OPERAND_A, stage), a,
                   at(origin.row, first_k));
    tile_copy_twin(p, OPERAND_B, shared + stage_offset(p, OPERAND_B, stage), transposed(b),
                   at(origin.column, first_k));
}

void mainloop_twin(struct policy p, struct block *block, struct matrix a, struct matrix b,
                   struct coord origin, struct slice k)
{
    struct warp_registers a_fragment, b_fragment;
    for (int tile = 0; tile < ceil_div(k.end - k.begin, p.tile.k); tile++) {
        load_stage_twin(p, block->shared, a, b, origin, k, tile);
        const char *stage_a = block->shared + stage_offset(p, OPERAND_A, tile % p.stages);
        const char *stage_b = block->shared + stage_offset(p, OPERAND_B, tile % p.stages);
        for (int warp = 0; warp < warp_count(p); warp++) {
            for (int step = 0; step < k_steps(p); step++) {
                warp_load_twin(p, OPERAND_A, &a_fragment, stage_a,
                               step_origin(p, OPERAND_A, warp, step));
                warp_load_twin(p, OPERAND_B, &b_fragment, stage_b,
                               step_origin(p, OPERAND_B, warp, step));
                warp_multiply_twin(p, &block->acc[warp], &a_fragment, &b_fragment);
            }
        }
    }
}

bool launch_twin(struct policy p, int blocks, int shared_bytes, block_function *function,
                 const void *context)
{
    int workers = max_of(1, min_of(blocks, omp_get_max_threads()));
    size_t acc_bytes = (size_t)warp_count(p) * sizeof(struct warp_registers);
    size_t each = acc_bytes + (size_t)round_up(shared_bytes, BANK_ROW_BYTES);
    char *memory = aligned_alloc(BANK_ROW_BYTES, (size_t)workers * each);
    if (!memory)
        return false;
#pragma omp parallel for num_threads(workers) schedule(dynamic)
    for (int index = 0; index < blocks; index++) {
        char *mine = memory + (size_t)omp_get_thread_num() * each;
        struct block block = {.acc = memset(mine, 0, acc_bytes), .shared = mine + acc_bytes};
        function(p, &block, index, context);
    }
    free(memory);
    return true;
}

struct arguments {
    struct matrix a, b, accumulators, stages;
};

static void threadblock_gemm_block(struct policy p, struct block *block, int index,
                                   const void *context)
{
    const struct arguments *q = context;
    struct shape problem = {q->a.rows, q->b.columns, q->a.columns};
    struct coord origin = block_origin(p, problem, index);
    char *image = address_of(q->stages, at(index, 0));

    memcpy(block->shared, image, (size_t)mainloop_bytes(p));
    mainloop_twin(p, block, q->a, q->b, origin, whole_k(problem.k));
    /* The kernel is stages - 1 tiles ahead when it stops, and has filled those with zeros. */
    for (int ahead = 0; ahead < p.stages - 1; ahead++)
        load_stage_twin(p, block->shared, q->a, q->b, origin, whole_k(problem.k),
                        ceil_div(problem.k, p.tile.k) + ahead);
    memcpy(image, block->shared, (size_t)mainloop_bytes(p));
    for (int thread = 0; thread < thread_count(p); thread++)
        dump_registers_twin(q->accumulators, index * thread_count(p) + thread,
                            block->acc[thread / WARP_SIZE].lane[thread % WARP_SIZE]);
}

bool threadblock_gemm_twin(struct policy p, struct matrix a, struct matrix b,
                           struct matrix accumulators, struct matrix stages)
{
    struct arguments arguments = {a, b, accumulators, stages};
    int blocks = (int)block_count(p, (struct shape){a.rows, b.columns, a.columns});
    return launch_twin(p, blocks, mainloop_bytes(p), threadblock_gemm_block, &arguments);
}
