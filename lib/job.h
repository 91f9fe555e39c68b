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
    uint64_t digest;    /**< of its policy, by which its kernels are found */
    int capability;     /**< of the GPU that the plan is for */
};

/** Makes job->plan and job->needs, for a GPU of this capability. */
enum tt_status plan_job(struct job *job, int capability, struct error *error);

/** What a job asks of the choice of plan. */
struct request request_of(const struct job *job, int capability);

/** The text that names the job's policy, with its settings. Never freed; null if that fails. */
const char *policy_text_of(const struct job *job, struct error *error);

/** Whether there is nothing to write. */
bool job_is_empty(const struct job *job);

/** Whether D is column-major, so that the layers compute its transpose. */
static inline bool is_transposed(const struct job *job)
{
    return job->call.d.layout == TT_COLUMN_MAJOR;
}

/** A matrix of the call as the layers see it. */
static inline struct matrix as_planned(const struct job *job, struct tt_matrix view, int64_t member)
{
    return is_transposed(job) ? transposed(matrix_of(view, member)) : matrix_of(view, member);
}

/** The whole batch, as the layers see it. */
struct problem job_problem(const struct job *job);

/** Whether writing D would spoil an input. Then the results wait in a buffer until all are done. */
bool needs_buffer(const struct job *job);

/** A problem whose results go to such a buffer, packed, one after another. */
struct problem into_buffer(struct problem q, char *buffer);

/** The size of that buffer. */
size_t buffer_bytes(const struct job *job);

/** The status for a failure below the library: TT_OUT_OF_MEMORY if that is its code. */
enum tt_status memory_or(enum tt_status otherwise, const struct error *error);
