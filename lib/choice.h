/**
 * @file
 * The rule that picks a policy and a split for a problem, and the kind of kernel that runs them.
 */
#pragma once
#include "../04_epilogue/launch.h"
#include "../05_reduction/split_map.h"
#include "../policies/variation.h"

/** All that the choice depends on. It never looks at addresses, so equal calls give equal bits. */
struct request {
    enum type in, out;
    enum layout layout_a, layout_b;
    bool bias, relu;
    struct shape shape;
    int capability;     /**< 90 for an H100, and for the twin */
    int batch;          /**< how many products; 0 is one */
    bool promote;       /**< for fp8, as in the policy */
    enum scales scales; /**< likewise */
};

/** A kernel, and how to launch it. One slice is no split. */
struct plan {
    struct policy policy;
    struct split split;
};

/** Picks the plan with the least estimated time. The message says why there is none. */
bool choose_plan(struct request request, struct plan *plan, struct error *error);

/** Gives a policy a request's types, layouts and output operator, if it can take them. */
bool adapt_policy(struct policy *p, struct request request, struct error *error);

/** Looks a policy up by name, among those of every layer. The message lists the names. */
bool find_any_policy(const char *name, struct policy *p, struct error *error);

/** vary_policy(), under the rules of the policy's own layer. */
bool vary_any_policy(struct policy *p, struct variation v, struct error *error);

/** Why a policy of any layer cannot have parallel split-K, if it cannot. */
struct refusal parallel_refusal(struct policy p);

/** A plan's row in the table of kernels. Null if its layer cannot split k in that way. */
const struct kernel_kind *plan_kind(struct plan plan);

/** A plan and a problem, as launch_gemm() and run_twin() take them. */
struct gemm_run planned_run(struct plan plan, struct problem q);
