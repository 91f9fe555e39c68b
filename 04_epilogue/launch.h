/**
 * @file
 * Launching a whole GEMM, on a GPU or the emulator, for any sizes, strides and alignments.
 */
#pragma once
#include "../03_threadblock/staging.h"
#include "../common/problem.h"

/** Whether a problem's matrices have the policy's types and layouts, and sizes that agree. */
bool check_matrices(struct policy p, struct problem q, struct error *error);

/** That, and whether the policy is legal. */
bool check_problem(struct policy p, struct problem q, struct error *error);

/** Whether a kernel may read A and B. It will not if alpha is a zero that the host can see. */
bool reads_operands(struct policy p, struct problem q);

/** Replaces each matrix that the policy's vectors cannot take by a packed one. */
bool stage_problem(struct staging *s, struct policy p, struct problem *q);

/** Queues the kernel gemm(), with any repacking around it. An empty D queues nothing. */
bool launch_gemm(const struct device *device, const struct kernels *kernels, struct policy p,
                 struct problem q, struct matrix strips, struct error *error);
