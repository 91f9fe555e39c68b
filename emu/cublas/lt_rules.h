/**
 * @file
 * From cuBLASLt's descriptors to a struct matmul, by its manual's rules, and the library's own
 * statuses.
 */
#pragma once
#include "arguments.h"
#include "lt_descriptors.h"

/** The descriptors of one multiplication. C's may be NULL, for the same as D's. */
struct lt_descriptors {
    const struct lt_operation *operation;
    const struct lt_layout *a, *b, *c, *d;
};

/** Fills in all but alpha, beta and the matrices' addresses, if the descriptors allow it. */
bool describe_matmul(struct verdict *v, struct lt_descriptors given, struct matmul *call);

/** Fills in the epilogue of a call that has its matrices and its recipe, likewise. */
bool describe_epilogue(struct verdict *v, const struct lt_operation *o, struct matmul *call);

/** lt_gaps.c: whether the library has a kernel for a call that has its matrices and its recipe. */
bool avoids_gaps(struct verdict *v, const struct lt_operation *o, const struct matmul *call);

/** Whether the matrices lie as their types need. Ask again once they have their addresses. */
bool has_aligned_matrices(struct verdict *v, const struct matmul *call);
