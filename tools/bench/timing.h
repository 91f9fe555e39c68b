/**
 * @file
 * Timing GPU work beside a peer's.
 *
 * A card's clock moves by a tenth as it warms, and as it meets its power cap. So contenders take
 * turns, in short bursts, and the figure that counts is the ratio within each round.
 */
#pragma once
#include "../../common/error.h"

/** Something to time: a function that queues it once. */
struct contender {
    bool (*queue)(const void *context, struct error *error);
    const void *context;
};

/** How the bursts follow each other. */
enum pace {
    RESTED,    /**< each after 25 ms idle, so the card is at its full clock */
    SUSTAINED, /**< back to back, as under a long job */
};

/** A median over the rounds, and their range. */
struct spread {
    double median, least, greatest;
};

/** One contender's times. */
struct timing {
    struct spread seconds; /**< for one call */
    struct spread ratio;   /**< its speed over the last contender's */
};

/** The most contenders in one race. */
enum { MAX_CONTENDERS = 4 };

/** Sorts some values, and gives their median and range. */
struct spread spread_of(double *values, int count);

/** By default the driver hands freed scratch memory back at each wait, and must then map it anew.
 */
void keep_scratch_memory(void);

/** Times contenders in turn, on the current GPU. The last is the yardstick. */
bool race(const struct contender *contenders, int count, enum pace pace, struct timing *timings,
          struct error *error);
