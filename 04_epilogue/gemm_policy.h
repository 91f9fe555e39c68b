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
