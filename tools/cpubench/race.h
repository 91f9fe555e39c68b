/**
 * @file
 * Timing several contenders in turn on one shape, and reporting the times.
 */
#pragma once
#include "../bench/plot.h"
#include "contender.h"

#include <stdio.h>

/** Room for the contenders of one race, for their rounds, and for two shapes' worth of rows. */
enum { MAX_CONTENDERS = 8, MAX_ROUNDS = 200, MAX_BARS = 2 * 2 * MAX_CONTENDERS };

/** If OpenBLAS takes part, it comes first, and the others are compared with it. */
struct race {
    struct shape shape;
    int rounds, count;
    struct contender contenders[MAX_CONTENDERS];
    int threads[2]; /**< the thread counts to try; the second may be 0 */
    FILE *csv;
    struct bar bars[MAX_BARS]; /**< one for each row so far that is compared with OpenBLAS */
    int bar_count;
};

/** Starts the table on standard output, and the CSV. */
void print_headings(FILE *csv);

/** Runs a race, and adds its rows to both, and to its bars. It stops at the first wrong result. */
bool run_race(struct race *race, struct error *error);
