/**
 * @file
 * The launcher's side of repacking, and the device memory that one call borrows.
 */
#pragma once
#include "../host/device.h"
#include "repack.h"

/** Enough for a packed A, B, C, D and bias, and split-K's two workspaces. */
enum { MAX_BORROWED = 8 };

/** One call's scratch memory. Start it with the first three fields, and end it with give_back(). */
struct repacking {
    const struct device *device;
    const struct kernels *kernels;
    struct error *error;
    int count;
    char *borrowed[MAX_BORROWED];
};

/** Device memory that lasts until give_back(). */
bool borrow(struct repacking *r, char **memory, int64_t bytes);

/** Frees all that was borrowed, once the kernels that were queued have finished with it. */
void give_back(struct repacking *r);

/** Replaces an input by a packed copy, unless a kernel can take it `vector` elements at a time. */
bool repack_input(struct repacking *r, struct matrix *m, int vector);

/** Likewise for an output, whose elements need no copying yet. */
bool repack_output(struct repacking *r, struct matrix *m, int vector);

/** Copies what repack_output() made of a matrix back to it, if it made anything. */
bool unpack_output(struct repacking *r, struct matrix packed, struct matrix original);
