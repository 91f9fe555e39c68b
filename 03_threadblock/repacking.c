/**
 * @file
 * The launcher's side of repacking.
 */
#include "repacking.h"

#include <assert.h>
#include <limits.h>

bool borrow(struct repacking *r, char **memory, int64_t bytes)
{
    if (r->next == r->count) {
        assert(r->count < MAX_BORROWED);
        if (!r->device->allocate(r->device, &r->borrowed[r->count], (size_t)bytes, r->error))
            return false;
        r->count++;
    }
    *memory = r->borrowed[r->next++];
    return true;
}

bool borrow_flags(struct repacking *r, char **flags, int64_t bytes)
{
    *flags = r->device->kept_flags;
    return (*flags && bytes <= KEPT_FLAG_BYTES) ||
           (borrow(r, flags, bytes) &&
            r->device->clear(r->device, *flags, (size_t)bytes, r->error));
}

void give_back(struct repacking *r)
{
    while (r->count > 0)
        r->device->release(r->device, r->borrowed[--r->count]);
    r->next = 0;
}

static bool check_warps(struct repacking *r, struct matrices packed, struct matrices loose)
{
    return packing_warps(packed, loose) <= INT_MAX ||
           fail(r->error, "%d x %d elements, %d times, are too many to repack", loose.first.rows,
                loose.first.columns, loose.count);
}

static bool launch_repack(struct repacking *r, void *kernel, int blocks, int shared_bytes,
                          void **arguments)
{
    struct launch launch = launch_of(blocks, REPACK_WARPS * WARP_SIZE, shared_bytes, arguments);
    launch.pdl = true; /* see pdl_wait() */
    return r->device->launch(r->device, kernel, launch, r->error);
}

bool repack_output(struct repacking *r, struct matrices *m, int vector)
{
    if (all_fit_vectors(*m, vector))
        return true;
    *m = all_packed_like(*m, m->first.layout);
    return borrow(r, &m->first.data, all_packed_bytes(*m));
}

bool repack_input(struct repacking *r, struct matrices *m, enum layout layout, int vector)
{
    struct matrices loose = *m;
    if (all_fit(loose, layout, vector))
        return true;
    *m = all_packed_like(loose, layout);
    if (!borrow(r, &m->first.data, all_packed_bytes(*m)) || !check_warps(r, *m, loose))
        return false;
    assert(r->inputs.count < MOST_PACKINGS);
    add_packing(&r->inputs, *m, loose);
    return true;
}

bool pack_inputs(struct repacking *r)
{
    return r->inputs.count == 0 || launch_repack(r, r->kernels->pack, r->inputs.blocks,
                                                 r->inputs.shared_bytes, (void *[]){&r->inputs});
}

bool unpack_batch(struct repacking *r, struct matrices packed, struct matrices original)
{
    return packed.first.data == original.first.data ||
           (check_warps(r, packed, original) &&
            launch_repack(r, r->kernels->unpack, ceil_div((int)run_count(original), REPACK_WARPS),
                          0, (void *[]){&packed, &original}));
}
