/**
 * @file
 * The suites' CSV files, and what is printed of them.
 */
#pragma once
#include "measure.h"
#include "results.h"

#include <stdio.h>

/** Writes the header. */
void write_header(FILE *to);

/** Writes a task's row, and flushes it, so that a run that is cut short keeps what it had. */
void write_row(FILE *to, const struct task *task, const struct measurement *m, const char *machine);

/** Prints a line for each panel of a suite, or for each curve, and one for each row that failed. */
void print_results(const char *title, struct results all, bool by_curve);
