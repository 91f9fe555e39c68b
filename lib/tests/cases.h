/**
 * @file
 * Tests of the public call that hold wherever it runs. One table serves the twin, the emulator and
 * a GPU.
 */
#pragma once
#include "rig.h"

/** One test. */
struct library_case {
    const char *name;
    void (*run)(void);
    bool too_large_to_emulate;
};

/** Faults that users of other GEMMs have met, with answers worked out on paper. Ends in a null. */
extern const struct library_case known_cases[];

/** Overlaps, threads, streams, workspaces and scales. Ends in a null. */
extern const struct library_case usage_cases[];

/** Streams and graphs, which need a real GPU. Ends in a null. */
extern const struct library_case gpu_cases[];

/** Random calls: `shapes` of them for each of `count` seeds. A seed fixes what makes a kernel. */
void check_random_calls(int first_seed, int count, int shapes);
