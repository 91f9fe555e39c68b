/**
 * @file
 * The instructions under test: each spelling, and what its operands hold.
 */
#pragma once
#include "operands.h"

#include <stdbool.h>

/** One spelling. */
struct subject {
    char spelling[48];
    enum holds result, inputs[4];
    int input_count;
};

/** Every scalar spelling that the emulator accepts, then the atomics. The list is never freed. */
const struct subject *all_subjects(int *count);

/** Whether the opcode is one of a list such as "add sub". */
bool opcode_among(const struct subject *s, const char *list);

/** Whether the spelling has a suffix such as ".ftz". */
bool has_suffix(const struct subject *s, const char *suffix);

/** Whether the manual gives only a bound on the error. */
bool is_approximate(const struct subject *s);

/** Which of operand_value()'s roles an input has. */
static inline int role_of(const struct subject *s, int input)
{
    return s->input_count == 1 ? ONLY_INPUT : input;
}

/** One input of one case. */
static inline uint64_t input_of(const struct subject *s, int input, int number)
{
    return operand_value(s->inputs[input], role_of(s, input), number);
}
