/**
 * @file
 * The launcher's side of repacking.
 */
#include "staging.h"

#include <assert.h>
#include <limits.h>

bool borrow(struct staging *s, char **memory, int64_t bytes)
{
    assert(s->count < MAX_BORROWED);
    if (!s->device->allocate(s->device, memory, (size_t)bytes, s->error))
        return false;
    s->borrowed[s->count++] = *memory;
    return true;
}

void give_back(struct staging *s)
{
    while (s->count > 0)
        s->device->release(s->device, s->borrowed[--s->count]);
}

static bool launch_repack(struct staging *s, void *kernel, struct matrix packed,
                          struct matrix loose)
{
    int64_t runs = (int64_t)lines_of(loose).row * runs_in_line(loose);
    void *arguments[] = {&packed, &loose};
    if (runs > INT_MAX)
        return fail(s->error, "a %d x %d matrix is too large to repack", loose.rows, loose.columns);
    return s->device->launch(
        s->device, kernel,
        launch_of(ceil_div((int)runs, REPACK_WARPS), REPACK_WARPS * WARP_SIZE, 0, arguments),
        s->error);
}

bool stage_output(struct staging *s, struct matrix *m, int vector)
{
    if (fits_vectors(*m, vector))
        return true;
    *m = packed_like(*m);
    return borrow(s, &m->data, packed_bytes(*m));
}

bool stage_input(struct staging *s, struct matrix *m, int vector)
{
    struct matrix loose = *m;
    if (fits_vectors(loose, vector))
        return true;
    return stage_output(s, m, vector) && launch_repack(s, s->kernels->pack, *m, loose);
}

bool unstage_output(struct staging *s, struct matrix staged, struct matrix original)
{
    return staged.data == original.data || launch_repack(s, s->kernels->unpack, staged, original);
}
