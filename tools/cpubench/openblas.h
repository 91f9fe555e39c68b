/**
 * @file
 * OpenBLAS, loaded at run time so that nothing else needs it.
 */
#pragma once
#include "../../common/error.h"
#include "../../common/problem.h"

/** The few functions that the benchmark calls. */
struct openblas {
    void *library; /**< null if it is not loaded */
    char *(*config)(void);
    char *(*kernel)(void);
    void (*set_threads)(int);
    void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
};

/** Loads a library of this name, with the best kernel that it has for this processor. */
bool openblas_open(struct openblas *blas, const char *name, struct error *error);

/** Unloads it, if it is loaded. */
void openblas_close(struct openblas *blas);

/** D = A * B, where all three are f32 and row-major. */
void openblas_multiply(const struct openblas *blas, struct problem q);
