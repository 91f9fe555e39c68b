/**
 * @file
 * Layer 4 on the CPU, and with it a whole GEMM.
 */
#pragma once
#include "../03_threadblock/threadblock_twin.h"
#include "../common/error.h"

/** What to do with the finished sum of one element of the result. */
typedef void sum_function(const struct policy *p, const void *context, struct coord element,
                          uint64_t sum);

/** The twin of needed_slice(). */
struct slice needed_slice_twin(struct policy p, struct problem q, struct slice k);

/** The twin of output_element(), with its loads and its store. `problem` is a struct problem. */
sum_function output_element_twin;

/**
 * The twin of epilogue(). It hands each sum that lies inside `extent` to `finish`.
 * If `record` has data, it receives this block's buffer at every step.
 */
void epilogue_twin(struct policy p, struct block *block, struct coord origin, struct coord extent,
                   sum_function *finish, const void *context, struct matrix record);

/** The twin of launch_gemm(). It reads elements one by one, so it never needs to repack. */
bool gemm_twin(struct policy p, struct problem q, struct matrix strips, struct error *error);
