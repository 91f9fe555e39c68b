/**
 * @file
 * Checking a task against cuBLAS, and timing both.
 */
#pragma once
#include "../timing.h"
#include "burst.h"

/** The most rounds of one task. */
enum { MOST_ROUNDS = 99 };

/** A run of tasks. Fill in the first two fields, and zero the rest. */
struct meter {
    struct stopwatch watch;
    /** Bursts of each side, in turn. With 0, for tuning, ours has one short burst, and tasks that
     *  follow each other with one product share cuBLAS's. */
    int rounds;

    struct product product; /**< whose result the pool holds as expected */
    int calls;              /**< in each of its bursts */
    struct lap peer;        /**< cuBLAS's latest burst of it */
    int shared_by;          /**< how many tasks have used that */
};

/** How a task ended. */
enum verdict { RIGHT, WRONG, FAILED };

/** What was measured. The times are medians, and are set only if the verdict is RIGHT. */
struct measurement {
    enum verdict verdict;
    struct error why; /**< if it is not */
    struct tt_plan plan;
    struct lap laps[SIDES];
    struct spread ratio; /**< cuBLAS's time over ours, round by round */
};

/** Runs one task. Whatever goes wrong is in the measurement. */
void measure_task(struct meter *meter, const struct task *task, struct measurement *m);
