/**
 * @file
 * The checker's command line: NAME=value words, as make was given them.
 */
#pragma once
#include "check.h"

/** Each is null if it was not given. */
struct options {
    const char *device, *policy, *shape, *seed, *slices, *test_case, *record, *offline, *pair;
    const char *gpu;                 /**< the card that the emulator is to be */
    const char *part, *jobs, *split; /**< the benchmark's */
    struct variation variation;
};

/** The most cases that a layer may have. */
enum { MAX_CASES = 32 };

/** What the options select. */
struct selection {
    struct variant variants[MAX_VARIANTS];
    struct test_case cases[MAX_CASES];
    const struct pair *pairs[MAX_PAIRS];
    int variant_count, case_count, pair_count;
};

/** Sorts words into options. */
bool parse_options(struct options *options, int count, char **words, struct error *error);

/** Picks the pairs, the variants and the cases, and refuses whatever is unknown or illegal. */
bool select_work(struct selection *s, const struct layer *layer, struct options options,
                 struct error *error);

/** Whether a selected variant runs a selected case: all do, unless the case lists its policies. */
bool runs_case(struct options options, const struct variant *v, const struct test_case *c);

/** Prints the command that has these options. */
void print_repeat(const struct layer *layer, struct options options);
