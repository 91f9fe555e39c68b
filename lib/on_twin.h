/**
 * @file
 * Running a job on the CPU.
 */
#pragma once
#include "job.h"

/** Computes every member of a job that is not empty. If it fails, D is as it was. */
enum tt_status run_on_twin(const struct job *job, struct error *error);
