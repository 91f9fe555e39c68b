/**
 * @file
 * The order of the sums, spelled out as a list of pieces.
 */
#include "piece.h"

#include <stddef.h>

static struct slice slice_number(struct sum_order o, int k, int z)
{
    int64_t begin = (int64_t)z * o.slice - o.early, end = begin + o.slice;
    begin = z == 0 ? 0 : begin;
    return (struct slice){begin < k ? (int)begin : k, end < k && z < o.slices - 1 ? (int)end : k};
}

/** Gives a piece one partition of a slice, at any depth. */
static void take_partition(struct piece *piece, struct sum_order o, struct slice k, int partition)
{
    int run = o.tile / o.partitions, length = k.end - k.begin;
    int in_last_tile = max_of(0, min_of(run, length % o.tile - partition * run));
    int count = length / o.tile * run + in_last_tile;
    piece->share = (struct share){k.begin + partition * run, run, count};
    piece->first = 0, piece->depth = (int)round_up(count, o.step);
    piece->is_first = true;
    /* The zeros that fill a tile can turn a multiply-add's -0 into +0. A tensor core gives no -0.
     */
    piece->then_zero = o.step == 1 && length % o.tile != 0 && in_last_tile < run;
}

int piece_count(const struct sum_order *o, int k, int g)
{
    if (!o->promoted)
        return o->stream_k ? o->slices : o->partitions;
    struct slice slice = slice_number(*o, k, g);
    return max_of(1, ceil_div(slice.end - slice.begin, o->tile));
}

/** The k that piece i of group g has a share in: a slice, or one promoted tile of it. */
static struct slice range_of(struct sum_order o, int k, int g, int i)
{
    struct slice slice = slice_number(o, k, groups_are_slices(o) ? g : i);
    if (!o.promoted)
        return slice;
    int begin = slice.begin + i * o.tile;
    return (struct slice){begin, min_of(begin + o.tile, slice.end)};
}

/* The first group works in the set of them all, and a group's first piece in the group's. */
void find_piece(struct piece *piece, const struct cpu_recipe *r, int k, const struct sets *sets,
                int g, int i)
{
    struct sum_order o = r->order;
    char *group = g == 0 ? sets->all : sets->group;
    bool is_last = i == piece_count(&r->order, k, g) - 1;
    take_partition(piece, o, range_of(o, k, g, i), o.promoted ? 0 : o.stream_k ? g : i);
    piece->is_scaled = r->block_scales && piece->depth > 0;
    piece->sums = i == 0 ? group : sets->piece;
    piece->group = i == 0 ? NULL : group;
    piece->all = is_last && g > 0 ? sets->all : NULL;
    if (is_last && g == 0 && o.slices > 1)
        piece->then_zero = true; /* slices are added to +0, and any one term may take it */
}
