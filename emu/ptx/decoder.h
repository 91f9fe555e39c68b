/**
 * @file
 * What a family of instructions uses to turn PTX into a program's instructions.
 *
 * A decode function takes the suffixes that it understands, reads the operands in their order, and
 * emits one instruction or several. A suffix that it leaves makes the instruction unsupported.
 */
#pragma once
#include "program.h"

struct decoder;

/** An entry in a family's table. The last entry has no name. */
struct opcode {
    const char *name; /**< such as "add" or "cp.async": the longest that fits is taken */
    void (*decode)(struct decoder *d);
    unsigned types; /**< it applies only if the last type suffix is one of these; 0 is always */
    int variant;    /**< lets one decode function serve several entries */
};

/** A memory operand: `[base+offset]`. */
struct address {
    struct operand base;
    int64_t offset;
};

/** Refuses the instruction, with a reason or NULL. */
_Noreturn void unsupported(struct decoder *d, const char *reason);

/** The `variant` of the table entry that is being decoded. */
int opcode_variant(const struct decoder *d);

/** Zeroed memory that lasts as long as the program, for an instruction's `details`. */
void *decoder_allocate(struct decoder *d, size_t bytes);

/** A lasting copy of some `details`. Equal ones share a copy, and so share the host's cache. */
const void *shared_details(struct decoder *d, const void *details, size_t bytes);

/* Suffixes. Their order matters only among types. */

/** Takes a suffix, such as ".rn", if the instruction has it. */
bool take(struct decoder *d, const char *suffix);

/** Takes the first suffix that is in a list such as ".lo.hi.wide". Returns its place, or -1. */
int take_one_of(struct decoder *d, const char *list);

/** Takes every suffix that starts with this text. */
void take_all_like(struct decoder *d, const char *start);

/** Takes the first type suffix, which must be in a set. */
enum ptx_type take_type(struct decoder *d, unsigned set);

/** Takes a state space. Without one, the address is generic. */
enum space take_space(struct decoder *d);

/* Operands. Each function passes the comma after its operand. */

/** Whether another operand follows. */
bool more_operands(const struct decoder *d);

/** Whether the next operand starts with this mark, such as "{". */
bool next_operand_is(const struct decoder *d, const char *mark);

/** Whether the next operand is a literal. */
bool next_operand_is_number(const struct decoder *d);

/** Passes a mark, such as the "|" between two destinations, if it comes next. */
bool accept_mark(struct decoder *d, const char *mark);

/** A register at least as wide as the type, or `_`. */
struct operand read_destination(struct decoder *d, enum ptx_type type);

/** A register, a literal, a special register or the address of a symbol. */
struct operand read_source(struct decoder *d, enum ptx_type type);

/** The number of operands in the braces that come next, or 1 if there are none. */
int list_length(struct decoder *d);

/** Exactly `count` destinations, in braces unless there is only one. */
void read_destinations(struct decoder *d, enum ptx_type type, int count, struct operand *list);

/** Exactly `count` sources, likewise. */
void read_sources(struct decoder *d, enum ptx_type type, int count, struct operand *list);

/** A memory operand. */
struct address read_address(struct decoder *d);

/** A literal from 0 to `most`. */
uint32_t read_count(struct decoder *d, uint32_t most);

/** An operand that holds these bits. */
struct operand constant(struct decoder *d, enum ptx_type type, uint64_t bits);

/** An operand that holds a kernel argument, if that is what lies at an address. */
bool argument_at(struct decoder *d, struct address address, enum ptx_type type,
                 struct operand *argument);

/** A register that carries a value from one part of this PTX instruction to a later one. */
struct operand temporary(struct decoder *d, unsigned bits);

/** The row pair in which lanes offer each other a value. */
struct operand exchange_operand(unsigned bits);

/** The low (0) or high (1) word of an operand. */
static inline struct operand word_of(struct operand whole, int word)
{
    return (struct operand){whole.row, 32, word == 1};
}

/* Output */

/**
 * Adds an instruction, under the guard and at the site of the one being decoded.
 * @return the instruction, for the caller to complete before it emits or reads anything else
 */
struct instruction *emit(struct decoder *d, run_function *run, int output_count, int operand_count,
                         const struct operand *operands);

/** Adds an instruction that copies one operand to another. */
void emit_move(struct decoder *d, struct operand to, struct operand from);
