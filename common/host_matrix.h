/**
 * @file
 * Reading and writing a matrix's elements on the CPU.
 */
#pragma once
#include "formats.h"
#include "matrix.h"

/** The bits of element c. Outside the matrix they are zero, as a kernel's masked loads give. */
static inline uint64_t matrix_get(struct matrix m, struct coord c)
{
    return inside(m, c) ? element_get(m.type, m.data, element_index(m, c)) : 0;
}

/** Sets the bits of element c, unless it is outside the matrix. */
static inline void matrix_set(struct matrix m, struct coord c, uint64_t bits)
{
    if (inside(m, c))
        element_set(m.type, m.data, element_index(m, c), bits);
}

/** The value of element c. */
static inline double matrix_value(struct matrix m, struct coord c)
{
    return value_of(m.type, matrix_get(m, c));
}
