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
    int64_t begin = (int64_t)z * o.slice, end = begin + o.slice;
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
        piece->then_zero = false, piece->partitions = piece->slices = NULL;
        rest.first += room, rest.depth -= room, rest.is_first = false;
    }
}

/** The sets of sums: of all the slices so far, of one slice, and of one partition. */
struct sets {
    char *all, *slice, *partition;
};

/** The first slice works in the set of them all, and the first partition in its slice's. */
static void add_slice(struct pass *p, struct sets sets, int z)
{
    struct sum_order o = p->b->recipe->order;
    struct slice k = slice_number(o, p->left.columns, z);
    char *slice = z == 0 ? sets.all : sets.slice;
    for (int partition = 0; partition < o.partitions; partition++) {
        struct piece piece = partition_of(o, k, partition);
        piece.sums = partition == 0 ? slice : sets.partition;
        piece.partitions = partition == 0 ? NULL : slice;
        if (partition == o.partitions - 1 && z > 0)
            piece.slices = sets.all;
        else if (partition == o.partitions - 1 && o.slices > 1)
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
    return panels_bytes(b) + (1 + (o.slices > 1) + (o.partitions > 1)) * sums_bytes(b);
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
    sets.slice = sets.all + (o.slices > 1) * sums_bytes(b);
    sets.partition = sets.slice + sums_bytes(b);
    for (int z = 0; z < o.slices; z++)
        add_slice(&p, sets, z);
    run_pass(&p, sets.all);
}
