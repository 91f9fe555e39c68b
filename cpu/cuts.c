/**
 * @file
 * Cuts a piece where Stream-K does.
 */
#include "cuts.h"

#include "bytes.h"

#include <stddef.h>

/** Where a partition is cut, counted in its own k. */
struct segments {
    int64_t length, early;
};

/** The first segment is summed in the piece's set. Each later one is summed apart, and added. */
static void multiply_segments(const struct pass *p, const struct piece *piece, struct segments s,
                              struct micro_product *x, int64_t offset)
{
    char *total = piece->sums + offset, *earlier = piece->group ? piece->group + offset : NULL;
    int bytes = x->shape.m * x->shape.n * slot_bytes(x->acc);
    int k = piece->first, end = k + piece->depth;
    do {
        int64_t into = (k + s.early) % s.length, left = s.length - into;
        bool is_later = k + s.early >= s.length;
        x->shape.k = left < end - k ? (int)left : end - k;
        x->is_first = k == 0 || into == 0;
        k += x->shape.k;
        bool is_last = k == piece->share.count, is_done = is_last || x->shape.k == left;
        /* Slices are added to +0, and any one term may take it. */
        x->then_zero = is_last && (piece->then_zero || is_later);
        x->sums = is_later ? p->spare + offset : total;
        x->group = is_later && is_done ? total : NULL;
        x->all = is_last ? earlier : NULL;
        if (is_later) /* the next tile's, as the pass asks just for its first piece's set */
            prefetch(x->sums + bytes, bytes);
        p->b->kernel->multiply(x);
        x->a += x->shape.k * x->a_k, x->b += x->shape.k * x->b_k;
    } while (k < end);
}

void multiply_cut_pieces(const struct pass *p, struct micro_product x, int64_t offset)
{
    const struct cuts *cuts = &p->b->recipe->cuts;
    int partitions = p->b->recipe->order.partitions;
    int64_t across = ceil_div(p->b->q.d.columns, cuts->tile.column);
    const char *a = x.a, *b = x.b;
    for (int done = 0, rows = x.shape.m; done < rows; done += x.shape.m) {
        int row = x.corner.m + done;
        int early = cuts->early[row / cuts->tile.row * across + x.corner.n / cuts->tile.column];
        struct segments s = {early == UNCUT ? INT64_MAX : cuts->slice / partitions,
                             early == UNCUT ? 0 : early / partitions};
        x.shape.m = min_of(rows - done, cuts->tile.row - row % cuts->tile.row);
        x.a = a + done * x.a_row, x.b = b;
        for (const struct piece *piece = p->pieces; piece < p->pieces + p->count; piece++)
            multiply_segments(p, piece, s, &x, offset + done * x.shape.n * slot_bytes(x.acc));
    }
}
