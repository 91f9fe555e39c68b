/**
 * @file
 * MmaGeneric: C += A * B on one thread's fragments, one multiply-add at a time.
 *
 * With k outermost, each pass is an outer product: m + n operands feed m * n multiply-adds, and no
 * two of those depend on each other. Each element of C still takes its products in ascending k.
 */
#pragma once
#include "../common/arithmetic.cuh"
#include "../common/registers.cuh"
#include "thread_policy.h"

/** c += a * b, for any shape and any layouts. `by_rows` changes the order, and never the result. */
TT_DEVICE void mma_generic(struct thread_policy p, uint32_t *c, const uint32_t *a,
                           const uint32_t *b, bool by_rows)
{
    TT_UNROLL
    for (int k = 0; k < p.tile.k; k++) {
        TT_UNROLL
        for (int step = 0; step < p.tile.m * p.tile.n; step++) {
            struct coord e = serpentine_in(p.tile, by_rows, step);
            uint64_t x = convert(p.acc, p.in, register_get(p.in, a, a_index(p, e.row, k)));
            uint64_t y = convert(p.acc, p.in, register_get(p.in, b, b_index(p, k, e.column)));
            uint64_t sum = register_get(p.acc, c, c_index(p, e));
            register_set(p.acc, c, c_index(p, e), multiply_add(p.acc, x, y, sum));
        }
    }
}
