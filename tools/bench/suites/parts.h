/**
 * @file
 * The suites that docs/speed.md shows.
 */
#pragma once
#include "task.h"

#include <stdio.h>

/** One suite. Its tasks are named PANEL/CURVE, after their places in its plot. */
struct part {
    const char *name, *title;
    const char *axis;          /**< what M is, along the plot; null for a bar chart */
    void (*write)(FILE *jobs); /**< writes its tasks, as lines of text */
};

/** All of them, and then one with no name. */
extern const struct part suite_parts[];

/** Adds a suite's tasks to a list. */
bool add_part_tasks(struct tasks *tasks, const struct part *part, struct error *error);
