/**
 * @file
 * A Stream-K plan of any layer, on cpu/.
 */
#pragma once
#include "../cpu/gemm.h"
#include "choice.h"

/** Computes D. `whole` is the recipe of a whole tile. If memory runs out, D is untouched. */
bool cpu_stream_k(struct plan plan, const struct cpu_recipe *whole, struct problem q);
