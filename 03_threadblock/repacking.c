/**
 * @file
 * The launcher's side of repacking.
 */
#include "repacking.h"

#include <assert.h>
#include <limits.h>

bool borrow(struct repacking *r, char **memory, int64_t bytes)
{
    assert(r->count < MAX_BORROWED);
    if (!r->device->allocate(r->device, memory, (size_t)bytes, r->error))
        return false;
    r->borrowed[r->count++] = *memory;
    return true;
}

void give_back(struct repacking *r)
{
    while (r->count > 0)
        r->device->release(r->device, r->borrowed[--r->count]);
}

static bool launch_repack(struct repacking *r, void *kernel, struct matrix packed,
                          struct matrix loose)
{
    int64_t runs = (int64_t)stored_size(loose).row * runs_in_row(loose);
    void *arguments[] = {&packed, &loose};
    if (runs > INT_MAX)
        return fail(r->error, "a %d x %d matrix is too large to repack", loose.rows, loose.columns);
    return r->device->launch(
        r->device, kernel,
        launch_of(ceil_div((int)runs, REPACK_WARPS), REPACK_WARPS * WARP_SIZE, 0, arguments),
        r->error);
}

bool repack_output(struct repacking *r, struct matrix *m, int vector)
{
    if (fits_vectors(*m, vector))
        return true;
    *m = packed_like(*m);
    return borrow(r, &m->data, packed_bytes(*m));
}

bool repack_input(struct repacking *r, struct matrix *m, int vector)
{
    struct matrix loose = *m;
    if (fits_vectors(loose, vector))
        return true;
    return repack_output(r, m, vector) && launch_repack(r, r->kernels->pack, *m, loose);
}

bool unpack_output(struct repacking *r, struct matrix packed, struct matrix original)
{
    return packed.data == original.data || launch_repack(r, r->kernels->unpack, packed, original);
}
