/**
 * @file
 * From a plan to its kernels. Tiles, types, layouts and output operators make hundreds of kernels,
 * of which a program uses a few. So each is compiled when it is first wanted, and then kept.
 */
#pragma once
#include "job.h"
#include "target.h"

/** Finds a job's kernels on a device. They stay loaded until its context ends. */
enum tt_status load_kernels(struct kernels *kernels, const struct target *target,
                            const struct job *job, struct error *error);

/** Puts a plan's kernels in the cache on disk, for a GPU that need not be present. */
enum tt_status cache_kernels(struct plan plan, int capability, struct error *error);
