/**
 * @file
 * Running a plan on cpu/, which gives its twin's bits far sooner; and the policy for a CPU alone.
 */
#pragma once
#include "../cpu/gemm.h"
#include "choice.h"

/** f32 on CUDA cores, with tiles that suit a CPU's caches. It has no kernel, and so no twin. */
extern const struct policy cpu_f32;

/** Whether a policy is cpu_f32, or a variation of it. */
bool is_cpu_policy(struct policy p);

/** Its row in the table of kernels has just rules: no file, no launch and no twin. */
extern const struct kernel_kind cpu_kind;

/** The arithmetic of a plan, and the order of its sums, on a problem that is `k` deep. */
struct cpu_recipe recipe_of(struct plan plan, int k);

/** Computes what run_twin() would, and refuses what it would. If it fails, D is as it was. */
bool plan_cpu(struct plan plan, struct problem q, struct error *error);

/** The same for a policy that is known to be legal. Its rules take a tenth of a small product. */
bool legal_plan_cpu(struct plan plan, struct problem q, struct error *error);
