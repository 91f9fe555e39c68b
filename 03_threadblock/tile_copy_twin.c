/**
 * @file
 * The copy of a tile to shared memory, on the CPU.
 *
 * All threads make their first access together, then their second, and the GPU merges neighbours'
 * loads into whole sectors. The twin merges them likewise, and for the same reason: memory is
 * quickest when it is read in order.
 */
#include "tile_copy_twin.h"

#include "threadblock_rules.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void add_access(struct copy_table *t, struct run access)
{
    struct run *last = t->count > 0 ? &t->runs[t->count - 1] : NULL;
    if (last && access.first.row == last->first.row &&
        access.first.column == last->first.column + last->length &&
        access.offset == last->offset + last->length * t->stride)
        last->length += access.length;
    else
        t->runs[t->count++] = access;
}

bool copy_table_open(struct copy_table *t, struct policy p, enum operand x)
{
    struct shared_tile tile = shared_tile_of(p, x);
    int threads = thread_count(p), accesses = copy_count(p, x), vector = copy_map_of(p, x).vector;
    *t = (struct copy_table){global_layout(p, x), shared_offset(tile, vector_delta(p, x, 1)), 0,
                             malloc((size_t)(threads * accesses) * sizeof *t->runs)};
    if (!t->runs)
        return false;
    struct coord origin[MAX_THREADS];
    for (int thread = 0; thread < threads; thread++)
        origin[thread] = copy_origin(p, x, thread);
    for (int access = 0; access < accesses; access++) {
        struct coord delta = copy_delta(p, x, access);
        for (int thread = 0; thread < threads; thread++) {
            struct coord c = plus(origin[thread], delta);
            add_access(t, (struct run){along_lines(t->layout, c), vector, shared_offset(tile, c)});
        }
    }
    return true;
}

void copy_table_close(struct copy_table *t) { free(t->runs); }

/** `count` elements and then zeros, `stride` bytes apart. With a constant size, each is a move. */
static inline void scatter(size_t size, char *to, int stride, const char *from, int count,
                           int length)
{
    for (int e = 0; e < count; e++, to += stride, from += size)
        memcpy(to, from, size);
    for (int e = count; e < length; e++, to += stride)
        memset(to, 0, size);
}

static void copy_run(int size, char *to, int stride, const char *from, int count, int length)
{
    if (stride == size) {
        if (count > 0)
            memcpy(to, from, (size_t)(count * size));
        if (count < length)
            memset(to + count * size, 0, (size_t)((length - count) * size));
    } else if (size == 4) { /* the tile is being transposed */
        scatter(4, to, stride, from, count, length);
    } else if (size == 2) {
        scatter(2, to, stride, from, count, length);
    } else {
        scatter((size_t)size, to, stride, from, count, length);
    }
}

void tile_copy_twin(const struct copy_table *t, char *stage, struct matrix from,
                    struct coord origin)
{
    assert(from.layout == t->layout);
    struct coord corner = along_lines(from.layout, origin), end = lines_of(from);
    int size = size_of(from.type);
    for (const struct run *run = t->runs; run < t->runs + t->count; run++) {
        struct coord c = plus(corner, run->first);
        int count = c.row < end.row ? max_of(0, min_of(run->length, end.column - c.column)) : 0;
        const char *source = count > 0 ? from.data + (c.row * from.ld + c.column) * size : NULL;
        copy_run(size, stage + run->offset, t->stride, source, count, run->length);
    }
}
