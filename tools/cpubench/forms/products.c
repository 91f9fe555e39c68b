/**
 * @file
 * Seeded products that reach every size of tile, packed and not, in every order of sums. Their
 * data comes from integer arithmetic alone, so it is the same on every machine.
 */
#include "products.h"

#include "../../../common/host_matrix.h"
#include "../../../cpu/gemm.h"
#include "../../../host/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { PRODUCTS = 600 };

/** What the matrices hold. */
enum values { ORDINARY, SMALL, MINUS_ZEROS, SOME_SPECIAL, VALUE_KINDS };

static int draw(uint64_t *state, int count) { return (int)(mix(++*state) % (uint64_t)count); }

static uint64_t element(enum type t, enum values kind, double sign, uint64_t *state)
{
    uint64_t bits = mix(++*state);
    if (kind == MINUS_ZEROS) /* every product underflows */
        return bits_of(t, sign * (t == F64 ? 0x1p-600 : 0x1p-100));
    if (kind == SOME_SPECIAL && draw(state, 200) == 0) /* any bits, a NaN, or a subnormal */
        return draw(state, 2)   ? bits
               : draw(state, 2) ? bits | bits_of(t, INFINITY)
                                : bits & ~bits_of(t, INFINITY);
    /* In f16, some small factors are subnormal, and so are most of their sums. */
    return bits_of(t, ldexp((double)(int64_t)bits, kind == SMALL ? -69 - draw(state, 8) : -63));
}

static size_t bytes_of(struct matrix m)
{
    struct coord size = stored_size(m);
    return size.row == 0 ? 0 : (size_t)(((size.row - 1) * m.ld + size.column) * size_of(m.type));
}

enum { WIDE_GAP = 3000 };

/** It ends at its last element, for a sanitizer's sake. A wide gap forces it to be packed. */
static struct matrix make_matrix(enum type t, enum layout layout, struct coord size,
                                 enum values kind, double sign, uint64_t *state)
{
    struct matrix m = dense_matrix(NULL, t, layout, size.row, size.column);
    m.ld += sign != 0 && draw(state, 3) == 0 ? WIDE_GAP : draw(state, 3);
    m.data = calloc(bytes_of(m) ? bytes_of(m) : 1, 1);
    if (!m.data)
        perror("the seeded products"), exit(1);
    for (struct coord c = {0, 0}; c.row < m.rows; c.row++)
        for (c.column = 0; c.column < m.columns; c.column++)
            matrix_set(m, c, element(t, kind, sign, state));
    return m;
}

/** The inputs, the sums and the step. */
static const struct arithmetic {
    enum type in, acc;
    int step;
} kinds[] = {{F32, F32, 1}, {F64, F64, 1},  {F32, F32, 1},  {F64, F64, 1},   {F32, F32, 1},
             {F16, F32, 1}, {F16, F32, 16}, {F16, F16, 16}, {BF16, F32, 16}, {TF32, F32, 8}};

static struct cpu_recipe make_recipe(struct arithmetic a, int k, uint64_t *state)
{
    struct cpu_recipe r = {.acc = a.acc, .compute = a.acc == F64 ? F64 : F32};
    r.order.step = a.step;
    r.order.partitions = draw(state, 3) ? 1 : 2 + draw(state, 2);
    r.order.tile = max_of(a.step, 4 << draw(state, 2)) * r.order.partitions;
    r.order.slices = draw(state, 3) ? 1 : draw(state, 4) ? 2 + draw(state, 3) : 40;
    r.order.slice = max_of(1, k / r.order.tile / r.order.slices) * r.order.tile;
    if (draw(state, 4) == 0) { /* several blocks, and several passes over each */
        r.block.m = 1 + draw(state, 20);
        r.block.n = 1 + draw(state, 100);
        r.block.k = 1 + draw(state, 30);
    }
    return r;
}

static void add_to_digests(struct digests *digests, struct matrix d)
{
    for (int64_t e = 0; e < (int64_t)bytes_of(d) / size_of(d.type); e++) {
        uint64_t bits = element_get(d.type, d.data, e);
        bool has_payload = d.type == F64 && isnan(value_of(F64, bits));
        digests->exact = mix(digests->exact ^ bits);
        digests->anywhere = mix(digests->anywhere ^ (has_payload ? UINT64_MAX : bits));
    }
}

static void add_product(struct digests *digests, uint64_t state)
{
    static const double scalars[][2] = {{1, 0}, {0.7, -1.3}, {-0.7, -0.0}, {1, 1}};
    struct arithmetic a = kinds[draw(&state, sizeof kinds / sizeof *kinds)];
    enum values values = (enum values)draw(&state, VALUE_KINDS);
    struct shape s = {1 + draw(&state, 20), 0, 0};
    /* B is read where it lies only if its rows are whole vectors. */
    s.n = draw(&state, 3) ? 1 + draw(&state, a.step > 1 ? 30 : 140) : 16 * (1 + draw(&state, 6));
    s.k = draw(&state, 16) ? draw(&state, 50) : 250 + draw(&state, 30);
    struct cpu_recipe recipe = make_recipe(a, s.k, &state);
    const double *x = scalars[values == MINUS_ZEROS ? 2 : draw(&state, 4)];
    struct problem q = {.alpha = {bits_of(recipe.compute, x[0]), NULL},
                        .beta = {bits_of(recipe.compute, x[1]), NULL}};
    q.a = make_matrix(a.in, (enum layout)draw(&state, 2), at(s.m, s.k), values, 1, &state);
    q.b = make_matrix(a.in, (enum layout)draw(&state, 2), at(s.k, s.n), values, -1, &state);
    q.c = q.d = make_matrix(a.acc, ROW_MAJOR, at(s.m, s.n), values, 0, &state);
    if (recipe.block.m == 0 && (q.a.ld >= WIDE_GAP || q.b.ld >= WIDE_GAP))
        recipe.block =
            (struct shape){1024, 1024, 256}; /* or it would go directly, as the rest do */
    if (!cpu_gemm(&recipe, &q))
        perror("the seeded products"), exit(1);
    add_to_digests(digests, q.d);
    free(q.a.data), free(q.b.data), free(q.d.data);
}

struct digests digest_products(const struct form *form)
{
    struct digests digests = {0};
    use_form(form);
    for (; digests.products < PRODUCTS; digests.products++)
        add_product(&digests, mix((uint64_t)digests.products));
    return digests;
}
