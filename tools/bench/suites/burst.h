/**
 * @file
 * Timing a few calls of one task, ours or cuBLAS's. They are queued behind a kernel that waits for
 * the host, so the GPU finds them all ready, and the host's time is measured apart from the GPU's.
 */
#pragma once
#include "pool.h"

/** The most calls in a burst. Far more would fill the driver's queue while the gate is shut. */
enum { MOST_CALLS = 32 };

/** Who computes. */
enum side { OUR_SIDE, PEER_SIDE, SIDES };

/** Fill in the first two fields, and start it. */
struct stopwatch {
    struct pool *pool;
    double rest; /**< how long the GPU idles after a burst, over how long it worked */
    void *events[2 * MOST_CALLS];
    volatile int *opened; /**< how many gates have been opened, in memory that the GPU can read */
};

/** What one call of a burst took, in seconds. */
struct lap {
    double device, host;
};

/** Makes its events. */
bool stopwatch_start(struct stopwatch *watch, struct error *error);

/** Queues one call. */
bool queue_call(const struct task *task, enum side side, struct problem q, struct error *error);

/** Times so many calls on cold matrices; or if `calls` is 0, one on the pool's fixed matrices. */
bool time_burst(struct stopwatch *watch, const struct task *task, enum side side, int calls,
                struct lap *lap, struct error *error);
