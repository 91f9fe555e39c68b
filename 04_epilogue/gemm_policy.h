/**
 * @file
 * The epilogue's part of a policy. With the block's, it describes a whole GEMM.
 */
#pragma once
#include "../03_threadblock/block_policy.h"
#include "../common/problem.h"

/** How accumulators become elements of D. */
struct epilogue_policy {
    enum type out, compute; /**< of C and D; of alpha, beta, the bias and the arithmetic on them */
    uint8_t vector_out;     /**< elements in one access to C or D */
    enum output_op output;
    bool bias; /**< whether a value is added to each column */
};

/** A main loop and an epilogue. Layer 5 adds no part: a split of K is chosen at each launch. */
struct gemm_policy {
    struct block_policy block;
    struct epilogue_policy epilogue;
};

/** member_of(), restating the types, so that the compiler knows the size of each element. */
TT_MAP struct problem known_member(struct gemm_policy p, struct problem q, int member)
{
    q.a.type = q.b.type = p.block.warp.in;
    q.c.type = q.d.type = p.epilogue.out;
    q.bias.type = p.epilogue.compute;
    return member_of(q, member);
}
