/**
 * @file
 * Each malloc() is an allocation of its own, so an overrun, a use after free and a read of what was
 * never written are found as they are in memory from cudaMalloc().
 */
#include "../heap.h"

#include "../state.h"
#include "device_runtime.h"

#include <stdlib.h>

/** malloc() aligns to this, so no allocation takes less. */
enum { GRAIN = 16 };

static size_t capacity = EMU_DEFAULT_HEAP_BYTES, used;
static bool in_use;

static size_t taken_by(uint64_t bytes) { return (size_t)round_up((int64_t)bytes, GRAIN); }

uint64_t heap_allocate(uint64_t bytes)
{
    in_use = true;
    if (bytes > capacity || used + taken_by(bytes) > capacity)
        return 0;
    struct allocation *a = allocation_near((uintptr_t)emu_allocate(EMU_DEVICE, bytes));
    if (!a)
        return 0;
    a->in_heap = true;
    used += taken_by(bytes);
    return a->address;
}

bool heap_free(struct requests *requests, uint64_t address)
{
    struct allocation *a = allocation_near(address);
    if (!a || !a->in_heap || a->freed || a->address != address)
        return false;
    a->freed = true;
    used -= taken_by(a->bytes);
    APPEND(requests->freed, a);
    return true;
}

void release_freed(struct requests *requests)
{
    for (size_t i = 0; i < requests->freed.count; i++)
        discard_allocation(requests->freed.items[i]);
    free((void *)requests->freed.items);
}

bool emu_set_heap_bytes(size_t bytes)
{
    core_lock();
    bool can = !in_use;
    if (can)
        capacity = bytes;
    core_unlock();
    return can;
}

void emu_reset_heap(void)
{
    core_lock();
    release_heap();
    used = 0;
    in_use = false;
    capacity = EMU_DEFAULT_HEAP_BYTES;
    core_unlock();
}
