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

/** The twin of the kernel thread_gemm(). */
void thread_gemm_twin(struct thread_policy p, struct matrix a, struct matrix b, struct matrix c,
                      struct matrix registers);

/** The twin of dump_registers(): stores a fragment, in register order, as one row of `to`. */
void dump_registers_twin(struct matrix to, int row, const uint32_t *fragment);
