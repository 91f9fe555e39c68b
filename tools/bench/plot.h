/**
 * @file
 * A bar chart of speeds over a peer's, as SVG. The GPU's benchmark and the CPU's both draw one.
 */
#pragma once
#include <stdbool.h>
#include <stdio.h>

/** One row. A thin line across the bar shows the range of its rounds. */
struct bar {
    char label[192], figure[32]; /**< the texts on its left and on its right */
    double ratio, least, greatest;
    bool grey; /**< for what is not ours */
};

/** A whole chart. A dashed line, named `peer`, marks a ratio of 1. */
struct plot {
    const char *title, *subtitle, *peer;
    const struct bar *bars;
    int count;
};

/** Draws it. */
void draw_plot(FILE *to, struct plot plot);
