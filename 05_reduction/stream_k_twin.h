/**
 * @file
 * Stream-K on the CPU.
 */
#pragma once
#include "fixup_twin.h"
#include "split_map.h"

/** Computes D with so many blocks. `workspace` is memory for fixup_workspace(). */
bool stream_k_twin(struct gemm_policy p, int blocks, struct problem given, char *workspace,
                   struct error *error);
