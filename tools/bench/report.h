/**
 * @file
 * What a suite measured: as a table, as CSV, and as a plot.
 */
#pragma once
#include "suite.h"

#include <stdio.h>

/** Prints the table's headings. */
void print_headings(void);

/** Prints the row of a job that has been run. */
void print_job(const struct job *job);

/** Sorts a suite's jobs, the fastest first. Those that did not run come last. */
void rank_jobs(struct suite *suite);

/** Writes a row for each job that was run. `machine` names the GPU and cuBLAS's version. */
void write_csv(FILE *to, const struct suite *suite, const char *machine);

/** Draws a bar for each job that was run: its speed over cuBLAS's, with the rounds' range. */
void write_plot(FILE *to, const struct suite *suite, const char *machine);
