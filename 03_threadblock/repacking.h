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
    int next; /**< what borrow() hands out next. Setting it back hands the same memory out again. */
    char *borrowed[MAX_BORROWED];
    struct packings inputs; /**< those that wait for pack_inputs() */
};

/** Device memory that lasts until give_back(). */
bool borrow(struct repacking *r, char **memory, int64_t bytes);

/** Zeros, which the kernel must leave as zeros. If the device keeps some, nothing is queued. */
bool borrow_flags(struct repacking *r, char **flags, int64_t bytes);

/** Frees all that was borrowed, once the kernels that were queued have finished with it. */
void give_back(struct repacking *r);

/** Replaces an input by a packed copy, unless it has this layout and fits such vectors. */
bool repack_input(struct repacking *r, struct matrices *m, enum layout layout, int vector);

/** Queues the one kernel that fills all those copies, if there are any. */
bool pack_inputs(struct repacking *r);

/** As repack_input(), for an output, whose elements need no copying yet. */
bool repack_output(struct repacking *r, struct matrices *m, int vector);

/** Copies what repack_output() made of an output back to it, if it made anything. */
bool unpack_batch(struct repacking *r, struct matrices packed, struct matrices original);
