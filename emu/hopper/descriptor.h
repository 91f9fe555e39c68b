/**
 * @file
 * wgmma's matrix descriptors: 64 bits that say where an operand lies in shared memory.
 */
#pragma once
#include "../machine/machine.h"

enum { MAX_LINES = 256, LINE_OF_K_BYTES = 32 };

/** A part of an operand. A line is a row of A or a column of B, and has 32 bytes of k. */
struct operand_lines {
    char name; /**< 'A' or 'B' */
    uint64_t descriptor;
    bool transposed; /**< neighbours in memory belong to different lines, and not to one */
    uint32_t first, count, element_bytes;
};

/**
 * Reads lines into `elements`, indexed [line][k], one to a word. If the descriptor strays from the
 * array in which it starts, this stops the launch.
 * @param origins for each line: where its uninitialised bits come from, or 0 (checks/taint.h)
 */
void read_lines(struct warp *w, const struct instruction *in, const struct operand_lines *lines,
                uint32_t *elements, uint32_t *origins);
