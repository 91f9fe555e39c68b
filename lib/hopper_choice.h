/**
 * @file
 * The choice of a plan among layer 6's kernels.
 */
#pragma once
#include "choice.h"

/** The named policy that a request's plans vary. It fails if layer 6 has none for the types. */
bool hopper_base_policy(struct request request, struct policy *p, struct error *error);

/** The variation of that policy, and the split, with the least estimated time. */
struct plan choose_hopper_plan(struct policy base, struct request request);
