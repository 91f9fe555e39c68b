/**
 * @file
 * Queueing a job on a device.
 *
 * A launcher borrows memory as it goes. Here all of it comes out of one workspace, whose size is
 * found by a rehearsal that launches nothing. So a job that starts cannot run out of memory.
 */
#pragma once
#include "job.h"
#include "target.h"

/** The bytes of workspace that a job needs. */
enum tt_status measure_workspace(const struct job *job, const struct target *target, size_t *bytes,
                                 struct error *error);

/** Queues a job that is not empty. */
enum tt_status run_on_device(const struct job *job, const struct target *target,
                             struct error *error);
