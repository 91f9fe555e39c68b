/**
 * @file
 * The suites' CSV files.
 */
#pragma once
#include "measure.h"

#include <stdio.h>

/** Writes the header. */
void write_header(FILE *to);

/** Writes a task's row, and flushes it, so that a run that is cut short keeps what it had. */
void write_row(FILE *to, const struct task *task, const struct measurement *m, const char *machine);
