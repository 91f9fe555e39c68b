/**
 * @file
 * The drivers of whole GEMMs, and the parts that they share.
 */
#pragma once
#include "policy_driver.h"

/** Layer 4's kernel; and layer 5's two, which are in layer5.c. */
extern const struct driver gemm_driver, parallel_driver, serial_driver;

/** Plans A, B, C, D, the bias and the scalars. */
void plan_gemm(struct trial *t);

/** The problem that a trial's matrices make. */
struct problem problem_of(const struct trial *t, const struct matrix *m);

/** A driver's needs(). */
struct needs gemm_needs(const struct variant *v);

/** A driver's reference(). */
bool whole_reference(const struct trial *t, const struct matrix *m, struct reference *r);

/** Adds a sentence on who holds an element of D, and one on who stores it under policy `p`. */
void say_gemm_owner(struct error *text, struct policy p, struct shape problem,
                    struct coord element);
