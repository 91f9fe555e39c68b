/**
 * @file
 * What one thread's bulk copy moves: rows that are scattered over a tensor, and packed into a tile
 * of shared memory. A copy with no tensor map is a single row.
 */
#pragma once
#include "async_races.h"

/** A copy. */
struct transfer {
    struct warp *w;
    const struct instruction *in;
    int lane;
    struct tensor_map map;           /**< with a rank of 0, only its address counts */
    int32_t corner[TENSOR_MAX_RANK]; /**< of the box, in elements */
    uint32_t rows, row_bytes;
};

/** Finds some bytes at a generic address, for the copy's thread, or stops the launch. */
struct access locate_bytes(const struct transfer *t, uint64_t address, enum access_kind kind,
                           uint32_t bytes);

/** Fills the tile at a generic address, and gives its bytes to the mbarrier at another. */
void copy_in(const struct transfer *t, uint64_t tile, uint64_t mbarrier);

/** Writes out the tile at a generic address. */
void copy_out(const struct transfer *t, uint64_t tile);
