/**
 * @file
 * The tensor-core step's vector form, for tensor_core.c alone, and the constants of both.
 */
#pragma once
#include "types.h"

enum {
    COLUMNS = 8, /**< every instruction's n is a multiple of this, and it fills an AVX2 register */
    MAX_M = 64,
    MAX_FLOAT_K = 16,
    MAX_INTEGER_K = 32,
    KEPT_BITS = 25,        /**< how far below the greatest exponent a term's bits survive */
    F32_FLOOR = -133,      /**< the least E, as measured */
    F16_FLOOR = -21,       /**< fits the records, though they do not single it out */
    ZERO_EXPONENT = -1000, /**< so low that no product with a zero in it reaches either floor */
};

/**
 * Does tensor_core_step() on floating point, eight columns at a time, until it meets a value that
 * it cannot take. Returns how many columns it did: 0 if the vector forms are not in use.
 */
int tensor_core_avx2(enum type in, enum type acc, int m, int n, int k, const uint32_t *a,
                     const uint32_t *b, uint32_t *c);
