/**
 * @file
 * The public functions. Each checks its call, plans it, and hands it on.
 */
#include "tiletwin.h"

#include "arguments.h"
#include "cpu_plan.h"
#include "difference.h"
#include "modules.h"
#include "on_device.h"
#include "on_twin.h"
#include "overlap.h"

#include <inttypes.h>

/** Turing is the oldest GPU that CUDA 13 compiles for. */
enum { LEAST_CAPABILITY = 75, MOST_CAPABILITY = 999 };

static _Thread_local struct error error;

const char *tt_message(void) { return error.message; }

const char *tt_version(void) { return TT_VERSION; }

/** A step that succeeded may have left words about what it tried first. */
static enum tt_status ended(enum tt_status status)
{
    if (status == TT_OK)
        error.message[0] = 0;
    return status;
}

static bool is_not_null(const char *name, const void *pointer, const char *type)
{
    return pointer || fail(&error, "%s is null, and must point to a struct %s", name, type);
}

static bool results_are_apart(const struct tt_call *call)
{
    return !overlaps_itself(call->d, call->batch) ||
           fail(&error,
                "d.batch_stride is %" PRId64 ", so the results overlap. It must keep them apart, "
                "as %" PRId64 " does",
                call->d.batch_stride, stored_size(matrix_of(call->d, 0)).row * call->d.ld);
}

/** Plans a job for its own device, which is opened if it is a GPU. */
static enum tt_status plan_for_device(struct job *job, struct target *target)
{
    if (job->call.device == TT_TWIN)
        return plan_job(job, TWIN_CAPABILITY, &error);
    if (!open_target(target, job->call.stream, &error))
        return memory_or(TT_NO_GPU, &error);
    enum tt_status status = plan_job(job, target->device.capability, &error);
    struct policy p = job->plan.policy;
    if (status == TT_OK && is_cpu_policy(p)) {
        fail(&error, "%s is shaped for a CPU, and only its twin can run", p.name);
        return job_is_empty(job) ? TT_OK : TT_UNSUPPORTED;
    }
    if (status != TT_OK || job->needs.shared_bytes <= target->device.shared_limit)
        return status;
    fail(&error, "policy %s needs %d bytes of shared memory, and a block of the %s has %d", p.name,
         job->needs.shared_bytes, target->device.model, target->device.shared_limit);
    return TT_UNSUPPORTED;
}

enum tt_status tt_gemm(const struct tt_call *call)
{
    struct job job;
    struct target target;
    if (!read_call(&job.call, call, &error) || !results_are_apart(&job.call) ||
        (!job_is_empty(&job) && !check_used_views(&job.call, check_pointer, &error)))
        return TT_INVALID_ARGUMENT;
    enum tt_status status = plan_for_device(&job, &target);
    if (status != TT_OK || job_is_empty(&job))
        return ended(status);
    if (job.call.device == TT_TWIN)
        return ended(run_on_twin(&job, &error));
    if (!check_used_views(&job.call, check_reachable, &error))
        return TT_INVALID_ARGUMENT;
    return ended(run_on_device(&job, &target, &error));
}

enum tt_status tt_describe(const struct tt_call *call, struct tt_plan *plan)
{
    struct job job;
    struct target target;
    size_t bytes = 0;
    if (!read_call(&job.call, call, &error) || !is_not_null("plan", plan, "tt_plan"))
        return TT_INVALID_ARGUMENT;
    enum tt_status status = plan_for_device(&job, &target);
    if (status == TT_OK && job.call.device == TT_GPU)
        status = measure_workspace(&job, &target, &bytes, &error);
    if (status != TT_OK)
        return status;
    const char *text = job.call.policy ? job.plan.policy.name : policy_text_of(&job, &error);
    if (!text)
        return memory_or(TT_UNSUPPORTED, &error);
    struct split split = job.plan.split;
    *plan = (struct tt_plan){text, (int32_t)split.kind, split.slices, bytes};
    return ended(status);
}

static enum tt_status load_now(struct job *job)
{
    struct target target;
    struct kernels kernels;
    size_t bytes;
    job->call.device = TT_GPU;
    enum tt_status status = plan_for_device(job, &target);
    if (status == TT_OK) /* the rehearsal refuses whatever the launch would */
        status = measure_workspace(job, &target, &bytes, &error);
    if (status != TT_OK)
        return status;
    int mode = relax_capture_mode(&target);
    status = load_kernels(&kernels, &target, job, &error);
    restore_capture_mode(&target, mode);
    return status;
}

enum tt_status tt_compile(const struct tt_call *call, int capability)
{
    struct job job;
    if (!read_call(&job.call, call, &error))
        return TT_INVALID_ARGUMENT;
    if (capability == 0)
        return ended(load_now(&job));
    if (capability < LEAST_CAPABILITY || capability > MOST_CAPABILITY) {
        fail(&error, "capability is %d, and must be 0, or from %d to %d: an H100's is 90",
             capability, LEAST_CAPABILITY, MOST_CAPABILITY);
        return TT_INVALID_ARGUMENT;
    }
    enum tt_status status = plan_job(&job, capability, &error);
    if (status == TT_OK && is_cpu_policy(job.plan.policy)) {
        fail(&error, "policy is '%s', which has no kernel", job.plan.policy.name);
        return TT_UNSUPPORTED;
    }
    return ended(status == TT_OK ? cache_kernels(job.plan, capability, &error) : status);
}

enum tt_status tt_diff(const struct tt_call *call, const struct tt_matrix *other,
                       struct tt_difference *difference)
{
    struct job job;
    struct tt_difference ignored;
    if (!read_call(&job.call, call, &error) || !is_not_null("other", other, "tt_matrix"))
        return TT_INVALID_ARGUMENT;
    struct tt_matrix view = *other;
    if (!read_view_like("other", &view, job.call.d, job.call.batch, &error) ||
        (!job_is_empty(&job) &&
         (!check_pointer("d", job.call.d, &error) || !check_pointer("other", view, &error))))
        return TT_INVALID_ARGUMENT;
    enum tt_status status = plan_job(&job, TWIN_CAPABILITY, &error);
    if (status != TT_OK)
        return status;
    struct gemm_run run = planned_run(job.plan, job_problem(&job));
    if (!check_problem(&run, &error)) /* beyond its limits, no kernel has an owner to name */
        return TT_UNSUPPORTED;
    return ended(same_as_result(&job, view, difference ? difference : &ignored, &error)
                     ? TT_OK
                     : TT_DIFFERENT);
}
