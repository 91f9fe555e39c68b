/**
 * @file
 * One case, three ways.
 */
#include "compare.h"

#include "../../common/gpu_models.h"
#include "../../common/host_matrix.h"
#include "../diff.h"

#include <pthread.h>
#include <stdio.h>

static bool blame(const struct trial *t, enum slot slot, int member, struct coord c,
                  struct error *why)
{
    if (t->slot[slot].members > 1)
        fail_more(why, " That is in member %d of the batch.", member);
    if (slot >= SLOT_INSIDES) {
        fail_more(why, "\n");
        t->variant->driver->owner(t, slot, c, why);
    }
    return false;
}

/** Holds one member's D to its part of the reference, and raises `worst` to its error. */
static bool check_member(const struct trial *t, const char *who, struct reference all, int member,
                         double *worst, struct error *why)
{
    struct matrix d = buffer_member(&t->slot[SLOT_D], member);
    int64_t before = (int64_t)member * d.rows * d.columns;
    struct reference reference = {all.value + before, all.bound + before};
    struct accuracy a = reference_check(reference, d);
    *worst = a.worst > *worst ? a.worst : *worst;
    if (a.wrong == 0)
        return true;
    char text[ELEMENT_TEXT_BYTES];
    int64_t e = (int64_t)a.first.row * d.columns + a.first.column;
    fail(why,
         "D(%d, %d): the %s has %s, and the float64 reference %.9g, give or take %.2g.\n"
         "%lld of %lld elements are wrong.",
         a.first.row, a.first.column, who, describe_element(text, d.type, matrix_get(d, a.first)),
         reference.value[e], reference.bound[e], (long long)a.wrong, (long long)d.rows * d.columns);
    return blame(t, SLOT_D, member, a.first, why);
}

bool check_result(const struct trial *t, const char *who, struct reference reference, double *worst,
                  struct error *why)
{
    *worst = 0;
    for (int member = 0; member < buffer_members(&t->slot[SLOT_D]); member++)
        if (!check_member(t, who, reference, member, worst, why))
            return false;
    for (const struct buffer *b = t->slot; b < t->slot + SLOTS; b++) {
        int64_t offset;
        if (b->name && !buffer_is_intact(b, &offset))
            return fail(why, "The %s wrote outside %s, %lld bytes from its first element.", who,
                        b->name, (long long)offset);
    }
    return true;
}

/** Whether two runs have left the same bits in one matrix. */
static bool check_same_matrix(const struct trial *twin, const struct trial *other, const char *who,
                              enum slot s, int member, struct error *why)
{
    struct matrix x = buffer_member(&twin->slot[s], member);
    struct matrix y = buffer_member(&other->slot[s], member);
    struct difference d = diff_matrices(x, y);
    if (d.count == 0)
        return true;
    char first[ELEMENT_TEXT_BYTES], second[ELEMENT_TEXT_BYTES];
    fail(why, "%s(%d, %d): the twin has %s, and the %s %s.\n%lld of %lld elements differ.",
         twin->slot[s].name, d.first.row, d.first.column,
         describe_element(first, x.type, matrix_get(x, d.first)), who,
         describe_element(second, y.type, matrix_get(y, d.first)), (long long)d.count,
         (long long)x.rows * x.columns);
    return blame(twin, s, member, d.first, why);
}

/** The same for every matrix. */
static bool check_same_bits(const struct trial *twin, const struct trial *other, const char *who,
                            struct error *why)
{
    /* The insides come before D, since the earliest difference is the nearest to its cause. */
    for (enum slot s = 0; s < SLOTS; s++)
        for (int member = 0; member < buffer_members(&twin->slot[s]); member++)
            if (!check_same_matrix(twin, other, who, s, member, why))
                return false;
    return true;
}

/** Notes a failure, and keeps the message of the first. Returns whether `ok`. */
static bool note(struct outcome *outcome, bool ok, const struct error *why)
{
    if (!ok && outcome->passed)
        outcome->why = *why;
    outcome->passed = outcome->passed && ok;
    return ok;
}

static void compare_recording(struct outcome *outcome, const struct trial *twin, uint64_t key,
                              const struct recording *recording)
{
    const struct record *recorded = recording_find(recording, key);
    struct record ours = record_of(twin, key);
    struct error why;
    outcome->recording = recorded ? "same bits" : "not recorded";
    for (int i = 0; recorded && i < OUTPUTS; i++) {
        if (ours.digests[i] == recorded->digests[i])
            continue;
        const char *name = twin->slot[SLOT_INSIDES + i].name;
        outcome->recording = "DIFFERENT";
        note(outcome,
             fail(&why,
                  "%s: the twin's bits are not those that the H100 gave. A recording holds\n"
                  "digests, so it cannot name the element. If the kernel agrees with the twin,\n"
                  "look at what they share: the index maps.",
                  name ? name : "An output"),
             &why);
    }
}

/** The kernel's side of a case. */
struct kernel_run {
    const struct program *program;
    const struct variant *variant;
    struct test_case c;
    struct trial trial;
    bool ended;
    struct error why; /**< if it has not */
};

static void *run_kernel(void *context)
{
    struct kernel_run *k = context;
    k->ended = trial_open(&k->trial, k->variant, k->c, &k->why) &&
               trial_run_kernel(&k->trial, k->program, &k->why);
    return NULL;
}

/**
 * If `exact`, the kernel must give the twin's bits. Otherwise, on a GPU whose tensor cores round in
 * their own way, it must be within the bound.
 */
static void compare_kernel(struct outcome *outcome, const struct trial *twin,
                           const struct kernel_run *k, uint64_t key, struct reference reference,
                           bool exact)
{
    const char *who = k->program->device->kind;
    struct error why;
    double worst;
    if (!note(outcome, k->ended, &k->why)) {
        outcome->kernel = "STOPPED";
    } else if (!note(outcome,
                     (!exact || check_same_bits(twin, &k->trial, who, &why)) &&
                         check_result(&k->trial, who, reference, &worst, &why),
                     &why)) {
        outcome->kernel = "DIFFERENT";
    } else {
        outcome->kernel = exact ? "same bits" : "bound; integers exact";
        outcome->record = record_of(&k->trial, key);
    }
}

static struct outcome run_once(const struct variant *variant, struct test_case c,
                               const struct program *program, const struct recording *recording,
                               bool exact)
{
    struct outcome outcome = {true, false, "not run", "not run", "not run", {0}, {0}};
    struct kernel_run kernel = {.program = program, .variant = variant, .c = c};
    pthread_t thread;
    bool started =
        program && program->beside_twin && pthread_create(&thread, NULL, run_kernel, &kernel) == 0;

    struct trial twin;
    struct reference reference = {0};
    struct error why;
    double worst = 0;
    bool ready = trial_open(&twin, variant, c, &why) && trial_reference(&twin, &reference, &why);
    uint64_t key = ready ? record_key(&twin) : 0;
    bool ran = ready && trial_run_twin(&twin, &why);
    if (started)
        pthread_join(thread, NULL);
    else if (program && ran)
        run_kernel(&kernel);

    if (note(&outcome, ran, &why)) {
        if (note(&outcome, check_result(&twin, "twin", reference, &worst, &why), &why))
            snprintf(outcome.reference, sizeof outcome.reference, "%.0f%% of bound", 100 * worst);
        else
            snprintf(outcome.reference, sizeof outcome.reference, "WRONG");
        if (program)
            compare_kernel(&outcome, &twin, &kernel, key, reference, exact);
        if (adds_as_h100(current_gpu()) || !variant_needs(variant).tensor_cores)
            compare_recording(&outcome, &twin, key, recording);
        else
            outcome.recording = "other arithmetic";
    }
    reference_free(&reference);
    trial_close(&twin);
    trial_close(&kernel.trial);
    return outcome;
}

/** What tensor cores must do, however they round: keep within the bound, and add integers. */
static struct outcome run_loosely(const struct variant *variant, struct test_case c,
                                  const struct program *program, const struct recording *recording)
{
    struct outcome outcome = run_once(variant, c, program, recording, false);
    if (!outcome.passed)
        return outcome;
    c.data = SMALL_INTEGERS;
    struct outcome integers = run_once(variant, c, program, recording, true);
    return integers.passed ? outcome : integers;
}

struct outcome run_case(const struct variant *variant, struct test_case c,
                        const struct program *program, const struct recording *recording)
{
    if (!program || program->device->emulated || !variant_needs(variant).tensor_cores)
        return run_once(variant, c, program, recording, true);
    const struct gpu_model *model = gpu_model_like(program->device->capability);
    if (!model)
        return run_loosely(variant, c, program, recording);

    const struct gpu_model *before = use_gpu(model);
    struct outcome outcome = run_once(variant, c, program, recording, true);
    /* No such card has run these checks, so the fault may be the model's, and not the kernel's. */
    if (!outcome.passed && model->evidence != MEASURED) {
        struct error difference = outcome.why;
        outcome = run_loosely(variant, c, program, recording);
        if (outcome.passed)
            outcome.warned = true, outcome.why = difference;
    }
    use_gpu(before);
    return outcome;
}

void print_model_warning(FILE *to, const struct device *gpu, const struct outcome *outcome)
{
    fprintf(to,
            "    warning: within the error bound, but not the bits of our model of %s.\n"
            "    The model is the likelier to be wrong. Please send us these lines, with the row\n"
            "    above and what `nvcc --version` prints:\n"
            "    %s, sm_%d, %d SMs\n    %.*s\n",
            gpu_model_like(gpu->capability)->a_name, gpu->model, gpu->capability,
            gpu->multiprocessors, (int)strcspn(outcome->why.message, "\n"), outcome->why.message);
}
