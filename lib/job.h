/**
 * @file
 * A job: a call that has been checked, with the plan that will run it.
 *
 * The layers write only a row-major D. A column-major D is the same memory as its row-major
 * transpose, which is B's transpose times A's. So that is the problem which such a call becomes.
 */
#pragma once
#include "../common/problem.h"
#include "choice.h"
#include "view.h"

/** The capability of the GPU whose bits the twin gives. */
enum { TWIN_CAPABILITY = 90 };

/** `call` is what read_call() made. */
struct job {
    struct tt_call call;
    struct plan plan;
    struct needs needs; /**< the plan's */
};

/** Makes job->plan and job->needs, for a GPU of this capability. */
enum tt_status plan_job(struct job *job, int capability, struct error *error);

/** Whether there is nothing to write. */
bool job_is_empty(const struct job *job);

/** A matrix of the call as the layers see it: transposed, if D is column-major. */
struct matrix as_planned(const struct job *job, struct tt_matrix view, int64_t member);

/** One product of the batch. */
struct problem job_problem(const struct job *job, int64_t member);

/** Whether writing D would spoil an input. Then the results wait in a buffer until all are done. */
bool needs_buffer(const struct job *job);

/** One member's place in such a buffer. With no memory, it is just the shape of one. */
struct matrix buffered_result(const struct job *job, char *buffer, int64_t member);

/** The size of that buffer. */
size_t buffer_bytes(const struct job *job);

/** The status for a failure below the library: TT_OUT_OF_MEMORY if that is its code. */
enum tt_status memory_or(enum tt_status otherwise, const struct error *error);
