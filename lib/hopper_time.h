/**
 * @file
 * The cost model of layer 6: how long a plan would take on an H100.
 */
#pragma once
#include "choice.h"

/** An estimate in microseconds, for a persistent kernel and a problem that is not empty. */
double hopper_time(struct plan plan, struct request request);

/** How many times each tile of B is asked of L2. A cluster that shares one asks once. */
int reads_of_b(struct policy p, struct shape problem);
