/**
 * @file
 * Running a job on the CPU. TT_TWIN promises the twin's bits, and cpu/ computes them.
 */
#include "on_twin.h"

#include "cpu_plan.h"

#include <stdlib.h>

static bool compute_members(struct plan plan, struct problem q, struct error *error)
{
    for (int member = 0; member < member_count(q); member++)
        if (!legal_plan_cpu(plan, member_of(q, member), error))
            return false;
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
    struct problem q = job_problem(job), computed = buffer ? into_buffer(q, buffer) : q;
    bool ok = compute_members(job->plan, computed, error);
    for (int member = 0; ok && buffer && member < member_count(q); member++)
        copy_rows(member_of(q, member).d, member_of(computed, member).d);
    free(buffer);
    return ok ? TT_OK : memory_or(TT_UNSUPPORTED, error);
}
