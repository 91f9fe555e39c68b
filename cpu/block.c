/**
 * @file
 * One block of D. This file spells out the order of its sums, and cuts k into passes.
 *
 * A BLAS adds to C after every pass. That would round differently from a GPU, so here the sums wait
 * in memory of their own, and the micro-kernel takes them up where it left off.
 */
#include "block.h"

#include "pack.h"
#include "pass.h"

#include <stddef.h>

static struct slice slice_number(struct sum_order o, int k, int z)
{
    int64_t begin = (int64_t)z * o.slice - o.early, end = begin + o.slice;
    begin = z == 0 ? 0 : begin;
    return (struct slice){begin < k ? (int)begin : k, end < k && z < o.slices - 1 ? (int)end : k};
}

/** A partition of a slice, as one piece of any depth. */
static struct piece partition_of(struct sum_order o, struct slice k, int partition)
{
    int run = o.tile / o.partitions, length = k.end - k.begin;
    int in_last_tile = max_of(0, min_of(run, length % o.tile - partition * run));
    int count = length / o.tile * run + in_last_tile;
    /* The zeros that fill a tile can turn a multiply-add's -0 into +0. A tensor core gives no -0.
     */
    return (struct piece){.share = {k.begin + partition * run, run, count},
                          .depth = (int)round_up(count, o.step),
                          .is_first = true,
                          .then_zero = o.step == 1 && length % o.tile != 0 && in_last_tile < run};
}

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

/** Pieces are added up in groups, and then the groups. */
struct sets {
    char *all, *group, *piece;
};

/** A group is a slice, of its partitions or promoted tiles; or a partition, of its slices. */
static bool groups_are_slices(struct sum_order o) { return !o.stream_k || o.promoted; }

static int group_count(struct sum_order o)
{
    return groups_are_slices(o) ? o.slices : o.partitions;
}

static int piece_count(struct sum_order o, int k, int g)
{
    if (!o.promoted)
        return groups_are_slices(o) ? o.partitions : o.slices;
    struct slice slice = slice_number(o, k, g);
    return max_of(1, ceil_div(slice.end - slice.begin, o.tile));
}

/** Piece i of group g. */
static struct piece piece_of(struct sum_order o, int k, int g, int i)
{
    if (!groups_are_slices(o))
        return partition_of(o, slice_number(o, k, i), g);
    struct slice slice = slice_number(o, k, g);
    if (!o.promoted)
        return partition_of(o, slice, i);
    int begin = slice.begin + i * o.tile;
    return partition_of(o, (struct slice){begin, min_of(begin + o.tile, slice.end)}, 0);
}

/** The first group works in the set of them all, and a group's first piece in the group's. */
static void add_group(struct pass *p, struct sets sets, int g)
{
    struct sum_order o = p->b->recipe->order;
    int pieces = piece_count(o, p->left.columns, g);
    char *group = g == 0 ? sets.all : sets.group;
    for (int i = 0; i < pieces; i++) {
        struct piece piece = piece_of(o, p->left.columns, g, i);
        piece.is_scaled = p->b->recipe->block_scales && piece.depth > 0;
        piece.sums = i == 0 ? group : sets.piece;
        piece.group = i == 0 ? NULL : group;
        if (i == pieces - 1 && g > 0)
            piece.all = sets.all;
        else if (i == pieces - 1 && o.slices > 1)
            piece.then_zero = true; /* slices are added to +0, and any one term may take it */
        add_piece(p, piece);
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
           (1 + (o.slices > 1) + (o.partitions > 1 || o.promoted)) * sums_bytes(b);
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
    for (int g = 0; g < group_count(o); g++)
        add_group(&p, sets, g);
    run_pass(&p, sets.all);
}
