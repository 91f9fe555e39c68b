/**
 * @file
 * Layer 1 on the CPU. A fragment is an array of words, laid out as the GPU's registers are.
 */
#pragma once
#include "../common/matrix.h"
#include "thread_policy.h"

/** The twin of mma_generic(): c += a * b, one multiply-add at a time. */
void mma_generic_twin(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b);

/** The twin of thread_mma(): c += a * b, in the form that the policy allows. */
void thread_mma_twin(struct thread_policy p, uint32_t *c, const uint32_t *a, const uint32_t *b);

/** Where a thread finds one operand's fragments, one k after another. */
struct fragments {
    const char *data;
    const int *offset; /**< bytes from there to each element of the first fragment */
    int stride;        /**< bytes from one fragment to the next */
    int adjacent;      /**< the elements lie side by side in runs of so many */
};

/**
 * `steps` times, loads a fragment of A and one of B, and does mma_generic_twin(). The policy is one
 * k deep, and its C is row-major.
 */
void thread_steps_twin(const struct thread_policy *p, uint32_t *c, const struct fragments *a,
                       const struct fragments *b, int steps);

/** The twin of the kernel thread_gemm(). */
void thread_gemm_twin(struct thread_policy p, struct matrix a, struct matrix b, struct matrix c,
                      struct matrix registers);

/** The twin of dump_registers(): stores a fragment, in register order, as one row of `to`. */
void dump_registers_twin(struct matrix to, int row, const uint32_t *fragment);
