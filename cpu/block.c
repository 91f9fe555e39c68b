/**
 * @file
 * One block of D. This file cuts its pieces of k into passes.
 *
 * A BLAS adds to C after every pass. That would round differently from a GPU, so here the sums wait
 * in memory of their own, and the micro-kernel takes them up where it left off.
 */
#include "block.h"

#include "pack.h"
#include "pass.h"

#include <stddef.h>

/** Adds a piece to the pass. Whenever the pass is full, it runs, and the next takes the rest. */
static void add_piece(struct pass *p, struct piece rest)
{
    for (;;) {
        int room = p->b->block.k - p->depth;
        if (p->count == MAX_PIECES || (room == 0 && rest.depth > 0)) {
            run_pass(p, NULL);
            p->number++, p->depth = p->count = 0;
            continue;
        }
        struct piece *piece = &p->pieces[p->count++];
        *piece = rest;
        piece->depth = min_of(room, rest.depth);
        p->depth += piece->depth;
        if (rest.depth <= room)
            return;
        piece->then_zero = piece->is_scaled = false, piece->group = piece->all = NULL;
        rest.first += room, rest.depth -= room, rest.is_first = false;
    }
}

static int64_t sums_bytes(const struct blocking *b)
{
    return round_up((int64_t)b->block.m * b->block.n * slot_bytes(b->recipe->acc), CPU_LINE_BYTES);
}

int64_t block_memory_bytes(const struct blocking *b)
{
    struct sum_order o = b->recipe->order;
    return panels_bytes(b) +
           (1 + (o.slices > 1 || b->recipe->cuts.early) + (o.partitions > 1 || o.promoted)) *
               sums_bytes(b);
}

void multiply_block(const struct blocking *b, struct coord corner, char *memory)
{
    struct sum_order o = b->recipe->order;
    struct pass p; /* an initialiser would clear all its pieces */
    p.b = b, p.corner = corner, p.panels = memory;
    p.number = p.depth = p.count = 0;
    p.size = at(min_of(b->block.m, b->q.d.rows - corner.row),
                (int)round_up(min_of(b->block.n, b->q.d.columns - corner.column), b->kernel->unit));
    p.left = b->q.a, p.right = transposed(b->q.b);
    if (b->q.a.columns > 0) { /* otherwise A and B may be null */
        p.left = matrix_from(p.left, at(corner.row, 0));
        p.right = matrix_from(p.right, at(corner.column, 0));
    }
    struct sets sets = {.all = memory + panels_bytes(b)};
    sets.group = sets.all + (group_count(o) > 1) * sums_bytes(b);
    sets.piece = sets.group + sums_bytes(b);
    p.spare = memory + block_memory_bytes(b) - sums_bytes(b);
    for (int g = 0; g < group_count(o); g++) {
        for (int i = 0; i < piece_count(&o, p.left.columns, g); i++) {
            struct piece piece;
            find_piece(&piece, b->recipe, p.left.columns, &sets, g, i);
            add_piece(&p, piece);
        }
    }
    run_pass(&p, sets.all);
}
