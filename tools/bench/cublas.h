/**
 * @file
 * cuBLAS, as the peer to be timed beside. It is opened at run time, like the driver.
 */
#pragma once
#include "../../06_hopper/hopper_policy.h"
#include "../../common/error.h"
#include "../../common/problem.h"

/** Opens "cublas" or "cublasLt", from the folder that CUBLAS_FOLDER names or the usual places. */
void *open_nvidia_library(const char *name);

/** Opens the library, and starts it on the current GPU. */
bool cublas_open(struct error *error);

/** Its version, such as 130100. */
int cublas_version(void);

/** Gives it device memory to use in place of its own. */
bool cublas_set_workspace(char *memory, size_t bytes, struct error *error);

/** A type as a cudaDataType_t. */
int cublas_type(enum type t);

/** Whether it has a GEMM with a policy's types. */
bool cublas_has(struct policy p);

/** Queues D = A * B, or a batch of them, in a policy's types. */
bool cublas_multiply(struct policy p, struct problem q, struct error *error);
