/**
 * @file
 * The kernel's argument that tells the TMA where the matrices are.
 */
#pragma once
#include "../common/qualifiers.h"

/** A CUtensorMap: a matrix's address, size and stride, and the size and swizzle of one box. */
struct tma_map {
    uint64_t opaque[16];
} __attribute__((aligned(64)));

/** Each has a third dimension, for the members of a batch or, in D's, for split-K's slices. */
struct tma_maps {
    struct tma_map a, b, d;
    struct tma_map edge[2]; /**< of A and B again, with edge boxes: see copied_rows() */
};
