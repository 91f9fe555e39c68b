/**
 * @file
 * From a call to a plan and its problems.
 */
#include "job.h"

#include "../common/formats.h"
#include "arguments.h"
#include "cpu_plan.h"
#include "overlap.h"

#include <stdio.h>

static bool is_transposed(const struct job *job) { return job->call.d.layout == TT_COLUMN_MAJOR; }

bool job_is_empty(const struct job *job) { return job->call.batch == 0 || is_empty(job->call.d); }

struct matrix as_planned(const struct job *job, struct tt_matrix view, int64_t member)
{
    return is_transposed(job) ? transposed(matrix_of(view, member)) : matrix_of(view, member);
}

struct problem job_problem(const struct job *job, int64_t member)
{
    const struct tt_call *call = &job->call;
    enum type compute = job->plan.policy.epilogue.compute;
    return (struct problem){.a = as_planned(job, is_transposed(job) ? call->b : call->a, member),
                            .b = as_planned(job, is_transposed(job) ? call->a : call->b, member),
                            .c = as_planned(job, call->c, member),
                            .d = as_planned(job, call->d, member),
                            .bias = as_planned(job, call->bias, member),
                            .alpha = {bits_of(compute, call->alpha), NULL},
                            .beta = {bits_of(compute, call->beta), NULL},
                            .threshold = bits_of(compute, call->threshold)};
}

static struct request request_of(const struct job *job, int capability)
{
    struct problem q = job_problem(job, 0);
    return (struct request){.in = q.a.type,
                            .out = q.d.type,
                            .layout_a = q.a.layout,
                            .layout_b = q.b.layout,
                            .bias = has_bias(&job->call),
                            .relu = job->call.output == TT_RELU,
                            .shape = shape_of(q),
                            .capability = capability};
}

/** The settings in a text such as "mma_f16,stages=3". */
static const char *settings_in(const char *text) { return text + strcspn(text, ","); }

/** Finds the policy that such a text names, and sees that its settings can be read. */
static bool read_policy(const char *text, struct policy *p, struct error *error)
{
    char name[64];
    struct policy scratch = {0};
    snprintf(name, sizeof name, "%s", text);
    name[strcspn(name, ",")] = 0;
    if (strcmp(name, cpu_f32.name) == 0)
        *p = cpu_f32;
    else if (!find_any_policy(name, p, error))
        return false;
    return set_fields(policy_fields, &scratch, settings_in(text), error);
}

/** A named policy keeps its operator, its sums and its tiles. The rest follows the call. */
static bool fit_policy(struct policy *p, const char *text, struct request r, struct error *error)
{
    if (p->block.warp.in != r.in)
        return fail(error, "a.type is %s, and must be %s", type_name(r.in),
                    type_name(p->block.warp.in));
    if (!adapt_policy(p, r, error))
        return false;
    struct policy fitted = *p;
    if (!vary_any_policy(p, (struct variation){.with = settings_in(text)}, error))
        return false;
    return (p->block.warp.in == r.in && p->epilogue.out == r.out &&
            p->block.warp.layout_a == r.layout_a && p->block.warp.layout_b == r.layout_b &&
            p->epilogue.bias == r.bias && p->epilogue.output == fitted.epilogue.output) ||
           fail(error, "in, out, the layouts, bias and output come from the call");
}

/** Gives a plan the caller's split, if there is one. */
static bool apply_split(const struct tt_call *call, struct plan *plan, struct error *error)
{
    if (call->slices > 0)
        plan->split = (struct split){call->split == TT_SERIAL ? SERIAL : PARALLEL, call->slices};
    const struct kernel_kind *kind = plan_kind(*plan);
    if (!kind)
        return fail(error, "split is TT_SERIAL, and must be TT_PARALLEL");
    return plan->split.slices == 1 || accepted(kind->rules(plan->policy), error);
}

static bool choose_for_split(const struct tt_call *call, struct request r, struct plan *plan,
                             struct error *error)
{
    if (!choose_plan(r, plan, error))
        return false;
    if (apply_split(call, plan, error))
        return true;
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

/** All that a plan depends on. It has no padding, so two can be compared as bytes. */
struct plan_key {
    enum type in, out;
    enum layout layout_a, layout_b;
    int bias, bias_type, relu, capability, slices, split, is_named;
    struct shape shape;
    char policy[64];
};

/** Returns false if the policy's text is too long to keep. */
static bool key_of(struct plan_key *key, const struct tt_call *call, struct request r)
{
    *key = (struct plan_key){
        r.in,   r.out,        r.layout_a,   r.layout_b,  r.bias,         call->bias.type,
        r.relu, r.capability, call->slices, call->split, !!call->policy, r.shape,
        ""};
    return !call->policy || memccpy(key->policy, call->policy, 0, sizeof key->policy);
}

/* Choosing takes longer than a product of 64^3 does on a CPU, and programs repeat their calls. So
 * each thread keeps its last few plans. */
enum { KEPT_PLANS = 8 };

static _Thread_local struct kept_plan {
    struct plan_key key; /**< in an unused one, a capability of 0 matches no call */
    struct plan plan;
    struct needs needs;
} kept_plans[KEPT_PLANS];
static _Thread_local unsigned plans_made;

enum tt_status plan_job(struct job *job, int capability, struct error *error)
{
    struct plan_key key;
    job->plan = (struct plan){.split = {PARALLEL, 1}};
    struct request request = request_of(job, capability);
    if (!key_of(&key, &job->call, request))
        return make_plan(job, request, error);
    for (const struct kept_plan *kept = kept_plans; kept < kept_plans + KEPT_PLANS; kept++) {
        if (memcmp(&kept->key, &key, sizeof key) == 0) {
            job->plan = kept->plan, job->needs = kept->needs;
            return TT_OK;
        }
    }
    enum tt_status status = make_plan(job, request, error);
    if (status == TT_OK)
        kept_plans[plans_made++ % KEPT_PLANS] = (struct kept_plan){key, job->plan, job->needs};
    return status;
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
                                            views_overlap(call->b, d, call->batch))) ||
                      (!is_in_place(call) && views_overlap(call->c, d, call->batch)) ||
                      views_overlap(call->bias, d, call->batch));
}

struct matrix buffered_result(const struct job *job, char *buffer, int64_t member)
{
    struct matrix m = packed_like(as_planned(job, job->call.d, 0));
    m.data = buffer ? buffer + member * packed_bytes(m) : NULL;
    return m;
}

size_t buffer_bytes(const struct job *job)
{
    size_t bytes, too_many = SIZE_MAX / 4; /* allocation fails, and adding to it cannot wrap */
    int64_t each = packed_bytes(buffered_result(job, NULL, 0));
    return __builtin_mul_overflow(each, job->call.batch, &bytes) || bytes > too_many ? too_many
                                                                                     : bytes;
}

enum tt_status memory_or(enum tt_status otherwise, const struct error *error)
{
    return error->code == OUT_OF_MEMORY ? TT_OUT_OF_MEMORY : otherwise;
}
