/**
 * @file
 * PredicatedTileIterator's loads and stores. Each takes one step's accesses, in order, and leaves
 * the iterator where it was.
 */
#pragma once
#include "../common/memory.cuh"
#include "tile_iterator.h"

/** Loads this step's vectors. One that is masked off keeps the value that it had. */
TT_DEVICE void iterator_load(struct output_map map, const struct tile_iterator *it,
                             uint32_t *fragment)
{
    const char *pointer = it->pointer;
    TT_UNROLL
    for (int access = 0; access < access_count(map); access++) {
        if (access_is_on(map, it, access))
            load_vector(map.vector * size_of(it->type), fragment, access, pointer);
        pointer += access_increment(map, it, access);
    }
}

/** Stores this step's vectors. */
TT_DEVICE void iterator_store(struct output_map map, const struct tile_iterator *it,
                              const uint32_t *fragment)
{
    char *pointer = it->pointer;
    TT_UNROLL
    for (int access = 0; access < access_count(map); access++) {
        if (access_is_on(map, it, access))
            store_vector(map.vector * size_of(it->type), pointer, fragment, access);
        pointer += access_increment(map, it, access);
    }
}
