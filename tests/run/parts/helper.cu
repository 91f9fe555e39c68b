/**
 * @file
 * Device code with no kernel of its own.
 */
__constant__ int offset = 100;

__device__ int scaled(int value) { return FACTOR * value; }
