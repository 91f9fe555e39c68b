/**
 * @file
 * BatchedReduction: adds a fixed number of slices, and scales the sum. With one add for each load,
 * memory sets its speed, so all that matters is to have many loads in flight.
 * Choose the traits with -DPOLICY='all_reductions[n]'.
 */
#include "../common/arithmetic.cuh"
#include "../common/memory.cuh"
#include "reduction_traits.h"

#ifndef POLICY
/** The traits, if the command line names none. */
#define POLICY all_reductions[0]
#endif
static_assert(!reduction_refusal(POLICY).why, "illegal traits: make check-layer 5 says why");

/** The functor, on a thread's elements: y = alpha * sum + beta * c, all three in the sum type. */
TT_DEVICE void scale(struct reduction_traits t, struct reduction r, uint64_t *y,
                     const uint64_t *sums, const uint64_t *c)
{
    enum type s = t.scaling;
    TT_UNROLL
    for (int e = 0; e < t.thread_shape; e += scales_pairs(t) ? 2 : 1) {
        if (scales_pairs(t)) {
            uint32_t x = half2_multiply(half2_of(r.beta, r.beta), half2_of(c[e], c[e + 1]));
            x = half2_multiply_add(half2_of(r.alpha, r.alpha), half2_of(sums[e], sums[e + 1]), x);
            y[e] = x & 0xffff;
            y[e + 1] = x >> 16;
        } else {
            uint64_t x = convert(t.sum, s, multiply(s, r.beta, convert(s, t.sum, c[e])));
            x = multiply_add(s, r.alpha, convert(s, t.sum, sums[e]), convert(s, t.sum, x));
            y[e] = convert(t.sum, s, x);
        }
    }
    TT_UNROLL
    for (int e = 0; e < t.thread_shape; e++)
        if (t.functor == LINEAR_SCALING_RELU)
            y[e] = maximum(t.sum, y[e], 0);
}

/** If `record` has data, each thread leaves its sums, pass after pass, as one row of it. */
extern "C" __global__ void __launch_bounds__(reduction_threads(POLICY))
    batched_reduction(struct reduction r, struct matrix record)
{
    constexpr struct reduction_traits t = POLICY;
    struct matrix a = known_as(t.a, ROW_MAJOR, r.a), c = known_as(t.c, ROW_MAJOR, r.c);
    struct matrix d = known_as(t.d, ROW_MAJOR, r.d);
    int block = (int)blockIdx.x, thread = (int)threadIdx.x;
    if (is_zero(t.scaling, r.beta))
        c.rows = 0; /* it may hold NaN, and must not be read */

    TT_NO_UNROLL
    for (int pass = 0; pass < reduction_passes(t); pass++) {
        int64_t first = reduction_element(t, (int)gridDim.x, block, thread, pass);
        struct coord place[t.max_out_reg];
        uint64_t in[t.max_in_reg], source[t.max_out_reg], sums[t.max_out_reg], y[t.max_out_reg];

        /* Every load is issued before the first add, which would wait for one. */
        TT_UNROLL
        for (int e = 0; e < t.thread_shape; e++) {
            place[e] = reduction_coord(t, d, first + e);
            source[e] = load_or_zero(c, place[e]);
            struct matrix slice = a;
            TT_UNROLL
            for (int z = 0; z < t.size; z++, slice.data += r.slice_stride * size_of(t.a))
                in[z * t.thread_shape + e] = load_or_zero(slice, place[e]);
        }
        TT_UNROLL
        for (int e = 0; e < t.thread_shape; e++) {
            source[e] = convert(t.sum, t.c, source[e]);
            sums[e] = 0;
            TT_UNROLL
            for (int z = 0; z < t.size; z++)
                sums[e] = add(t.sum, sums[e], convert(t.sum, t.a, in[z * t.thread_shape + e]));
        }
        scale(t, r, y, sums, source);
        TT_UNROLL
        for (int e = 0; e < t.thread_shape; e++) {
            struct coord mine =
                at(block * reduction_threads(t) + thread, pass * t.thread_shape + e);
            if (inside(d, place[e]))
                store_element(t.d, address_of(d, place[e]), convert(t.d, t.sum, y[e]));
            if (record.data)
                store_element(t.sum, address_of(known_as(t.sum, ROW_MAJOR, record), mine), sums[e]);
        }
    }
}
