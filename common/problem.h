/**
 * @file
 * What a whole GEMM is asked to do: D = f(alpha * A * B + beta * C + bias).
 */
#pragma once
#include "matrix.h"

/** What becomes of a finished accumulator. */
enum TT_ONE_BYTE output_op {
    LINEAR_COMBINATION, /**< alpha * sum + beta * C */
    RELU,               /**< that, or a threshold if it is greater */
    CLAMP,              /**< that, limited to an integer type's range */
    CONVERT,            /**< the sum itself, in the output type */
};

/** A number in the policy's compute type: these bits, or else what a non-null pointer holds. */
struct scalar {
    uint64_t bits;
    const char *pointer; /**< lets one kernel scale by what another has just computed */
};

/** A is M x K, B is K x N, and C and D are row-major M x N. D may be C itself. */
struct problem {
    struct matrix a, b, c, d;
    struct matrix bias; /**< 1 x N, of the compute type, if the policy has a bias */
    struct scalar alpha, beta;
    uint64_t threshold; /**< ReLU's least value, in the compute type */
};

/** M, N and K. */
TT_MAP struct shape shape_of(struct problem q)
{
    struct shape s = {q.a.rows, q.b.columns, q.a.columns};
    return s;
}

/** A range of k: the part of the sum that one block takes. */
struct slice {
    int begin, end;
};

/** All of k. */
TT_MAP struct slice whole_k(int k)
{
    struct slice all = {0, k};
    return all;
}
