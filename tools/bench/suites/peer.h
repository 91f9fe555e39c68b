/**
 * @file
 * A product on NVIDIA's libraries: cuBLASLt for fp8, which cuBLAS lacks, and cuBLAS for the rest.
 */
#pragma once
#include "../../../host/device.h"
#include "task.h"

/** Starts both, with the workspace that NVIDIA recommends for Hopper. */
bool peer_open(const struct device *gpu, struct error *error);

/** Does what a program would do once for a product: for fp8, it asks cuBLASLt's heuristic. */
bool peer_prepare(struct product p, struct problem q, struct error *error);

/** Queues the product that was prepared last, on these matrices. Its scales stay where they were.
 */
bool peer_multiply(struct product p, struct problem q, struct error *error);
