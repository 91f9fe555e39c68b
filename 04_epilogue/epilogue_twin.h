/**
 * @file
 * Layer 4 on the CPU, and with it a whole GEMM. Each function NAME_twin() does what the device
 * function NAME() does. Those that have a barrier in them act for the whole block, and take arrays
 * with an element for each thread or warp. The others act for one thread.
 */
#pragma once
#include "../03_threadblock/threadblock_twin.h"
#include "tile_iterator.h"

/** A problem's scalars, in the compute type. */
struct output_params {
    uint64_t alpha, beta, threshold;
};

/** Reads the scalars. A pointer wins over a value. */
struct output_params output_params_of_twin(struct epilogue_policy p, struct problem q);

/** Whether C is read. With beta = 0 it must not be: it may hold NaN, and 0 * NaN is NaN. */
bool is_source_needed_twin(struct epilogue_policy p, struct output_params params);

/** The part of a slice of k that is multiplied. With alpha = 0, for the same reason, none is. */
struct slice needed_slice_twin(struct epilogue_policy p, struct output_params params,
                               struct slice k);

/** One element of D, from its sum, its element of C (zero if not needed) and its column's bias. */
uint64_t output_element_twin(struct gemm_policy p, struct output_params params, uint64_t sum,
                             uint64_t source, uint64_t bias);

/** The same for the first `count` elements of some fragments. */
void apply_output_twin(struct gemm_policy p, struct output_params params, uint32_t *results,
                       const uint32_t *sums, const uint32_t *source, const uint32_t *bias,
                       int count);

/** One thread's sums for one step, as the output map wants them. */
struct step_sums {
    uint32_t words[MAX_WORDS];
};

/** The elements that one thread handles in one step. */
int step_elements_twin(struct gemm_policy p);

/** sums += more, for the first `count` elements. */
void add_accumulators_twin(enum type t, uint32_t *sums, const uint32_t *more, int count);

/** One step: from each warp's accumulators, through shared memory, to each thread's sums. */
void exchange_twin(struct gemm_policy p, struct step_sums *sums, const struct warp_registers *acc,
                   int step, struct block block);

/** For the checks: copies the buffer, as exchange_twin() has left it, to its place in a record. */
void record_strips_twin(struct gemm_policy p, struct matrix record, int step, struct block block);

/** Loads this step's vectors. One that is masked off keeps the value that it had. */
void iterator_load_twin(struct output_map map, const struct tile_iterator *it, uint32_t *fragment);

/** Stores this step's vectors. */
void iterator_store_twin(struct output_map map, const struct tile_iterator *it,
                         const uint32_t *fragment);

/** One thread's view of the output. */
struct output {
    struct output_params params;
    struct tile_iterator source, bias, destination;
};

/** One step's elements of C and of the bias. If either is not needed, it stays zero. */
struct addends {
    uint32_t source[MAX_WORDS], bias[MAX_WORDS];
};

/** A thread's iterators over the tile whose corner is `origin`. */
struct output output_of_twin(struct gemm_policy p, struct problem q, struct coord origin,
                             int thread);

/** Makes this step's loads. */
void load_addends_twin(struct gemm_policy p, struct addends *addends, struct output *out);

/** Applies the output operator to this step's sums, and stores them. */
void store_results_twin(struct gemm_policy p, struct output *out, const uint32_t *sums,
                        const struct addends *addends);

/** From a block's accumulators to its tile of D. `record` is for the checks, or has no data. */
void epilogue_twin(struct gemm_policy p, struct output *out, const struct warp_registers *acc,
                   struct block block, struct matrix record);

/** A problem in which each matrix that the policy's vectors cannot take is a packed one. */
struct problem packed_problem(struct scratch *scratch, struct gemm_policy p, struct problem q);

/** Copies the D of such a problem to the given one's, if they are not the same. */
void unpack_problem(const struct scratch *scratch, struct problem packed, struct problem given);

/** Computes D. If `strips` has data, it receives every step's buffer. */
bool gemm_twin(struct gemm_policy p, struct problem given, struct matrix strips,
               struct error *error);
