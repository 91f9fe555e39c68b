/**
 * @file
 * Layer 1 on the CPU: the same fragments, and the same roundings in the same order.
 */
#include "thread_twin.h"

#include "../common/host_matrix.h"
#include "thread_avx2.h"

#include <math.h>

/** host_multiply_add(), with no detour through other formats for the commonest. */
static inline uint64_t multiply_add_twin(enum type t, uint64_t a, uint64_t b, uint64_t c)
{
    union {
        uint32_t bits;
        float value;
    } x = {(uint32_t)a}, y = {(uint32_t)b}, sum = {(uint32_t)c};
    if (t != F32)
        return host_multiply_add(t, a, b, c);
    sum.value = fmaf(x.value, y.value, sum.value);
    return isnan(sum.value) ? bits_of(F32, NAN) : sum.bits;
}

/* The kernel's serpentine order is left out: within one k, no sum depends on another. */
void mma_generic_twin(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b)
{
    uint64_t y[MAX_WORDS];
    for (int k = 0; k < p.tile.k; k++) {
        for (int j = 0; j < p.tile.n; j++)
            y[j] = host_convert(p.acc, p.in, element_get(p.in, b, b_index(p, k, j)));
        for (int i = 0; i < p.tile.m; i++) {
            uint64_t x = host_convert(p.acc, p.in, element_get(p.in, a, a_index(p, i, k)));
            for (int j = 0; j < p.tile.n; j++) {
                int e = c_index(p, at(i, j));
                element_set(p.acc, c, e,
                            multiply_add_twin(p.acc, x, y[j], element_get(p.acc, c, e)));
            }
        }
    }
}

static void load_fragment(enum type t, int count, uint32_t *fragment, const struct fragments *from,
                          int step)
{
    for (int i = 0; i < count; i++)
        element_set(t, fragment, i,
                    element_get(t, from->data + step * from->stride + from->offset[i], 0));
}

void thread_steps_twin(const struct thread_policy *p, uint32_t *c, const struct fragments *a,
                       const struct fragments *b, int steps)
{
    if (thread_steps_avx2(p, c, a, b, steps))
        return;
    for (int step = 0; step < steps; step++) {
        uint32_t a_fragment[MAX_WORDS], b_fragment[MAX_WORDS];
        load_fragment(p->in, p->tile.m, a_fragment, a, step);
        load_fragment(p->in, p->tile.n, b_fragment, b, step);
        mma_generic_twin(*p, c, a_fragment, b_fragment);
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
