/**
 * @file
 * The reference: three loops in float64, which know nothing of tiles. Twin, emulator and GPU could
 * agree and all be wrong; this shows that they are right, to within what rounding can explain.
 *
 * One rounding changes a value by at most a fraction u of itself: 2^-24 in f32. A term that goes
 * through n roundings is off by a factor of at most (1 + u)^n, so a sum of such terms is off by at
 * most ((1 + u)^n - 1) times the sum of their magnitudes, in whatever order they were added.
 * The bounds here use 2u, since tensor cores cut toward zero, and the reference itself rounds.
 *
 * On fp8, u is so large that such a bound would pass almost anything. There it goes by how large
 * the running sum really becomes, which is far less than the sum of the terms' magnitudes.
 */
#pragma once
#include "../common/matrix.h"
#include "../common/problem.h"

/** D = min(max(alpha * A * B + beta * C + bias, low), high), and how precisely it is computed. */
struct reference_problem {
    struct matrix a, b, c, bias; /**< c is not read if beta is 0; a bias of no rows is none */
    double alpha, beta, low, high;
    enum type acc, compute, out;
    int roundings;  /**< the most that any product goes through in the accumulator type */
    int promoted_k; /**< fp8: so many k are summed by the tensor cores, and then in f32; 0 is all */
    struct matrix scale_a, scale_b; /**< block scales, for runs of that length; or no data */
};

/** What each element of a result should be, and how far from that it may lie. Both are row-major.
 */
struct reference {
    double *value, *bound;
};

/** The most that so many roundings can change a sum of terms whose magnitudes add up to this. */
double rounding_bound(enum type t, int roundings, double magnitude);

/** Allocates a reference for a result of this size. False if memory ran out. */
bool reference_allocate(struct reference *r, int rows, int columns);

/** Allocates and computes the reference. False if memory ran out. */
bool reference_compute(struct reference *r, struct reference_problem q);

/** Frees a reference. */
void reference_free(struct reference *r);

/** How a result compares with its reference. */
struct accuracy {
    int64_t wrong;      /**< elements outside their bound. A NaN always is. */
    struct coord first; /**< the first of them, along the rows */
    double worst;       /**< of the others, the greatest error, as a fraction of its bound */
};

/** Holds a result to its reference. */
struct accuracy reference_check(struct reference r, struct matrix d);
