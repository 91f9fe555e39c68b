/**
 * @file
 * Allocating a piece.
 */
#include "piece.h"

#include "../host/gpu.h"
#include "driver.h"

/** The driver hands out pages of 2 MiB, so a smaller piece would save little. */
enum { LEAST_PIECE_BYTES = 2 << 20 };

/** Sizes double, so that a growing workspace is replaced only a few times. */
static size_t piece_bytes(size_t needed)
{
    size_t bytes = LEAST_PIECE_BYTES;
    while (bytes < needed && bytes < MOST_KEPT_BYTES)
        bytes *= 2;
    return bytes < needed ? needed : bytes;
}

bool new_piece(struct piece *piece, const struct device *gpu, size_t bytes, struct error *error)
{
    char *memory;
    size_t all = piece_bytes(KEPT_FLAG_BYTES + bytes);
    if (driver.allocate(&memory, all) != 0) {
        all = KEPT_FLAG_BYTES + bytes; /* a GPU that is nearly full may still have this */
        if (!gpu_succeeded(driver.allocate(&memory, all), "to allocate", error))
            return false;
    }
    if (!gpu->clear(gpu, memory, KEPT_FLAG_BYTES, error)) {
        gpu->release(gpu, memory);
        return false;
    }
    *piece = (struct piece){memory, all - KEPT_FLAG_BYTES};
    return true;
}
