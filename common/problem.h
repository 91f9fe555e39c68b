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

/** Products of one shape, whose matrices lie at even distances. All zeros is a single product. */
struct strided_batch {
    int count;
    int64_t a, b, c, d, bias; /**< elements from one member's matrix to the next's; 0 if shared */
};

/** With block scales, so many k share a scale; and in B, so many columns do too. */
enum { SCALE_BLOCK = 128 };

/** A is M x K, B is K x N, and C and D are row-major M x N. D may be C itself. */
struct problem {
    struct matrix a, b, c, d;
    struct matrix bias; /**< 1 x N, of the compute type, if the policy has a bias */
    struct scalar alpha, beta;
    uint64_t threshold;             /**< ReLU's least value, in the compute type */
    struct strided_batch batch;     /**< the matrices above are its first member's */
    struct matrix scale_a, scale_b; /**< f32, if the policy has scales; no data means ones */
};

/** How many products a problem is. */
TT_MAP int member_count(struct problem q) { return max_of(q.batch.count, 1); }

/** The matrix that lies `member` strides after another. */
TT_MAP struct matrix member_matrix(struct matrix m, int64_t stride, int member)
{
    if (m.data) /* one that is not read may be null, and C does not allow adding to that */
        m.data += member * stride * size_of(m.type);
    return m;
}

/** One product of a batch, as a problem of its own. */
TT_MAP struct problem member_of(struct problem q, int member)
{
    q.a = member_matrix(q.a, q.batch.a, member);
    q.b = member_matrix(q.b, q.batch.b, member);
    q.c = member_matrix(q.c, q.batch.c, member);
    q.d = member_matrix(q.d, q.batch.d, member);
    q.bias = member_matrix(q.bias, q.batch.bias, member);
    q.batch.count = 1;
    return q;
}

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
