/**
 * @file
 * Cuts a small product into strips, for vector_direct.h.
 */
#include "direct.h"

#include "output.h"
#include "pack.h"

#include <stdalign.h>
#include <stdlib.h>

/**
 * Each tile reads a whole strip of B, and each strip all of A. While they are no larger than this,
 * they come from L1 or L2 about as fast as panels would. It is 128 x 128 doubles.
 */
enum { DIRECT_BYTES = 128 << 10 };

/** So many rows stay in L2 and the TLB however far apart they are. Of more, the gaps count too. */
enum { SCATTERED_ROWS = 128 };

static bool is_small(const struct matrix *m)
{
    struct coord stored = stored_size(*m);
    return stored.row * (stored.row <= SCATTERED_ROWS ? stored.column : m->ld) * size_of(m->type) <=
           DIRECT_BYTES;
}

/** Returns how many there are, or 0 if too many. */
static int list_pieces(const struct blocking *b, struct sets sets, struct piece *pieces)
{
    struct sum_order o = b->recipe->order;
    int count = 0, k = b->q.a.columns;
    for (int g = 0; g < group_count(o); g++) {
        int pieces_here = piece_count(&b->recipe->order, k, g);
        for (int i = 0; i < pieces_here; i++, count++) {
            if (count == MAX_PIECES)
                return 0;
            find_piece(&pieces[count], b->recipe, k, &sets, g, i);
            if (o.partitions == 1) /* each tile's run follows on from the last */
                pieces[count].share.run = k;
        }
    }
    return count;
}

/** What the form would have done with the first rows of a strip, a sum at a time. */
static void finish_plainly(const struct blocking *b, const struct direct_strip *x,
                           struct coord corner, int rows)
{
    struct micro_product run = {.shape = {rows, x->size.column, 0},
                                .acc = b->recipe->acc,
                                .a_row = x->a_row,
                                .a_k = x->a_k,
                                .b_k = x->b_k};
    for (const struct piece *piece = x->pieces; piece < x->pieces + x->count; piece++) {
        run.sums = piece->sums, run.is_first = true;
        run.then_zero = false, run.group = run.all = NULL;
        int64_t k = piece->share.begin;
        for (int left = piece->share.count; left > 0; left -= run.shape.k, k += x->run_pitch) {
            run.shape.k = min_of(left, piece->share.run);
            run.a = x->a + k * x->a_k, run.b = x->b + k * x->b_k;
            multiply_plainly(&run);
            run.is_first = false;
        }
        run.shape.k = 0;
        run.then_zero = piece->then_zero, run.group = piece->group, run.all = piece->all;
        multiply_plainly(&run);
    }
    write_output(b, corner, result_of(&run), at(rows, x->size.column));
}

/** The last two strips share their vectors evenly, so that neither is left with very few. */
static int strip_width(const struct micro_kernel *kernel, int columns)
{
    int most = kernel->tile.n;
    return columns <= most      ? columns
           : columns > 2 * most ? most
                                : ceil_div(columns, kernel->unit) / 2 * kernel->unit;
}

/** `x` has all that the strips have in common. `rows_of_b` is B, row-major. */
static void multiply_strips(const struct blocking *b, struct direct_strip *x, const char *rows_of_b)
{
    const struct problem *q = &b->q;
    for (struct coord c = {0, 0}; c.column < q->d.columns; c.column += x->size.column) {
        x->size.column = strip_width(b->kernel, q->d.columns - c.column);
        x->b = rows_of_b + c.column * size_of(q->b.type);
        for (c.row = 0; c.row < q->d.rows;) {
            x->size.row = q->d.rows - c.row;
            x->a = q->a.data + c.row * x->a_row;
            x->c = b->reads_c ? address_of(q->c, c) : NULL;
            x->d = address_of(q->d, c);
            int done = b->kernel->direct(x);
            if (done == 0) {
                done = min_of(x->size.row, b->kernel->tile.m);
                finish_plainly(b, x, c, done);
            }
            c.row += done;
        }
    }
}

bool multiply_directly(const struct blocking *b)
{
    const struct problem *q = &b->q;
    if (!b->combine || !b->kernel->direct || q->a.type != b->recipe->acc || q->a.columns == 0 ||
        q->d.columns < b->kernel->unit || !is_small(&q->a) || !is_small(&q->b) || !is_small(&q->d))
        return false;
    alignas(CPU_LINE_BYTES) char sums[3][DIRECT_TILE_BYTES];
    struct piece pieces[MAX_PIECES];
    int size = size_of(q->a.type);
    struct direct_strip x; /* an initialiser would clear it first */
    x.a_row = element_index(q->a, at(1, 0)) * size, x.a_k = element_index(q->a, at(0, 1)) * size;
    x.b_k = q->b.ld * size, x.c_row = q->c.ld * size, x.d_row = q->d.ld * size;
    x.alpha = q->alpha.bits, x.beta = q->beta.bits;
    x.pieces = pieces, x.run_pitch = b->recipe->order.tile;
    x.count = list_pieces(b, (struct sets){sums[0], sums[1], sums[2]}, pieces);
    if (x.count == 0)
        return false;
    if (q->b.layout == ROW_MAJOR) {
        multiply_strips(b, &x, q->b.data);
        return true;
    }
    /* The vectors lie along B's rows, so it must be transposed: into one panel. */
    struct panels panel = {NULL, q->b.columns, q->b.columns, q->b.rows, 1, size};
    panel.data = malloc((size_t)panel_pitch(&panel));
    if (!panel.data)
        return false;
    pack(&panel, 0, transposed(q->b), (struct runs){1, 0});
    x.b_k = panel.width * size;
    multiply_strips(b, &x, panel.data);
    free(panel.data);
    return true;
}
