/**
 * @file
 * Layer 6 on the CPU.
 */
#pragma once
#include "../common/error.h"
#include "hopper_map.h"

/** The byte from which wgmma reads element (row, k) of an operand, given its descriptor. */
int wgmma_address(uint64_t descriptor, bool k_major, enum type type, struct coord element);

/** Computes D with the twin of hopper_gemm(). */
bool hopper_twin(struct policy p, struct problem given, struct hopper_record record,
                 struct error *error);

/** The same with those of hopper_slices() and reduce_split_k(), through this workspace. */
bool hopper_split_twin(struct policy p, int slices, struct problem given, char *workspace,
                       struct error *error);

/** The same with that of hopper_stream_k(), on so many clusters. */
bool hopper_stream_twin(struct policy p, int clusters, struct problem given, char *workspace,
                        struct error *error);
