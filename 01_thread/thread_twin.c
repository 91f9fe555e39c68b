/**
 * @file
 * Layer 1 on the CPU: the same fragments, and the same roundings in the same order.
 */
#include "thread_twin.h"

#include "../common/host_matrix.h"

void mma_generic_twin(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b)
{
    for (int k = 0; k < p.tile.k; k++) {
        for (int step = 0; step < p.tile.m * p.tile.n; step++) {
            struct coord e = serpentine(p.tile.m, step);
            uint64_t x = host_convert(p.acc, p.in, element_get(p.in, a, a_index(p, e.row, k)));
            uint64_t y = host_convert(p.acc, p.in, element_get(p.in, b, b_index(p, k, e.column)));
            uint64_t sum = element_get(p.acc, c, c_index(p, e));
            element_set(p.acc, c, c_index(p, e), host_multiply_add(p.acc, x, y, sum));
        }
    }
}

static void mma_half2_inner_twin(struct thread_policy p, uint32_t *c, const uint32_t *a,
                                 const uint32_t *b)
{
    for (int j = 0; j < p.tile.n; j++) {
        for (int i = 0; i < p.tile.m; i++) {
            uint64_t halves[2] = {element_get(F16, c, c_index(p, at(i, j))), 0};
            for (int k = 0; k < p.tile.k; k++)
                halves[k % 2] =
                    host_multiply_add(F16, element_get(F16, a, a_index(p, i, k)),
                                      element_get(F16, b, b_index(p, k, j)), halves[k % 2]);
            element_set(F16, c, c_index(p, at(i, j)), host_add(F16, halves[0], halves[1]));
        }
    }
}

void thread_mma_twin(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b)
{
    /* The outer form rounds as scalar code does, and dp4a does not round, so neither needs more. */
    if (thread_form_of(p) == HALF2_INNER)
        mma_half2_inner_twin(p, c, a, b);
    else
        mma_generic_twin(p, c, a, b);
}

void dump_registers_twin(struct matrix to, int row, const uint32_t *fragment)
{
    for (int i = 0; i < to.columns; i++)
        matrix_set(to, at(row, i), element_get(to.type, fragment, i));
}

void thread_gemm_twin(struct thread_policy p, struct matrix a, struct matrix b, struct matrix c,
                      struct matrix registers)
{
    struct shape problem = {a.rows, b.columns, a.columns};
#pragma omp parallel for
    for (int thread = 0; thread < thread_tiles(p, problem); thread++) {
        struct coord origin = thread_origin(p, problem, thread);
        uint32_t a_fragment[MAX_WORDS], b_fragment[MAX_WORDS], sums[MAX_WORDS];
        for (int i = 0; i < p.tile.m; i++)
            for (int j = 0; j < p.tile.n; j++)
                element_set(p.acc, sums, c_index(p, at(i, j)),
                            matrix_get(c, plus(origin, at(i, j))));
        for (int k0 = 0; k0 < problem.k; k0 += p.tile.k) {
            for (int k = 0; k < p.tile.k; k++) {
                for (int i = 0; i < p.tile.m; i++)
                    element_set(p.in, a_fragment, a_index(p, i, k),
                                matrix_get(a, at(origin.row + i, k0 + k)));
                for (int j = 0; j < p.tile.n; j++)
                    element_set(p.in, b_fragment, b_index(p, k, j),
                                matrix_get(b, at(k0 + k, origin.column + j)));
            }
            thread_mma_twin(p, sums, a_fragment, b_fragment);
        }
        dump_registers_twin(registers, thread, sums);
    }
}
