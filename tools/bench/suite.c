/**
 * @file
 * The parts of `make bench`, and jobs that the user describes.
 */
#include "suite.h"

#include "../../host/words.h"
#include "../../os/files.h"
#include "split_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADLINE, LAYOUTS, SHAPES, LADDER, STANDALONE };
const char *const part_names[] = {"headline", "layouts", "shapes", "ladder", "standalone", NULL};

static const char *const fast_policies[] = {"simt_f32_fast", "wmma_f16_fast", "mma_f16_fast",
                                            "mma_bf16_fast", "hopper_f16_fast"};
enum { FAST_POLICIES = sizeof fast_policies / sizeof *fast_policies };

/** Each rung adds one idea to the rung before. The first has no policy: it is naive.cu. */
static const struct {
    const char *idea, *options;
} ladder[] = {
    {"f32: a thread for each element", "POLICY=simt_f32"},
    {"+ tiles in shared memory", "POLICY=simt_f32_plain"},
    {"+ 8 x 8 register tile", "POLICY=simt_f32 STAGES=1 WITH=vector_a=1,vector_b=1,pad_a=0"},
    {"+ padding", "POLICY=simt_f32 STAGES=1 WITH=vector_a=1,vector_b=1"},
    {"+ 16-byte loads", "POLICY=simt_f32 STAGES=1"},
    {"+ double buffering", "POLICY=simt_f32"},
    {"+ 16 x 8 register tile, cp.async", "POLICY=simt_f32_fast"},
    {"f16: WMMA", "POLICY=wmma_f16 STAGES=1 WITH=pad_a=0,pad_b=0"},
    {"+ padding", "POLICY=wmma_f16 STAGES=1"},
    {"+ double buffering", "POLICY=wmma_f16"},
    {"+ a larger tile, cp.async", "POLICY=wmma_f16_fast"},
    {"+ mma.sync and ldmatrix", "POLICY=mma_f16_fast WITH=swizzle=0,pad_a=8,pad_b=8"},
    {"+ the swizzle", "POLICY=mma_f16_fast"},
    {"f16: wgmma", "POLICY=hopper_wgmma"},
    {"+ the TMA", "POLICY=hopper_tma"},
    {"+ a ring of stages", "POLICY=hopper_ring"},
    {"+ a producer", "POLICY=hopper_producer"},
    {"+ persistent blocks", "POLICY=hopper_persistent"},
    {"+ clusters and multicast", "POLICY=hopper_cluster"},
    {"+ late stores", "POLICY=hopper_f16_fast"},
};

static const struct shape square = {4096, 4096, 4096}, odd = {4095, 4097, 4093};

static void label_job(struct job *job, const char *policy)
{
    static const char *const splits[] = {"%s, %d slices", "%s, %d serial slices", "%s, Stream-K"};
    struct split split = job->plan.split;
    snprintf(job->label, sizeof job->label, split.slices > 1 ? splits[split.kind] : "%s", policy,
             split.slices);
}

struct job *suite_append(struct suite *suite, struct plan plan, struct shape shape,
                         struct error *error)
{
    if (suite->count == MAX_JOBS) {
        fail(error, "a run has at most %d jobs", MAX_JOBS);
        return NULL;
    }
    struct job *job = &suite->jobs[suite->count++];
    *job = (struct job){.plan = plan, .shape = shape};
    label_job(job, plan.policy.name);
    return job;
}

static void extend_label(struct job *job, const char *before, const char *text)
{
    size_t used = strlen(job->label);
    if (text)
        snprintf(job->label + used, sizeof job->label - used, "%s%s", before, text);
}

bool shape_option(struct options options, struct shape *shape, struct error *error)
{
    *shape = square;
    if (options.shape && !parse_shape("SHAPE", options.shape, shape, error))
        return false;
    int64_t m = shape->m, n = shape->n, k = shape->k, most = 1LL << 30;
    return (m * n > 0 && k > 0 && m * n <= most && m * k <= most && k * n <= most) ||
           fail(error, "each matrix of SHAPE must have from 1 to 2^30 elements");
}

struct job *suite_append_choice(struct suite *suite, struct request request, struct error *error)
{
    struct plan plan;
    struct policy named;
    if (!choose_plan(request, &plan, error) || !find_any_policy(plan.policy.name, &named, error))
        return NULL;
    /* The choice may vary the policy whose name it keeps. */
    struct shape tile = plan.policy.block.tile;
    const char *name = named.name;
    if (memcmp(&tile, &named.block.tile, sizeof tile) != 0)
        name = formatted("%s, %dx%dx%d", name, tile.m, tile.n, tile.k);
    if (plan.policy.swap && !named.swap)
        name = formatted("%s, swapped", name);
    struct job *job = suite_append(suite, plan, request.shape, error);
    if (job)
        label_job(job, name);
    return job;
}

static bool add_choice(struct suite *suite, enum type t, struct shape shape, int capability,
                       struct error *error)
{
    struct request request = {.in = t, .out = t, .shape = shape, .capability = capability};
    return suite_append_choice(suite, request, error);
}

/** Only a pair's main() knows which sizes it takes, and that is not run. These suit every pair. */
static bool pair_takes(const struct pair *pair, struct shape s, struct error *error)
{
    int64_t m = s.m, n = s.n, k = s.k, most = 1 << 28;
    if (m * k > most || k * n > most || m * n * max_of(pair->slices, 1) > most)
        return fail(error, "no matrix or workspace of %s may pass 2^28 elements", pair->name);
    return pair->epilogue || (m % 256 == 0 && n % 256 == 0 && k % 64 == 0) ||
           fail(error,
                "%s is timed only where M and N are multiples of 256, and K of 64. Its own "
                "program times any size that it takes: see the top of %s.cu",
                pair->name, pair->name);
}

/** The plan tells cuBLAS and the reference what the pair computes. */
static bool add_pair(struct suite *suite, const struct layer *layer, const struct pair *pair,
                     struct options o, struct error *error)
{
    struct pair_program p;
    struct plan plan = {.split = {PARALLEL, max_of(pair->slices, 1)}};
    struct shape shape = {256, 256, 65536}; /* for split-K: four tiles, and a long K */
    if (((o.shape || !pair->slices) && !shape_option(o, &shape, error)) ||
        !pair_takes(pair, shape, error) || !open_pair(&p, layer, pair, error) ||
        !find_any_policy(variant_needs(&p.policy).tensor_cores ? "mma_f16_fast" : "simt_f32",
                         &plan.policy, error))
        return false;
    plan.policy.epilogue.out = pair->half_out ? F16 : F32;
    plan.policy.epilogue.bias = pair->epilogue;
    plan.policy.epilogue.output = pair->epilogue ? RELU : LINEAR_COMBINATION;
    struct job *job = suite_append(suite, plan, shape, error);
    if (!job)
        return false;
    job->kind = PAIR_JOB;
    job->pair = p;
    job->with_sustained = true;
    snprintf(job->label, sizeof job->label, "%s", pair->name);
    return true;
}

/** Adds the pair that PAIR names, or else all of them: f32 first, so that each type is a ladder. */
static bool add_pairs(struct suite *suite, struct options o, struct error *error)
{
    const struct layer *const layers[] = {&layer1, &layer2, &layer3, &layer4, &layer5, &layer6};
    const char *names = "";
    int first = suite->count;
    if (o.policy || is_varied(o.variation) || o.slices)
        return fail(error, "a pair's tiles and slices are constants in its two files: edit them "
                           "there. PAIR goes with SHAPE only");
    for (size_t n = 0; n < sizeof layers / sizeof(void *); n++) {
        for (const struct pair *pair = layers[n]->pairs; pair->name; pair++) {
            names = formatted("%s %s", names, pair->name);
            if ((!o.pair || names_pair(o.pair, pair)) &&
                !add_pair(suite, layers[n], pair, o, error))
                return false;
        }
    }
    for (int i = first, f32 = first; i < suite->count; i++) {
        struct job job = suite->jobs[i];
        if (job.plan.policy.block.warp.in != F32)
            continue;
        memmove(&suite->jobs[f32 + 1], &suite->jobs[f32], sizeof job * (size_t)(i - f32));
        suite->jobs[f32++] = job;
    }
    return suite->count > first ||
           fail(error, "there is no pair '%s'. There are:%s", o.pair, names);
}

static bool read_split(struct plan *plan, struct options o, struct error *error)
{
    int kind = PARALLEL;
    if ((o.split && !parse_choice("SPLIT", o.split, split_names, &kind, error)) ||
        (o.slices && !parse_number("SLICES", o.slices, 1, MAX_SLICES, &plan->split.slices, error)))
        return false;
    plan->split.kind = (enum split_kind)kind;
    return plan_kind(*plan) ||
           fail(error, "%s has no SPLIT=%s: try parallel", plan->policy.name, split_names[kind]);
}

bool suite_add(struct suite *suite, struct options o, int capability, struct error *error)
{
    struct plan plan = {.split = {PARALLEL, 1}};
    struct shape shape;
    if (o.split && !o.slices)
        return fail(error, "SPLIT needs SLICES: the number of slices, or of Stream-K's blocks");
    if (o.pair)
        return add_pairs(suite, o, error);
    if (!shape_option(o, &shape, error))
        return false;
    if (!o.policy && !is_varied(o.variation) && !o.slices)
        return add_choice(suite, F32, shape, capability, error) &&
               add_choice(suite, F16, shape, capability, error);
    if (!find_any_policy(o.policy ? o.policy : fast_policies[0], &plan.policy, error) ||
        (is_varied(o.variation) && !vary_any_policy(&plan.policy, o.variation, error)) ||
        !read_split(&plan, o, error))
        return false;
    struct job *job = suite_append(suite, plan, shape, error);
    if (!job)
        return false;
    extend_label(job, " TILE=", o.variation.tile);
    extend_label(job, " WARP=", o.variation.warp);
    extend_label(job, " STAGES=", o.variation.stages);
    extend_label(job, " WITH=", o.variation.with);
    return true;
}

static bool add_line(struct suite *suite, const char *line, int capability, struct error *error)
{
    enum { MAX_WORDS_IN_LINE = 16 };
    char *words[MAX_WORDS_IN_LINE], *rest = NULL;
    int count = 0;
    struct options options;
    for (char *word = strtok_r(formatted("%s", line), " \t\r\n", &rest);
         word && *word != '#' && count < MAX_WORDS_IN_LINE; word = strtok_r(NULL, " \t\r\n", &rest))
        words[count++] = word;
    return count == 0 || (parse_options(&options, count, words, error) &&
                          suite_add(suite, options, capability, error));
}

bool suite_read(struct suite *suite, const char *path, int capability, struct error *error)
{
    char *text = read_text(path, error), *rest = text;
    bool ok = text != NULL;
    for (int number = 1; ok && rest; number++)
        ok = add_line(suite, strsep(&rest, "\n"), capability, error) ||
             fail_more(error, " (%s, line %d)", path, number);
    free(text);
    return ok;
}

static bool add_headline(struct suite *suite, struct error *error)
{
    for (int side = square.m; side <= 2 * square.m; side *= 2) {
        for (int i = 0; i < FAST_POLICIES; i++) {
            struct plan plan = {.split = {PARALLEL, 1}};
            if (!find_any_policy(fast_policies[i], &plan.policy, error))
                return false;
            struct job *job = suite_append(suite, plan, (struct shape){side, side, side}, error);
            if (!job)
                return false;
            job->with_sustained = side == square.m;
            job->with_cpu = side == square.m && (i == 0 || i == 2);
            if (!have_cutlass() || plan.policy.block.warp.in == BF16 ||
                plan.policy.load_path != NO_LOAD_PATH)
                continue;
            struct job *peer = &suite->jobs[suite->count++];
            *peer = *job;
            peer->kind = CUTLASS_JOB;
            peer->with_cpu = false;
            snprintf(peer->label, sizeof peer->label, "CUTLASS %s",
                     (const char *[]){"SIMT", "WMMA", "mma.sync"}[plan.policy.block.warp.op]);
        }
    }
    return true;
}

/** The three other layouts, and then row-major with bias and ReLU. */
static bool add_layouts(struct suite *suite, struct error *error)
{
    static const char *const names[] = {"bias and ReLU", "rc", "cr", "cc"};
    for (int i = 0; i < FAST_POLICIES; i++) {
        for (int layouts = 1; layouts <= 4; layouts++) {
            struct plan plan = {.split = {PARALLEL, 1}};
            if (!find_any_policy(fast_policies[i], &plan.policy, error))
                return false;
            struct request request = {.in = plan.policy.block.warp.in,
                                      .out = plan.policy.epilogue.out,
                                      .layout_a = layouts & 2 ? COLUMN_MAJOR : ROW_MAJOR,
                                      .layout_b = layouts & 1 ? COLUMN_MAJOR : ROW_MAJOR,
                                      .bias = layouts == 4,
                                      .relu = layouts == 4};
            if (!adapt_policy(&plan.policy, request, error))
                return false;
            struct job *job = suite_append(suite, plan, square, error);
            if (!job)
                return false;
            extend_label(job, ", ", names[layouts % 4]);
        }
    }
    return true;
}

static bool add_shapes(struct suite *suite, int capability, struct error *error)
{
    const struct shape shapes[] = {
        {1024, 1024, 1024}, {2048, 2048, 2048}, odd, {128, 128, 65536}, {16, 4096, 4096}};
    for (int i = 0; i < 10; i++)
        if (!add_choice(suite, i < 5 ? F32 : F16, shapes[i % 5], capability, error))
            return false;
    /* Where the rule has layer 6, also what it would pick without. */
    return capability != 90 || add_choice(suite, F16, odd, 80, error);
}

static bool add_ladder(struct suite *suite, struct error *error)
{
    for (size_t i = 0; i < sizeof ladder / sizeof *ladder; i++) {
        if (!add_line(suite, ladder[i].options, 0, error))
            return false;
        struct job *job = &suite->jobs[suite->count - 1];
        job->kind = i == 0 ? NAIVE_JOB : LAYERS_JOB;
        snprintf(job->label, sizeof job->label, "%s", ladder[i].idea);
    }
    return true;
}

bool suite_part(struct suite *suite, int part, int capability, struct error *error)
{
    static const char *const titles[] = {
        "The fast policies", "Other layouts (of A and B: r for rows, c for columns), and fusion",
        "Other shapes, with the rule's choice", "The ladder: one idea at a time",
        "The standalone pairs"};
    suite->name = part_names[part];
    suite->title = titles[part];
    suite->count = 0;
    switch (part) {
    case HEADLINE: return add_headline(suite, error);
    case LAYOUTS: return add_layouts(suite, error);
    case SHAPES: return add_shapes(suite, capability, error);
    case STANDALONE: return add_pairs(suite, (struct options){0}, error);
    default: return add_ladder(suite, error);
    }
}

static bool describes_jobs(struct options o)
{
    return o.jobs || o.pair || o.policy || o.shape || o.slices || o.split || is_varied(o.variation);
}

bool chooses_jobs(struct options options) { return options.part || describes_jobs(options); }

bool suite_choose(struct suite *suite, struct options o, int capability, struct error *error)
{
    int part;
    if (o.part && describes_jobs(o))
        return fail(error, "PART is a fixed list of jobs, and takes no other option");
    if (o.part)
        return (parse_choice("PART", o.part, part_names, &part, error) ||
                fail_more(error, ". `make help` lists the suites, which `make bench` takes too")) &&
               suite_part(suite, part, capability, error);
    suite->name = "bench";
    suite->title = "Your own choice";
    suite->count = 0;
    if (!(o.jobs ? suite_read(suite, o.jobs, capability, error)
                 : suite_add(suite, o, capability, error)))
        return false;
    for (int i = 0; i < suite->count; i++)
        suite->jobs[i].with_sustained = !o.jobs;
    return suite->count > 0 || fail(error, "%s has no jobs", o.jobs);
}
