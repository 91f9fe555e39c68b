/**
 * @file
 * Test data.
 */
#include "random.h"

#include "../common/host_matrix.h"

static uint64_t random_element(enum type t, enum data data, uint64_t r)
{
    if (data == SMALL_INTEGERS)
        return bits_of(t, (double)(r % 3) - 1);
    if (t == S8 || t == U8)
        return r & 0xff;
    if (t == S32) /* small enough that adding a product to it does not overflow */
        return bits_of(t, (double)(r % 2000001) - 1000000);
    /* 53 bits in [-1, 1), in one of four sizes, so that terms of a sum differ in exponent. */
    double x = (double)(r >> 11) * 0x1p-52 - 1;
    return bits_of(t, x / (1 << r % 4));
}

void fill_matrix(struct matrix m, enum data data, uint64_t seed)
{
    struct coord stored = stored_size(m);
#pragma omp parallel for if ((int64_t)m.rows * m.columns > 100000)
    for (int row = 0; row < stored.row; row++) {
        for (int along = 0; along < stored.column; along++) {
            struct coord c = as_stored(m.layout, at(row, along));
            uint64_t r = mix(mix(seed) + ((uint64_t)c.row << 32) + (uint64_t)c.column);
            matrix_set(m, c, random_element(m.type, data, r));
        }
    }
}
