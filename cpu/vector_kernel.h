/**
 * @file
 * The micro-kernel of multiply-adds, for f32 and f64, and for vectors of any width.
 *
 * A register holds neighbours in a row of the sums. At each k, one element of A is copied to every
 * lane, and multiplied by a row of B. Every sum still takes its own products, fused, in ascending
 * k, so the bits are multiply_plainly()'s.
 *
 * A form defines `TILE_VECTORS`, the registers across its tile: 2 or 4.
 */
#pragma once
#include "micro_kernel.h"
#include "vector.h"

/**
 * With 16 registers, 6 x 2 hold the sums, two a row of B and one an element of A. With 32, it is
 * 6 x 4, four and one. Either way more than the eight sums that keep two pipelines of four cycles
 * busy.
 */
enum { TILE_ROWS = 6 };

/** Every loop over the tile must unroll, for the sums to stay in registers. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 6")
#endif

/** The sums in registers, and where each comes from. */
struct tile {
    struct vector sum[TILE_ROWS][TILE_VECTORS];
    int64_t row[TILE_ROWS];
    int64_t column[TILE_VECTORS]; /**< in bytes */
};

/** The loop over k, where nearly all the time goes. */
TARGET SPECIALISED void add_products(enum type t, int rows, int vectors, struct tile *tile,
                                     const struct micro_product *x)
{
    const char *a = x->a, *b = x->b;
    /* With fewer than 24 multiply-adds in a turn, counting takes issue slots that they need. */
#pragma GCC unroll(4 / TILE_VECTORS)
    for (int k = x->shape.k; k > 0; k--, a += x->a_k, b += x->b_k) {
        struct vector b_row[TILE_VECTORS];
        UNROLLED
        for (int j = 0; j < vectors; j++)
            b_row[j] = load(t, b + tile->column[j]);
        UNROLLED
        for (int i = 0; i < rows; i++) {
            struct vector factor = broadcast(t, a + tile->row[i] * x->a_row);
            UNROLLED
            for (int j = 0; j < vectors; j++)
                tile->sum[i][j] = multiply_add(t, factor, b_row[j], tile->sum[i][j]);
        }
    }
}

/* clang-format off */
/** A loop over the registers of the tile, with i down it and j across. */
#define FOR_EACH_SUM(rows, vectors) \
    UNROLLED for (int i = 0; i < (rows); i++) \
    UNROLLED for (int j = 0; j < (vectors); j++)
/* clang-format on */

/** Where a register's sums lie in a tile in memory, in bytes. */
TARGET SPECIALISED int64_t place(int vectors, const struct tile *tile, int i, int j)
{
    return (tile->row[i] * vectors + j) * VECTOR_BYTES;
}

/** Adds a tile of sums in memory to those in registers. */
TARGET SPECIALISED void add_sums(enum type t, int rows, int vectors, struct tile *tile,
                                 const char *sums)
{
    FOR_EACH_SUM (rows, vectors)
        tile->sum[i][j] = add(t, load(t, sums + place(vectors, tile, i, j)), tile->sum[i][j]);
}

/** What follows a piece's products, as in struct micro_product. */
TARGET SPECIALISED void add_earlier(enum type t, int rows, int vectors, struct tile *tile,
                                    bool then_zero, const char *group, const char *all)
{
    if (then_zero)
        FOR_EACH_SUM (rows, vectors)
            tile->sum[i][j] = add(t, zeros(), tile->sum[i][j]);
    if (group)
        add_sums(t, rows, vectors, tile, group);
    if (all)
        add_sums(t, rows, vectors, tile, all);
}

/** If any sum is a NaN, so is their total. Infinities of both signs give a false alarm. */
TARGET SPECIALISED bool may_have_nan(enum type t, int rows, int vectors, const struct tile *tile)
{
    struct vector total = zeros();
    UNROLLED
    for (int i = 0; i < rows; i++) {
        struct vector of_row = tile->sum[i][0];
        UNROLLED
        for (int j = 1; j < vectors; j++)
            of_row = add(t, of_row, tile->sum[i][j]);
        total = i == 0 ? of_row : add(t, total, of_row);
    }
    return any(nan_lanes(t, total));
}

/**
 * A tile of m rows, each so many bytes long. `rows` is even: for an odd m, the last row is computed
 * twice. So are some columns, if the last vector has to overlap the one before.
 */
TARGET SPECIALISED void shape_tile(int rows, int vectors, struct tile *tile, int m, int bytes)
{
    UNROLLED
    for (int i = 0; i < rows; i++)
        tile->row[i] = i < rows - 1 ? i : m - 1;
    UNROLLED
    for (int j = 0; j < vectors; j++)
        tile->column[j] = j < vectors - 1 ? j * VECTOR_BYTES : bytes - VECTOR_BYTES;
}

/** One call of the micro-kernel. */
TARGET SPECIALISED void multiply_tile(enum type t, int rows, int vectors,
                                      const struct micro_product *x)
{
    struct tile tile;
    shape_tile(rows, vectors, &tile, x->shape.m, vectors * VECTOR_BYTES);
    FOR_EACH_SUM (rows, vectors)
        tile.sum[i][j] = zeros();
    if (!x->is_first)
        FOR_EACH_SUM (rows, vectors)
            tile.sum[i][j] = load(t, x->sums + place(vectors, &tile, i, j));

    add_products(t, rows, vectors, &tile, x);

    add_earlier(t, rows, vectors, &tile, x->then_zero, x->group, x->all);

    /* An f64 NaN keeps its payload, and only the plain micro-kernel is sure to pick the twin's. */
    if (t == F64 && may_have_nan(t, rows, vectors, &tile)) {
        multiply_plainly(x);
        return;
    }
    char *result = result_of(x);
    FOR_EACH_SUM (rows, vectors)
        store(t, result + place(vectors, &tile, i, j), tile.sum[i][j]);
}

/** A tile at D's edge is smaller. This makes its rows a constant. */
TARGET SPECIALISED void multiply_rows(enum type t, int vectors, const struct micro_product *x)
{
    if (x->shape.m > 4)
        multiply_tile(t, 6, vectors, x);
    else if (x->shape.m > 2)
        multiply_tile(t, 4, vectors, x);
    else
        multiply_tile(t, 2, vectors, x);
}

/** And this its columns. */
TARGET SPECIALISED void multiply_vectors(enum type t, const struct micro_product *x)
{
    int bytes = x->shape.n * size_of(t);
    if (TILE_VECTORS >= 4 && bytes == 4 * VECTOR_BYTES)
        multiply_rows(t, 4, x);
    else if (TILE_VECTORS >= 3 && bytes == 3 * VECTOR_BYTES)
        multiply_rows(t, 3, x);
    else if (bytes == 2 * VECTOR_BYTES)
        multiply_rows(t, 2, x);
    else
        multiply_rows(t, 1, x);
}

/** The form's micro-kernel in f32. */
TARGET static void multiply_f32(const struct micro_product *x) { multiply_vectors(F32, x); }

/** The form's micro-kernel in f64. */
TARGET static void multiply_f64(const struct micro_product *x) { multiply_vectors(F64, x); }
