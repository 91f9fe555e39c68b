/**
 * @file
 * A BLAS product whose arguments are known to be legal. It goes straight to cpu/, as a small one
 * takes less time than tt_gemm() needs to choose a plan.
 */
#include "product.h"

#include "../../common/host_matrix.h"
#include "../../cpu/gemm.h"
#include "../overlap.h"
#include "../view.h"

#include <stdlib.h>

/**
 * One chain of multiply-adds, so the size of a matrix does not change how an element is rounded.
 * The tiles are those of cpu_f32 and simt_f64_cc, whose bits the two routines give.
 */
static struct cpu_recipe recipe_for(enum type t)
{
    return (struct cpu_recipe){
        .acc = t,
        .order = {.step = 1, .tile = t == F64 ? 8 : 256, .partitions = 1, .slices = 1},
        .output = LINEAR_COMBINATION,
        .compute = t};
}

/** BLAS has no way to say that memory ran out. This needs none, and gives the same bits. */
static void plain_product(const struct cpu_recipe *recipe, const struct problem *q)
{
    enum type t = recipe->acc;
    int depth = value_of(t, q->alpha.bits) == 0 ? 0 : q->a.columns;
    for (int i = 0; i < q->d.rows; i++) {
        for (int j = 0; j < q->d.columns; j++) {
            uint64_t sum = 0, old = q->beta.bits == 0 ? 0 : matrix_get(q->c, at(i, j));
            for (int k = 0; k < depth; k++)
                sum = host_multiply_add(t, matrix_get(q->a, at(i, k)), matrix_get(q->b, at(k, j)),
                                        sum);
            if (depth % recipe->order.tile != 0) /* zeros fill the last tile */
                sum = host_add(t, 0, sum);
            old = host_multiply(t, q->beta.bits, old);
            matrix_set(q->d, at(i, j), host_multiply_add(t, q->alpha.bits, sum, old));
        }
    }
}

/** BLAS forbids a C that overlaps A or B, but a program that has one still gets its product. */
static bool buffered_product(const struct cpu_recipe *recipe, struct problem q)
{
    size_t row_bytes = (size_t)q.d.columns * (size_t)size_of(q.d.type);
    q.d.data = malloc((size_t)q.d.rows * row_bytes), q.d.ld = q.d.columns;
    bool ok = q.d.data && cpu_gemm(recipe, &q);
    for (int row = 0; ok && row < q.d.rows; row++)
        memcpy(address_of(q.c, at(row, 0)), address_of(q.d, at(row, 0)), row_bytes);
    free(q.d.data);
    return ok;
}

void blas_product(double alpha, struct tt_matrix a, struct tt_matrix b, double beta,
                  struct tt_matrix c)
{
    bool no_product = alpha == 0 || a.columns == 0;
    if (is_empty(c) || (no_product && beta == 1))
        return;
    struct cpu_recipe recipe = recipe_for((enum type)c.type);
    /* cpu/ writes a row-major D. A column-major C is one: B's transpose times A's. */
    bool by_rows = c.layout == TT_ROW_MAJOR;
    struct matrix d = by_rows ? matrix_of(c, 0) : transposed(matrix_of(c, 0));
    struct problem q = {
        .a = by_rows ? matrix_of(a, 0) : transposed(matrix_of(b, 0)),
        .b = by_rows ? matrix_of(b, 0) : transposed(matrix_of(a, 0)),
        .c = d,
        .d = d,
        /* Adding -0 changes nothing, whereas +0 would turn a -0 in beta * C into +0. */
        .alpha = {bits_of(d.type, no_product ? -0.0 : alpha), NULL},
        .beta = {bits_of(d.type, beta == 0 ? 0 : beta), NULL}};
    bool overlaps = !no_product && (views_overlap(a, c, 1) || views_overlap(b, c, 1));
    if (!(overlaps ? buffered_product(&recipe, q) : cpu_gemm(&recipe, &q)))
        plain_product(&recipe, &q);
}
