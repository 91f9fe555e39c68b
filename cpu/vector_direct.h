/**
 * @file
 * The micro-kernel for small products, in vectors of any width.
 *
 * It has vector_kernel.h's loop over k. But the loops over tiles and pieces are inside it, and the
 * output is made from the sums while they are still in registers. A ragged row ends in a vector
 * that overlaps the one before, so nothing outside a matrix is touched.
 */
#pragma once
#include "vector_kernel.h"

_Static_assert(TILE_ROWS *TILE_VECTORS *VECTOR_BYTES <= DIRECT_TILE_BYTES, "a set holds a tile");

/** Sets the tile's sums to one piece's. `a` is the tile's first row. */
TARGET SPECIALISED void direct_piece(enum type t, int rows, int vectors, struct tile *tile,
                                     const struct direct_strip *x, const char *a,
                                     const struct piece *piece)
{
    struct micro_product run = {.a_row = x->a_row, .a_k = x->a_k, .b_k = x->b_k};
    FOR_EACH_SUM (rows, vectors)
        tile->sum[i][j] = zeros();
    int64_t k = piece->share.begin;
    for (int left = piece->share.count; left > 0; left -= run.shape.k, k += x->run_pitch) {
        run.shape.k = min_of(left, piece->share.run);
        run.a = a + k * x->a_k, run.b = x->b + k * x->b_k;
        add_products(t, rows, vectors, tile, &run);
    }
    add_earlier(t, rows, vectors, tile, piece->then_zero, piece->group, piece->all);
}

/** All of C's tile is read before any of D's is written: C may be D, and vectors overlap. */
TARGET SPECIALISED bool direct_output(enum type t, int rows, int vectors, struct tile *tile,
                                      const struct direct_strip *x, int row)
{
    struct vector alpha = broadcast(t, &x->alpha), beta = broadcast(t, &x->beta);
    if (x->c) {
        const char *c = x->c + row * x->c_row;
        FOR_EACH_SUM (rows, vectors) {
            struct vector old = load(t, c + tile->row[i] * x->c_row + tile->column[j]);
            tile->sum[i][j] = multiply_add(t, alpha, tile->sum[i][j], multiply(t, beta, old));
        }
    } else {
        FOR_EACH_SUM (rows, vectors)
            tile->sum[i][j] = multiply_add(t, alpha, tile->sum[i][j], multiply(t, beta, zeros()));
    }
    if (__builtin_expect(may_have_nan(t, rows, vectors, tile), 0)) {
        if (t == F64) /* only plain C is sure to pick the twin's payload */
            return false;
        FOR_EACH_SUM (rows, vectors)
            tile->sum[i][j] = with_gpu_nans(tile->sum[i][j]);
    }
    int64_t d_row = x->d_row;
    char *d = x->d + row * d_row;
    FOR_EACH_SUM (rows, vectors)
        store(t, d + tile->row[i] * d_row + tile->column[j], tile->sum[i][j]);
    return true;
}

/** The tile of m rows that begins at `row`. Returns whether it was written. */
TARGET SPECIALISED bool direct_tile(enum type t, int rows, int vectors,
                                    const struct direct_strip *x, int row, int m)
{
    struct tile tile;
    shape_tile(rows, vectors, &tile, m, x->size.column * size_of(t));
    for (const struct piece *piece = x->pieces;; piece++) {
        direct_piece(t, rows, vectors, &tile, x, x->a + row * x->a_row, piece);
        if (piece == &x->pieces[x->count - 1])
            return direct_output(t, rows, vectors, &tile, x, row);
        char *sums = piece->all ? piece->all : piece->group ? piece->group : piece->sums;
        FOR_EACH_SUM (rows, vectors)
            store(t, sums + place(vectors, &tile, i, j), tile.sum[i][j]);
    }
}

/** Two rows have too few sums to hide a multiply-add's latency, so eight go as four and four. */
TARGET SPECIALISED int direct_rows(enum type t, int vectors, const struct direct_strip *x)
{
    int row = 0;
    for (int m, left; (left = x->size.row - row) > 0; row += m) {
        m = left > 8 ? TILE_ROWS : left > TILE_ROWS ? 4 : left;
        if (!(m > 4   ? direct_tile(t, 6, vectors, x, row, m)
              : m > 2 ? direct_tile(t, 4, vectors, x, row, m)
                      : direct_tile(t, 2, vectors, x, row, m)))
            break;
    }
    return row;
}

/** Makes the strip's width a constant. */
TARGET SPECIALISED int direct_vectors(enum type t, const struct direct_strip *x)
{
    int bytes = x->size.column * size_of(t);
    if (TILE_VECTORS >= 4 && bytes > 3 * VECTOR_BYTES)
        return direct_rows(t, 4, x);
    if (TILE_VECTORS >= 3 && bytes > 2 * VECTOR_BYTES)
        return direct_rows(t, 3, x);
    return bytes > VECTOR_BYTES ? direct_rows(t, 2, x) : direct_rows(t, 1, x);
}

/** The form's direct_function in f32. */
TARGET static int direct_f32(const struct direct_strip *x) { return direct_vectors(F32, x); }

/** And in f64. */
TARGET static int direct_f64(const struct direct_strip *x) { return direct_vectors(F64, x); }
