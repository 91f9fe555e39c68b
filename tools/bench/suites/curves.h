/**
 * @file
 * A suite's plot, as SVG. It is drawn from the CSV file's rows alone, and so needs no GPU.
 */
#pragma once
#include "parts.h"
#include "results.h"

/** Draws the ratios against M, in panels; or as bars, if the suite has no axis. */
void draw_results(FILE *to, const struct part *part, struct results results);
