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

/** A plan's arithmetic and order of sums, `k` deep. With Stream-K, those of a whole tile. */
struct cpu_recipe recipe_of(struct plan plan, int k);

/** Computes what run_twin() would, and refuses what it would. If it fails, D is as it was. */
bool plan_cpu(struct plan plan, struct problem q, struct error *error);

/** The same for a plan that is known to be legal, and its run. The rules would show in a small
 * product. */
bool legal_run_cpu(const struct plan *plan, const struct gemm_run *run, struct error *error);
