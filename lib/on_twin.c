/**
 * @file
 * Running a job on the CPU. TT_TWIN promises the twin's bits, and cpu/ computes them.
 */
#include "on_twin.h"

#include "cpu_plan.h"

#include <stdlib.h>

static bool compute_members(struct plan plan, struct problem q, struct error *error)
{
    for (int member = 0; member < member_count(q); member++) {
        struct gemm_run run = planned_run(plan, member_of(q, member));
        if (!legal_run_cpu(&plan, &run, error))
            return false;
    }
    return true;
}

static void copy_rows(struct matrix to, struct matrix from)
{
    for (int row = 0; row < to.rows; row++)
        memcpy(address_of(to, at(row, 0)), address_of(from, at(row, 0)),
               (size_t)to.columns * (size_t)size_of(to.type));
}

/** A small product takes less time than a dozen copies of its problem would, so this makes none. */
static bool compute_in_place(const struct job *job, struct error *error)
{
    struct gemm_run run; /* check_problem() reads no other field */
    run.kind = plan_kind(job->plan), run.p = job->plan.policy, run.slices = job->plan.split.slices;
    run.q = job_problem(job);
    return legal_run_cpu(&job->plan, &run, error);
}

static bool compute_in_buffer(const struct job *job, struct error *error)
{
    char *buffer = malloc(buffer_bytes(job));
    if (!buffer)
        return fail_as(error, OUT_OF_MEMORY,
                       "out of memory: the results need a buffer of %zu bytes", buffer_bytes(job));
    struct problem q = job_problem(job), computed = into_buffer(q, buffer);
    bool ok = compute_members(job->plan, computed, error);
    for (int member = 0; ok && member < member_count(q); member++)
        copy_rows(member_of(q, member).d, member_of(computed, member).d);
    free(buffer);
    return ok;
}

enum tt_status run_on_twin(const struct job *job, struct error *error)
{
    /* A product allocates before it writes, but a batch's second could fail after its first wrote.
     */
    bool buffered = job->call.batch > 1 || needs_buffer(job);
    bool ok = buffered ? compute_in_buffer(job, error) : compute_in_place(job, error);
    return ok ? TT_OK : memory_or(TT_UNSUPPORTED, error);
}
