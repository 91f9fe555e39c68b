/**
 * @file
 * dp4a: one instruction multiplies four pairs of bytes and adds the products to a 32-bit sum.
 */
#pragma once
#include "thread_policy.h"

/** c += a * b. Each word of a and b holds four consecutive k. The sums wrap on overflow. */
TT_DEVICE void mma_dp4a(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b)
{
    TT_UNROLL
    for (int k = 0; k < p.tile.k; k += 4) {
        TT_UNROLL
        for (int step = 0; step < p.tile.m * p.tile.n; step++) {
            struct coord e = at(step % p.tile.m, step / p.tile.m);
            int x = (int)a[a_index(p, e.row, k) / 4], y = (int)b[b_index(p, k, e.column) / 4];
            c[c_index(p, e)] = (uint32_t)__dp4a(x, y, (int)c[c_index(p, e)]);
        }
    }
}
