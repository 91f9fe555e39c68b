/**
 * @file
 * cuBLAS, as the peer to be timed beside. It is opened at run time, like the driver.
 */
#pragma once
#include "../../06_hopper/hopper_policy.h"
#include "../../common/error.h"
#include "../../common/problem.h"

/** Opens the library, from the folder that CUBLAS_FOLDER names or from the usual places. */
bool cublas_open(struct error *error);

/** Its version, such as 130100. */
int cublas_version(void);

/** Whether it has a GEMM with a policy's types. */
bool cublas_has(struct policy p);

/** Queues D = A * B, in a policy's types. */
bool cublas_multiply(struct policy p, struct problem q, struct error *error);
