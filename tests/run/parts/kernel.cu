/**
 * @file
 * The kernel, which uses a function and a variable of another file.
 */
#include "parts.h"

extern __constant__ int offset;
__device__ int scaled(int value);

static __global__ void apply(int *value) { *value = scaled(*value) + offset; }

void transform(int *value) { apply<<<1, 1>>>(value); }
