/**
 * @file
 * The plans of recent calls. Choosing one takes longer than a launch, or a small product on a CPU,
 * and programs repeat their calls: a language model has dozens of shapes, over and over.
 */
#pragma once
#include "job.h"

/** All that a plan depends on. It has no padding, so two can be compared as bytes. */
struct plan_key {
    enum type in, out;
    enum layout layout_a, layout_b;
    int bias, bias_type, relu, capability, batch, promote, scales, slices, split;
    struct shape shape;
    int policy_bytes; /**< with its NUL; 0 if the library chooses */
    char policy[252]; /**< zeros after those */
};

/** Returns false if the policy's text is too long to keep. */
bool key_of(struct plan_key *key, const struct tt_call *call, struct request request);

/** Gives a job its key's plan, needs and digest, if they are still kept. */
bool recall_plan(const struct plan_key *key, struct job *job);

/** Keeps a job's, perhaps in place of another's. */
void keep_plan(const struct plan_key *key, const struct job *job);
