/**
 * @file
 * Comparing a job's result with another, and naming the owner of the first element that differs.
 */
#pragma once
#include "job.h"

/** Whether `other`, a checked view of D's size and type, has D's bits. */
bool same_as_result(const struct job *job, struct tt_matrix other, struct tt_difference *found,
                    struct error *error);
