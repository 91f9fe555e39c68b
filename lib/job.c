/**
 * @file
 * From a call to a plan and its problems.
 */
#include "job.h"

#include "../common/formats.h"
#include "../host/toolkit.h"
#include "arguments.h"
#include "hopper_choice.h"
#include "kept_plans.h"
#include "overlap.h"
#include "policy_text.h"

bool job_is_empty(const struct job *job) { return job->call.batch == 0 || is_empty(job->call.d); }

struct problem job_problem(const struct job *job)
{
    const struct tt_call *call = &job->call;
    enum type compute = job->plan.policy.epilogue.compute;
    bool swap = is_transposed(job);
    struct tt_matrix a = swap ? call->b : call->a, b = swap ? call->a : call->b;
    return (struct problem){.a = as_planned(job, a, 0),
                            .b = as_planned(job, b, 0),
                            .c = as_planned(job, call->c, 0),
                            .d = as_planned(job, call->d, 0),
                            .bias = as_planned(job, call->bias, 0),
                            .alpha = {bits_of(compute, call->alpha), NULL},
                            .beta = {bits_of(compute, call->beta), NULL},
                            .threshold = bits_of(compute, call->threshold),
                            .batch = {(int)call->batch, a.batch_stride, b.batch_stride,
                                      call->c.batch_stride, call->d.batch_stride,
                                      call->bias.batch_stride},
                            .scale_a = as_planned(job, swap ? call->scale_b : call->scale_a, 0),
                            .scale_b = as_planned(job, swap ? call->scale_a : call->scale_b, 0)};
}

struct request request_of(const struct job *job, int capability)
{
    const struct tt_call *call = &job->call;
    struct matrix a = as_planned(job, is_transposed(job) ? call->b : call->a, 0);
    struct matrix b = as_planned(job, is_transposed(job) ? call->a : call->b, 0);
    enum scales scales = call->scaling == TT_PER_BLOCK ? BLOCK_SCALES : TENSOR_SCALES;
    return (struct request){.in = a.type,
                            .out = (enum type)call->d.type,
                            .layout_a = a.layout,
                            .layout_b = b.layout,
                            .bias = is_given(call->bias),
                            .relu = call->output == TT_RELU,
                            .shape = {a.rows, b.columns, a.columns},
                            .capability = capability,
                            .batch = (int)call->batch,
                            .promote = is_fp8(a.type) && !call->fast_accumulation,
                            .scales = is_fp8(a.type) ? scales : NO_SCALES};
}

const char *policy_text_of(const struct job *job, struct error *error)
{
    return lasting_policy_text(job->plan.policy, request_of(job, job->capability), error);
}

_Static_assert(TT_PARALLEL == (int)PARALLEL && TT_SERIAL == (int)SERIAL &&
                   TT_STREAM_K == (int)STREAM_K,
               "the public numbers cannot change: add new kinds at the end of enum split_kind");

/** Gives a plan the caller's split, if there is one. */
static bool apply_split(const struct tt_call *call, struct plan *plan, struct error *error)
{
    if (call->slices > 0)
        plan->split = (struct split){(enum split_kind)call->split, call->slices};
    const struct kernel_kind *kind = plan_kind(*plan);
    if (!kind)
        return fail(error, "split is %s, and must be TT_PARALLEL",
                    call->split == TT_SERIAL ? "TT_SERIAL" : "TT_STREAM_K");
    return plan->split.slices == 1 || accepted(kind->rules(plan->policy), error);
}

static bool choose_for_split(const struct tt_call *call, struct request r, struct plan *plan,
                             struct error *error)
{
    if (!choose_plan(r, plan, error))
        return false;
    if (apply_split(call, plan, error))
        return true;
    if (hopper_base_policy(r, &plan->policy, error) && apply_split(call, plan, error))
        return true;  /* the chosen tile had no room for a slice's sums */
    if (is_fp8(r.in)) /* no other layer has it */
        return false;
    r.capability = min_of(r.capability, 80); /* without layer 6, whose splits are fewer */
    return choose_plan(r, plan, error) && apply_split(call, plan, error);
}

/** Puts what was asked for before the reason why it cannot be had. */
static enum tt_status unsupported(const struct job *job, struct request r, struct error *error)
{
    struct error why = *error;
    fail(error, "a.type is %s, d.type is %s and output is %s", type_name(r.in), type_name(r.out),
         r.relu ? "TT_RELU" : "TT_LINEAR");
    if (job->call.policy)
        fail(error, "policy is '%.200s'", job->call.policy);
    fail_more(error, ", which cannot run: %s", why.message);
    return TT_UNSUPPORTED;
}

/** Field by field, since the padding may hold anything, and the name makes no code. */
static uint64_t digest_of(const struct policy *p)
{
    uint64_t digest = 0;
    for (const struct field *f = policy_fields; f->name; f++)
        digest = digest_bytes(digest, (const char *)p + f->offset, f->size);
    return digest;
}

static enum tt_status make_plan(struct job *job, struct request request, struct error *error)
{
    const struct tt_call *call = &job->call;
    struct plan *plan = &job->plan;
    int capability = request.capability;
    if (call->policy && !read_policy(call->policy, &plan->policy, error))
        return TT_INVALID_ARGUMENT;
    if (call->policy ? !fit_policy(&plan->policy, call->policy, request, error) ||
                           !apply_split(call, plan, error)
                     : !choose_for_split(call, request, plan, error))
        return unsupported(job, request, error);
    job->digest = digest_of(&plan->policy);
    job->needs = kind_needs(plan_kind(*plan), plan->policy);
    if (!has_instructions(capability, job->needs)) {
        fail(error, "the GPU's capability is %d, and must be %s%d", capability,
             job->needs.hopper ? "" : "at least ", job->needs.capability);
        return unsupported(job, request, error);
    }
    if (request.bias && call->bias.type != (int)plan->policy.epilogue.compute) {
        fail(error, "bias.type is %s, and must be %s, in which this call's output is computed",
             type_name((enum type)call->bias.type), type_name(plan->policy.epilogue.compute));
        return TT_INVALID_ARGUMENT;
    }
    return TT_OK;
}

/** A kernel would ignore scales that its policy does not have, or read beyond them. */
static bool takes_scales(const struct job *job, struct request r, struct error *error)
{
    static const char *const words[] = {"no scales", "TT_PER_TENSOR scales", "TT_PER_BLOCK scales"};
    enum scales own = job->plan.policy.scales;
    bool none =
        r.scales != BLOCK_SCALES && !is_given(job->call.scale_a) && !is_given(job->call.scale_b);
    return own == r.scales || (own == NO_SCALES && none) ||
           fail(error, "it takes %s, and the call has %s", words[own],
                words[none ? NO_SCALES : r.scales]);
}

enum tt_status plan_job(struct job *job, int capability, struct error *error)
{
    struct plan_key key;
    struct request request = request_of(job, capability);
    bool can_keep = key_of(&key, &job->call, request);
    job->capability = capability;
    if (!can_keep || !recall_plan(&key, job)) {
        job->plan = (struct plan){.split = {PARALLEL, 1}};
        enum tt_status status = make_plan(job, request, error);
        if (status != TT_OK)
            return status;
        if (can_keep)
            keep_plan(&key, job);
    }
    return takes_scales(job, request, error) ? TT_OK : unsupported(job, request, error);
}

/** C may be D itself, as the thread that writes an element has already read it. */
static bool is_in_place(const struct tt_call *call)
{
    return call->c.data == call->d.data && call->c.ld == call->d.ld &&
           (call->batch == 1 || call->c.batch_stride == call->d.batch_stride);
}

bool needs_buffer(const struct job *job)
{
    const struct tt_call *call = &job->call;
    struct tt_matrix d = call->d;
    return d.data && ((call->alpha != 0 && (views_overlap(call->a, d, call->batch) ||
                                            views_overlap(call->b, d, call->batch) ||
                                            views_overlap(call->scale_a, d, call->batch) ||
                                            views_overlap(call->scale_b, d, call->batch))) ||
                      (!is_in_place(call) && views_overlap(call->c, d, call->batch)) ||
                      views_overlap(call->bias, d, call->batch));
}

struct problem into_buffer(struct problem q, char *buffer)
{
    q.d = packed_like(q.d);
    q.d.data = buffer;
    q.batch.d = packed_bytes(q.d) / size_of(q.d.type);
    return q;
}

size_t buffer_bytes(const struct job *job)
{
    size_t bytes, too_many = SIZE_MAX / 4; /* allocation fails, and adding to it cannot wrap */
    int64_t each = packed_bytes(packed_like(as_planned(job, job->call.d, 0)));
    return __builtin_mul_overflow(each, job->call.batch, &bytes) || bytes > too_many ? too_many
                                                                                     : bytes;
}

enum tt_status memory_or(enum tt_status otherwise, const struct error *error)
{
    return error->code == OUT_OF_MEMORY ? TT_OUT_OF_MEMORY : otherwise;
}
