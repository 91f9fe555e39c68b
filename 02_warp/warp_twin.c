/**
 * @file
 * Layer 2 on the CPU.
 *
 * The twin has no ldmatrix: it gives each lane the elements that the manual says it should end up
 * with. So the two agree only if the kernel's addresses are right.
 */
#include "warp_twin.h"

#include "../01_thread/thread_twin.h"
#include "../common/host_matrix.h"
#include "../common/tensor_core.h"

#include <stdlib.h>

/** The most elements in any of one instruction's three matrices. */
enum { MAX_INSTRUCTION_ELEMENTS = 512 };

void warp_load_twin(struct policy p, enum operand x, struct warp_registers *fragment,
                    const char *stage, struct coord origin)
{
    struct shared_tile t = shared_tile_of(p, x);
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < fragment_count(p, x); i++) {
            int offset = shared_offset(t, plus(origin, fragment_coord(p, x, lane, i)));
            element_set(p.in, fragment->lane[lane], i, element_get(p.in, stage + offset, 0));
        }
    }
}

/** Pools the lanes' parts of one instruction's operand, as the tensor core does, into [row][k]. */
static void pool_operand(struct policy p, enum operand x, uint32_t *matrix,
                         const struct warp_registers *fragment, int block)
{
    struct shape s = instruction_shape(p);
    int count = fragment_count(p, x) / instruction_count(p, x);
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < count; i++) {
            struct coord c = fragment_coord(p, x, lane, i);
            matrix[c.row * s.k + c.column] =
                (uint32_t)element_get(p.in, fragment->lane[lane], block * count + i);
        }
    }
}

/** One WMMA or mma.sync instruction: the one that updates these accumulators of each lane. */
static void instruction_twin(struct policy p, struct warp_registers *acc, int first, int count,
                             const struct warp_registers *a, const struct warp_registers *b)
{
    struct shape s = instruction_shape(p);
    struct coord corner = accumulator_coord(p, 0, first);
    uint32_t x[MAX_INSTRUCTION_ELEMENTS], y[MAX_INSTRUCTION_ELEMENTS], z[MAX_INSTRUCTION_ELEMENTS];
    pool_operand(p, OPERAND_A, x, a, corner.row / s.m);
    pool_operand(p, OPERAND_B, y, b, corner.column / s.n);

    int place[WARP_SIZE][WMMA_ACCUMULATOR_ELEMENTS];
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < count; i++) {
            place[lane][i] = dense_index(ROW_MAJOR, at(s.m, s.n), accumulator_coord(p, lane, i));
            z[place[lane][i]] = (uint32_t)element_get(p.acc, acc->lane[lane], first + i);
        }
    }
    tensor_core_step(p.in, p.acc, s.m, s.n, s.k, x, y, z);
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int i = 0; i < count; i++)
            element_set(p.acc, acc->lane[lane], first + i, z[place[lane][i]]);
}

void warp_multiply_twin(struct policy p, struct warp_registers *acc, const struct warp_registers *a,
                        const struct warp_registers *b)
{
    if (p.op == SIMT) {
        for (int lane = 0; lane < WARP_SIZE; lane++)
            mma_generic_twin(simt_thread_policy(p), acc->lane[lane], a->lane[lane], b->lane[lane]);
        return;
    }
    int count = p.op == WMMA ? WMMA_ACCUMULATOR_ELEMENTS : MMA_ACCUMULATORS;
    for (int first = 0; first < accumulator_count(p); first += count)
        instruction_twin(p, acc, first, count, a, b);
}

static void fill_stage_twin(struct shared_tile t, char *stage, struct matrix from,
                            struct coord origin)
{
    for (int row = 0; row < t.size.row; row++)
        for (int k = 0; k < t.size.column; k++)
            element_set(t.type, stage + shared_offset(t, at(row, k)), 0,
                        matrix_get(from, plus(origin, at(row, k))));
}

static void dump_warp(struct matrix to, int warp, const struct warp_registers *registers)
{
    for (int lane = 0; lane < WARP_SIZE; lane++)
        dump_registers_twin(to, warp * WARP_SIZE + lane, registers->lane[lane]);
}

bool warp_gemm_twin(struct policy p, struct matrix a, struct matrix b, struct matrix accumulators,
                    struct matrix a_fragments, struct matrix b_fragments)
{
    p = one_warp(p);
    struct shared_tile tile_a = shared_tile_of(p, OPERAND_A), tile_b = shared_tile_of(p, OPERAND_B);
    struct shape problem = {a.rows, b.columns, a.columns};
    struct coord grid = tile_grid(p, problem);
    bool ok = true;
#pragma omp parallel for reduction(&& : ok)
    for (int warp = 0; warp < grid.row * grid.column; warp++) {
        char *stage_a = malloc((size_t)tile_bytes(tile_a) + (size_t)tile_bytes(tile_b));
        ok = ok && stage_a;
        if (!stage_a)
            continue;
        char *stage_b = stage_a + tile_bytes(tile_a);
        struct coord origin = lone_warp_origin(p, problem, warp);
        struct warp_registers acc = {0}, a_fragment, b_fragment;
        for (int k = 0; k < problem.k; k += p.warp.k) {
            fill_stage_twin(tile_a, stage_a, a, at(origin.row, k));
            fill_stage_twin(tile_b, stage_b, transposed(b), at(origin.column, k));
            for (int step = 0; step < k_steps(p); step++) {
                struct coord corner = at(0, step * instruction_shape(p).k);
                warp_load_twin(p, OPERAND_A, &a_fragment, stage_a, corner);
                warp_load_twin(p, OPERAND_B, &b_fragment, stage_b, corner);
                warp_multiply_twin(p, &acc, &a_fragment, &b_fragment);
                if (k == 0 && step == 0) {
                    dump_warp(a_fragments, warp, &a_fragment);
                    dump_warp(b_fragments, warp, &b_fragment);
                }
            }
        }
        dump_warp(accumulators, warp, &acc);
        free(stage_a);
    }
    return ok;
}
