/**
 * @file
 * Grading a policy. The kernel is the layers' own, so any legal policy is right, and only its
 * estimated time is at stake. The file is one that `make bench JOBS=` reads too.
 */
#include "../../04_epilogue/gemm_driver.h"
#include "../../common/formats.h"
#include "../../host/check/options.h"
#include "../../host/check/program.h"
#include "../../host/estimator.h"
#include "../../host/words.h"
#include "../../lib/choice.h"
#include "../estimate/words.h"
#include "task.h"

#include <ctype.h>
#include <string.h>

static const char *with_capital_name(char *option)
{
    for (char *c = option; *c && *c != '='; c++)
        *c = (char)toupper((unsigned char)*c);
    return option;
}

/** The words of the last line that has any before a comment. */
static struct words last_line(char *rest)
{
    struct words last = {0};
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct words words = {0};
        for (char *word; (word = strsep(&line, " \t\r")) && *word != '#' && *word != '/';)
            if (*word)
                add_word(&words, with_capital_name(word));
        last = words.count > 0 ? words : last;
    }
    return last;
}

static bool computes_the_same(struct policy p, struct policy q)
{
    struct warp_policy v = p.block.warp, w = q.block.warp;
    return v.in == w.in && v.acc == w.acc && v.op == w.op && v.layout_a == w.layout_a &&
           v.layout_b == w.layout_b && p.epilogue.out == q.epilogue.out;
}

static enum verdict read_policy(struct grading *g, struct policy *p)
{
    const struct task *task = g->exercise->task;
    const char *shape = formatted("%dx%dx%d", task->timed.m, task->timed.n, task->timed.k);
    char *text = read_text(formatted("%s/%s", g->folder, g->exercise->file), g->why);
    struct words words = last_line(text ? kept(text) : NULL);
    struct options o;
    struct policy given;
    if (!text || !parse_options(&o, (int)words.count, (char **)words.items, g->why) ||
        !find_any_policy(task->given, &given, g->why))
        return NOT_COMPILED;
    if (!o.policy || strcasecmp(o.policy, task->given) != 0 || !o.shape ||
        strcasecmp(o.shape, shape) != 0 || o.slices || o.split || o.pair) {
        fail(g->why,
             "The last line must have POLICY=%s SHAPE=%s, and besides those only TILE, "
             "WARP, STAGES and WITH.",
             task->given, shape);
        return CHANGED_SIGNATURE;
    }
    fputc(' ', g->to);
    for (size_t i = 0; i < words.count; i++)
        fprintf(g->to, " %s", words.items[i]);
    fputc('\n', g->to);
    *p = given;
    if (is_varied(o.variation) && !vary_any_policy(p, o.variation, g->why))
        return NOT_COMPILED;
    if (computes_the_same(*p, given))
        return PASSED;
    fail(g->why, "WITH may not change the types, the layouts or the operator.");
    return NOT_ALLOWED;
}

/** Launches the policy's kernel once, on matrices with no values. */
static bool estimate_policy(struct estimator *estimator, struct policy p, struct shape s,
                            struct error *error)
{
    const struct device *device = &estimator->device;
    struct plan plan = {p, {PARALLEL, 1}};
    struct variant variant = policy_variant(&gemm_driver, p);
    struct program program = {.variant = &variant, .device = device};
    struct warp_policy w = p.block.warp;
    struct matrix m[] = {dense_matrix(NULL, w.in, w.layout_a, s.m, s.k),
                         dense_matrix(NULL, w.in, w.layout_b, s.k, s.n),
                         dense_matrix(NULL, p.epilogue.out, ROW_MAJOR, s.m, s.n),
                         dense_matrix(NULL, p.epilogue.compute, ROW_MAJOR, 1, s.n)};
    char *memory[4] = {0};
    bool ok = build_program(&estimator->nvcc, &program, error) && load_program(&program, error);
    for (int i = 0; ok && i < 4; i++) {
        size_t bytes = (size_t)m[i].rows * (size_t)m[i].columns * (size_t)size_of(m[i].type);
        ok = device->allocate(device, &memory[i], bytes, error);
        m[i].data = memory[i];
    }
    struct problem q = {.a = m[0],
                        .b = m[1],
                        .c = m[2],
                        .d = m[2],
                        .bias = m[3],
                        .alpha = {.bits = bits_of(p.epilogue.compute, 1)}};
    ok = ok && launch_gemm(device, &program.kernels, planned_run(plan, q), error);
    for (int i = 0; i < 4 && memory[i]; i++)
        device->release(device, memory[i]);
    unload_program(&program);
    return ok;
}

static void print_causes(FILE *to, const struct emu_estimate *e)
{
    fprintf(to, "  Resources  %d registers, %d bytes of spills, %d bytes of shared memory\n",
            e->registers, e->spill_bytes, e->shared_bytes);
    fprintf(to, "  Occupancy  %.0f%%: %d blocks in all, and room for %d on each SM; %.2f waves\n",
            100 * e->occupancy, (int)e->blocks, e->blocks_per_sm, e->waves);
    fprintf(to, "  Bound      %s: %s\n", BOUND_TERMS[e->bound].name, BOUND_TERMS[e->bound].meaning);
}

enum verdict grade_policy(struct grading *g)
{
    static struct estimator estimator;
    struct policy p;
    enum verdict verdict = read_policy(g, &p);
    if (verdict == NOT_COMPILED) /* no compiler has said why */
        fprintf(g->to, "%s\n", g->why->message);
    if (verdict != PASSED)
        return verdict;
    fflush(g->to);
    if (!open_estimator(&estimator, g->why))
        return CRASHED;
    if (!estimate_policy(&estimator, p, g->exercise->task->timed, g->why))
        return FAULT;
    print_causes(g->to, &estimator.sum.longest);
    return award_tier(g, estimator.sum.microseconds);
}
