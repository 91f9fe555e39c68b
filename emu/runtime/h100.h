/**
 * @file
 * The limits of the card that the stand-in reports and enforces: an H100 80GB HBM3.
 */
#pragma once
#include <stdint.h>

enum {
    H100_MULTIPROCESSORS = 132,
    H100_BLOCK_THREADS = 1024,
    H100_BLOCK_DEPTH = 64,
    H100_GRID_WIDTH = INT32_MAX,
    H100_GRID_HEIGHT = 65535, /**< also its depth */
    H100_SM_THREADS = 2048,
    H100_SM_BLOCKS = 32,
    H100_SM_REGISTERS = 65536,
    H100_SM_SHARED_BYTES = 228 * 1024,
    H100_RESERVED_SHARED_BYTES = 1024,     /**< that the system takes from each block */
    H100_DEFAULT_SHARED_BYTES = 48 * 1024, /**< that a block may have without asking */
    H100_OPT_IN_SHARED_BYTES = H100_SM_SHARED_BYTES - H100_RESERVED_SHARED_BYTES,
    H100_PORTABLE_CLUSTER_BLOCKS = 8,
    H100_CLUSTER_BLOCKS = 16,
    H100_PITCH_ALIGNMENT = 512,
    H100_MAX_PITCH = INT32_MAX,
};

/** Global memory, rounded to what the driver leaves of it. */
#define H100_MEMORY_BYTES (UINT64_C(79) << 30)
