/**
 * @file
 * How layer 4 is checked: by every strip that passes through shared memory, and by D.
 */
#include "../03_threadblock/owner.h"
#include "../common/host_matrix.h"
#include "../policies/policy_reference.h"
#include "gemm_driver.h"
#include "gemm_rules.h"
#include "storer.h"

#include <string.h>

/** ReLU's threshold. It is not 0, so that a kernel which ignores it fails. */
static const double threshold = -0.125;

void plan_gemm(struct trial *t)
{
    struct policy p = policy_of(t->variant);
    struct shape s = t->c.shape;
    if (p.epilogue.output == CONVERT) /* it ignores the scalars, and always reads A and B */
        t->c.alpha = 1;
    if (size_of(p.epilogue.out) == 1 && t->c.data == RANDOM_DATA)
        t->c.alpha /= 256; /* so that some results are within a byte's range, and some are not */
    plan_operands(t, p.epilogue.out);
    trial_operand(t, SLOT_C, "C", p.epilogue.out, ROW_MAJOR, s.m, s.n);
    trial_operand(t, SLOT_SCALARS, "alpha and beta", p.epilogue.compute, ROW_MAJOR, 1, 2);
    if (p.epilogue.bias)
        trial_operand(t, SLOT_BIAS, "the bias", p.epilogue.compute, ROW_MAJOR, 1, s.n);
    if (p.scales != NO_SCALES) { /* one layout of each */
        struct shape counts = scale_counts(p, s);
        t->c.shared[SLOT_SCALE_A] = t->c.shared[SLOT_SCALE_B] = true;
        trial_operand(t, SLOT_SCALE_A, "A's scales", F32, COLUMN_MAJOR, counts.m, counts.k);
        trial_operand(t, SLOT_SCALE_B, "B's scales", F32, ROW_MAJOR, counts.k, counts.n);
    }
}

void plan_with_workspace(struct trial *t)
{
    struct error refusal; /* the twin and the launcher will give it */
    plan_gemm(t);
    struct gemm_run run = {t->variant->driver->kind, policy_of(t->variant), t->c.slices,
                           .q = {.a = t->slot[SLOT_A].m, .b = t->slot[SLOT_B].m}};
    run.q.batch.count = run.kind->batches ? t->c.members : 1;
    /* A row's last vector is stored whole, so the gaps are written. */
    if (run.kind->limits(&run, &refusal))
        t->slot[SLOT_INSIDES] =
            (struct buffer){"workspace", run.kind->workspace(&run), .free_gaps = true};
}

static struct problem problem_of(const struct trial *t, const struct matrix *m)
{
    enum type compute = policy_of(t->variant).epilogue.compute;
    struct problem q = {m[SLOT_A],
                        m[SLOT_B],
                        m[SLOT_C],
                        m[SLOT_D],
                        m[SLOT_BIAS],
                        {bits_of(compute, t->c.alpha), NULL},
                        {bits_of(compute, t->c.beta), NULL},
                        .threshold = bits_of(compute, t->c.relu_at_zero ? 0 : threshold),
                        .scale_a = m[SLOT_SCALE_A],
                        .scale_b = m[SLOT_SCALE_B]};
    const struct buffer *b = t->slot;
    q.batch = (struct strided_batch){t->c.members,     b[SLOT_A].stride, b[SLOT_B].stride,
                                     b[SLOT_C].stride, b[SLOT_D].stride, b[SLOT_BIAS].stride};
    if (t->c.by_pointer) { /* with other values beside them, to show that the pointers win */
        q.alpha = (struct scalar){bits_of(compute, 99), address_of(m[SLOT_SCALARS], at(0, 0))};
        q.beta = (struct scalar){0, address_of(m[SLOT_SCALARS], at(0, 1))};
    }
    return q;
}

/** A kind's insides are its workspace, if it has one, and otherwise its records. */
static struct gemm_run run_of(const struct trial *t, const struct matrix *m)
{
    const struct kernel_kind *kind = t->variant->driver->kind;
    struct policy p = policy_of(t->variant);
    if (t->c.max_blocks && p.max_blocks) /* only the launch reads it, so the kernel is the same */
        p.max_blocks = (uint8_t)min_of(p.max_blocks, max_of(t->c.max_blocks, p.cluster));
    return (struct gemm_run){.kind = kind,
                             .p = p,
                             .slices = kind->workspace ? t->c.slices : 1,
                             .q = problem_of(t, m),
                             .workspace = m[SLOT_INSIDES],
                             .records = {m[SLOT_INSIDES], m[SLOT_INSIDES + 1]}};
}

bool vary_gemm(struct variant *v, struct variation how, struct error *error)
{
    return vary_variant(v, how, v->driver->kind->rules, error);
}

struct needs gemm_needs(const struct variant *v)
{
    return kind_needs(v->driver->kind, policy_of(v));
}

bool trial_twin(const struct trial *t, const struct matrix *m, struct error *error)
{
    return run_twin(run_of(t, m), error);
}

bool trial_launch(const struct trial *t, const struct matrix *m, const struct device *device,
                  const struct kernels *kernels, struct error *error)
{
    return launch_gemm(device, kernels, run_of(t, m), error);
}

bool whole_reference(const struct trial *t, const struct matrix *m, struct reference *r)
{
    struct problem q = problem_of(t, m);
    size_t elements = (size_t)q.d.rows * (size_t)q.d.columns;
    bool ok = reference_allocate(r, member_count(q) * q.d.rows, q.d.columns);
    for (int member = 0; ok && member < member_count(q); member++) {
        struct reference one = {0};
        ok = reference_compute(
            &one, gemm_reference(policy_of(t->variant), member_of(q, member), t->c.slices));
        if (ok) {
            memcpy(r->value + (size_t)member * elements, one.value, elements * sizeof(double));
            memcpy(r->bound + (size_t)member * elements, one.bound, elements * sizeof(double));
        }
        reference_free(&one);
    }
    return ok;
}

void say_gemm_owner(struct error *text, struct policy p, struct shape problem, struct coord element)
{
    struct owner o = owner_of(p.block, problem, element);
    if (o.block < 0) {
        fail_more(text, "No thread holds it: an index map has a hole.");
        return;
    }
    say_holder(text, p, o.block, o.warp, o.lane, o.index, element);
    struct coord origin = block_origin(p.block, problem, o.block);
    struct storer s =
        storer_of(gemm_policy_of(p), at(element.row - origin.row, element.column - origin.column));
    if (s.thread < 0)
        fail_more(text, "\nNo thread stores it: the output map has a hole.");
    else
        fail_more(text, "\nWarp %d, lane %d stores it, in step %d, access %d.",
                  s.thread / WARP_SIZE, s.thread % WARP_SIZE, s.step, s.access);
}

static void plan(struct trial *t)
{
    struct policy p = policy_of(t->variant);
    int64_t rows = block_count(p.block, t->c.shape) * recorded_strip_row(gemm_policy_of(p), 1, 0);
    plan_gemm(t);
    if (!t->c.no_insides && rows * p.block.tile.n <= MAX_RECORDED_SUMS)
        trial_inside(t, 0, "strips", p.block.warp.acc, rows, p.block.tile.n);
}

static void owner(const struct trial *t, enum slot slot, struct coord c, struct error *text)
{
    struct policy p = policy_of(t->variant);
    if (slot == SLOT_D) {
        say_gemm_owner(text, p, t->c.shape, c);
        return;
    }
    int rows = recorded_strip_row(gemm_policy_of(p), 0, 1),
        step = c.row / rows % strip_count(gemm_policy_of(p));
    int block = c.row / rows / strip_count(gemm_policy_of(p));
    fail_more(text, "That is row %d of the buffer, in step %d.\n", c.row % rows, step);
    for (int i = 0; i < thread_count(p.block) * strip_values(gemm_policy_of(p)); i++) {
        int thread = i / strip_values(gemm_policy_of(p)),
            value = i % strip_values(gemm_policy_of(p));
        struct owner o = {block, thread / WARP_SIZE, thread % WARP_SIZE,
                          strip_accumulator(gemm_policy_of(p), step, value)};
        struct coord place = plus(strip_origin(gemm_policy_of(p), o.warp),
                                  strip_coord(gemm_policy_of(p), o.lane, value));
        if (place.row == c.row % rows && place.column == c.column) {
            say_holder(text, p, block, o.warp, o.lane, o.index, element_of(p.block, t->c.shape, o));
            return;
        }
    }
    fail_more(text, "No thread writes it: the strip map has a hole.");
}

const struct driver gemm_driver = {DRIVER_OF(gemm_kind), .label = "", .plan = plan, .owner = owner};

static int variants(struct variant *list) { return policy_variants(&gemm_driver, list); }

static const struct test_case own_cases[] = {
    /* The library's way through the epilogue, which records no strips. */
    {.name = "bare",
     .shape = {40, 48, 32},
     .alpha = 0.8,
     .beta = 0.4,
     .no_insides = true,
     .policies = (const char *const[]){"simt_f32_fast", "wmma_f16", "mma_f16_fast", NULL}},
    {0},
};

static const struct pair pairs[] = {
    {"sgemm_epilogue",
     "simt_f32",
     {.stages = "1", .with = "vector_a=1,vector_b=1,output=relu,bias=1"},
     .shape = {131, 257, 37},
     .epilogue = true},
    {0},
};

const struct layer layer4 = {4, "04_epilogue", variants, gemm_cases, own_cases, pairs};
