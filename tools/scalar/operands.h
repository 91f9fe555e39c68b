/**
 * @file
 * The values that scalar instructions are tried on. Integer arithmetic and exact constants make
 * them, so a recording holds on every machine.
 */
#pragma once
#include <stdint.h>

/** What an operand holds. An 8-bit integer lies in a 16-bit register, as nvcc has it. */
enum holds {
    HOLDS_16,
    HOLDS_32,
    HOLDS_64,
    HOLDS_F16,
    HOLDS_BF16,
    HOLDS_F32,
    HOLDS_F64,
    HOLDS_16_PAIR,
    HOLDS_F16_PAIR,
    HOLDS_BF16_PAIR,
    HOLDS_PREDICATE,
    HOLDS_COUNT,
};

/** Inputs 0 to 3 of an instruction that has several are roles 0 to 3. */
enum { ONLY_INPUT = 4, ROLES };

/** The even cases go through all pairs of edge values. The odd ones are random. */
enum { EDGES = 56, CASES = 2 * EDGES * EDGES };

/** The width of the register. A predicate's is 1. */
int register_bits(enum holds holds);

/** One input of one case. */
uint64_t operand_value(enum holds holds, int role, int number);
