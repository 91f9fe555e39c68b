/**
 * @file
 * Elements in registers. A register is 32 bits, so a fragment is an array of words: a double takes
 * two of them, and halves and bytes are packed, lowest first, just as in memory.
 *
 * Every index here must be a constant once loops are unrolled. The array then has no address, each
 * word that is used becomes a register, and the others vanish.
 */
#pragma once
#include "types.h"

/** The bits of element i. */
TT_DEVICE uint64_t register_get(enum type t, const uint32_t *words, int i)
{
    int size = size_of(t);
    if (size == 8)
        return words[2 * i] | (uint64_t)words[2 * i + 1] << 32;
    if (size == 4)
        return words[i];
    return words[i * size / 4] >> (i * size % 4 * 8) & ((1U << 8 * size) - 1);
}

/** Sets element i, and leaves the others in its word as they were. */
TT_DEVICE void register_set(enum type t, uint32_t *words, int i, uint64_t bits)
{
    int size = size_of(t);
    if (size == 8) {
        words[2 * i] = (uint32_t)bits;
        words[2 * i + 1] = (uint32_t)(bits >> 32);
    } else if (size == 4) {
        words[i] = (uint32_t)bits;
    } else {
        int shift = i * size % 4 * 8;
        uint32_t mask = ((1U << 8 * size) - 1) << shift;
        words[i * size / 4] = (words[i * size / 4] & ~mask) | ((uint32_t)bits << shift & mask);
    }
}
