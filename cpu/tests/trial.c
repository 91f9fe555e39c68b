/**
 * @file
 * Seeded products on which cpu/ must give the twins' bits.
 */
#include "trial.h"

#include "../../common/host_matrix.h"
#include "../../host/diff.h"
#include "../../host/random.h"
#include "../../lib/cpu_stream.h"
#include "../forms.h"

#include <criterion/criterion.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

/** The next of a seeded series of numbers, each from 0 to `count` - 1. */
static int draw(uint64_t *state, int count) { return (int)(mix(++*state) % (uint64_t)count); }

size_t bytes_with_gaps(struct matrix m)
{
    return (size_t)(stored_size(m).row * m.ld * size_of(m.type));
}

static struct matrix poisoned_like(struct matrix m)
{
    m.data = malloc(bytes_with_gaps(m) + 1);
    cr_assert_not_null(m.data);
    memset(m.data, poison_byte(m.type), bytes_with_gaps(m));
    return m;
}

static struct matrix make_matrix(enum type t, enum layout layout, struct coord size, int kind,
                                 double sign, uint64_t seed)
{
    struct matrix values = awkward_matrix(t, layout, size.row, size.column,
                                          kind < AWKWARD_KINDS ? kind : NEAR_ONE, seed);
    struct matrix m = values;
    m.ld += draw(&seed, 3);
    m = poisoned_like(m);
    for (struct coord c = {0, 0}; c.row < m.rows; c.row++) {
        for (c.column = 0; c.column < m.columns; c.column++) {
            uint64_t bits = matrix_get(values, c);
            if (kind == MINUS_ZEROS)
                bits = bits_of(t, sign * (t == F64 ? 0x1p-600 : 0x1p-100));
            if (kind == MANY_NANS && draw(&seed, 8) == 0)
                bits |= bits_of(t, INFINITY) | 1;
            matrix_set(m, c, bits);
        }
    }
    free(values.data);
    return m;
}

/** In either layout. Their products with the sums can underflow, to a zero of either sign. */
static void make_scales(struct problem *q, struct policy p, int kind, uint64_t seed)
{
    struct shape s = scale_counts(p, shape_of(*q));
    if (p.scales == NO_SCALES)
        return;
    enum layout layout = draw(&seed, 2);
    q->scale_a = make_matrix(F32, layout, at(s.m, s.k), kind, 1, seed);
    if (p.scales == BLOCK_SCALES || draw(&seed, 4) > 0)
        q->scale_b = make_matrix(F32, layout, at(s.k, s.n), kind, -1, seed + 1);
}

struct problem make_problem(struct policy p, struct shape s, int kind, uint64_t seed)
{
    static const double scalars[][2] = {{1, 0},   {0.7, -1.3},     {-0.7, -0.0}, {0x1p-10, 1},
                                        {0, 0.5}, {0x1p-100, 0.0}, {0.7, -1.3},  {3, INFINITY}};
    static const double shows_sign[] = {1, -0.0};
    const double *x = kind == MINUS_ZEROS ? shows_sign : scalars[draw(&seed, 8)];
    struct matrix c = make_matrix(p.epilogue.out, ROW_MAJOR, at(s.m, s.n), kind, 1, 4 * seed);
    struct problem q = {
        .a = make_matrix(p.block.warp.in, p.block.warp.layout_a, at(s.m, s.k), kind, 1,
                         4 * seed + 1),
        .b = make_matrix(p.block.warp.in, p.block.warp.layout_b, at(s.k, s.n), kind, -1,
                         4 * seed + 2),
        .c = c,
        .d = poisoned_like(c),
        .bias = make_matrix(p.epilogue.compute, ROW_MAJOR, at(1, s.n), kind, -0.0, 4 * seed + 3),
        .alpha = {bits_of(p.epilogue.compute, x[0]), NULL},
        .beta = {bits_of(p.epilogue.compute, x[1]), NULL},
        .threshold = bits_of(p.epilogue.compute, draw(&seed, 2) ? -0.0 : -0.25)};
    make_scales(&q, p, kind, mix(seed));
    return q;
}

void free_problem(struct problem q)
{
    free(q.a.data);
    free(q.b.data);
    free(q.c.data);
    free(q.d.data);
    free(q.bias.data);
    free(q.scale_a.data);
    free(q.scale_b.data);
}

/** The gaps count too: they must still be poison. */
static void expect_same(struct plan plan, struct problem q, struct matrix twin, const char *how,
                        uint64_t seed)
{
    if (memcmp(q.d.data, twin.data, bytes_with_gaps(twin)) == 0)
        return;
    struct difference d = diff_matrices(q.d, twin);
    struct shape s = shape_of(q);
    cr_assert_fail("%s in %d slices, %dx%dx%d, seed %llu, %s: %lld elements differ. D(%d, %d) is "
                   "0x%llx, and the twin has 0x%llx",
                   plan.policy.name, plan.split.slices, s.m, s.n, s.k, (unsigned long long)seed,
                   how, (long long)d.count, d.first.row, d.first.column,
                   (unsigned long long)matrix_get(q.d, d.first),
                   (unsigned long long)matrix_get(twin, d.first));
}

void expect_twins_bits(struct plan plan, struct problem q, uint64_t seed)
{
    struct error error;
    struct problem twin = q;
    twin.d = poisoned_like(q.d);
    omp_set_num_threads(1);
    cr_assert(run_twin(planned_run(plan, twin), &error), "%s: %s", plan.policy.name, error.message);

    const struct form *fastest = current_form();
    for (const struct form *const *form = all_forms; *form; form++) {
        if (!(*form)->is_present())
            continue;
        use_form(*form);
        memset(q.d.data, poison_byte(q.d.type), bytes_with_gaps(q.d));
        cr_assert(plan_cpu(plan, q, &error), "%s: %s", plan.policy.name, error.message);
        expect_same(plan, q, twin.d, (*form)->name, seed);
    }
    use_form(fastest);

    uint64_t state = seed, alpha = q.alpha.bits, beta = q.beta.bits;
    struct cpu_recipe recipe = recipe_of(plan, shape_of(q).k);
    recipe.block.m = 1 + draw(&state, 40);
    recipe.block.n = 1 + draw(&state, 40);
    recipe.block.k = 1 + draw(&state, 70);
    memcpy(q.d.data, q.c.data, bytes_with_gaps(q.d));
    q.c = q.d;
    q.alpha = (struct scalar){~alpha, (const char *)&alpha};
    q.beta = (struct scalar){~beta, (const char *)&beta};
    omp_set_num_threads(3);
    cr_assert(plan.split.kind == STREAM_K ? cpu_stream_k(plan, &recipe, q) : cpu_gemm(&recipe, &q));
    expect_same(plan, q, twin.d, "small blocks, in place", seed);
    free(twin.d.data);
}

/** Other layouts and another output, as a call of the library might ask, if the policy has them. */
static struct policy varied(struct policy p, uint64_t *state)
{
    static const enum type outs[] = {F32, F64, F16, BF16, S8, U8, S32};
    struct error error;
    struct policy other = p;
    struct request r = {.in = p.block.warp.in, .promote = p.promote, .scales = p.scales};
    r.out = draw(state, 2) ? p.epilogue.out : outs[draw(state, 7)];
    r.layout_a = draw(state, 2);
    r.layout_b = draw(state, 2);
    r.bias = draw(state, 3) == 0;
    r.relu = draw(state, 3) == 0;
    return draw(state, 3) > 0 && adapt_policy(&other, r, &error) ? other : p;
}

static struct split drawn_split(struct policy p, uint64_t *state)
{
    struct split split = {PARALLEL, draw(state, 2) ? 1 : 2 + draw(state, 3)};
    const struct kernel_kind *stream = plan_kind((struct plan){p, {STREAM_K, 2}});
    if (stream && !stream->rules(p).why && draw(state, 3) == 0)
        split.kind = STREAM_K;
    else if (p.load_path == NO_LOAD_PATH && draw(state, 2))
        split.kind = SERIAL;
    else if (parallel_refusal(p).why)
        split.slices = 1;
    return split;
}

void try_policies(const struct policy *const *table, uint64_t first, int seeds)
{
    for (uint64_t seed = first; seed < first + (uint64_t)seeds; seed++) {
        for (uint64_t i = 0; table[i]; i++) {
            uint64_t state = mix(seed << 8 | i);
            struct plan plan = {.policy = varied(*table[i], &state)};
            plan.split = drawn_split(plan.policy, &state);
            /* The twins multiply whole tiles, so a larger D would cost much and show no more. */
            struct shape s = {1 + draw(&state, 40), 0, plan.policy.block.tile.k};
            s.n = 1 + draw(&state, 80);
            s.k = draw(&state, 3) ? draw(&state, (plan.split.slices + 2) * s.k)
                                  : s.k * (1 + draw(&state, plan.split.slices + 1));
            struct problem q = make_problem(plan.policy, s, (int)((seed + i) % DATA_KINDS), state);
            expect_twins_bits(plan, q, seed);
            free_problem(q);
        }
    }
}
