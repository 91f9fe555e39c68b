/**
 * @file
 * Running a job on the CPU. TT_TWIN promises the twin's bits, and cpu/ computes them.
 */
#include "on_twin.h"

#include "cpu_plan.h"

#include <stdlib.h>

static bool compute_members(const struct job *job, char *buffer, struct error *error)
{
    for (int64_t member = 0; member < job->call.batch; member++) {
        struct problem q = job_problem(job, member);
        if (buffer)
            q.d = buffered_result(job, buffer, member);
        if (!legal_plan_cpu(job->plan, q, error))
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

enum tt_status run_on_twin(const struct job *job, struct error *error)
{
    /* A product allocates before it writes, but a batch's second could fail after its first wrote.
     */
    bool buffered = job->call.batch > 1 || needs_buffer(job);
    char *buffer = buffered ? malloc(buffer_bytes(job)) : NULL;
    if (buffered && !buffer) {
        fail_as(error, OUT_OF_MEMORY, "out of memory: the results need a buffer of %zu bytes",
                buffer_bytes(job));
        return TT_OUT_OF_MEMORY;
    }
    bool ok = compute_members(job, buffer, error);
    for (int64_t member = 0; ok && buffer && member < job->call.batch; member++)
        copy_rows(as_planned(job, job->call.d, member), buffered_result(job, buffer, member));
    free(buffer);
    return ok ? TT_OK : memory_or(TT_UNSUPPORTED, error);
}
