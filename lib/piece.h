/**
 * @file
 * A piece of device memory that outlasts a call: KEPT_FLAG_BYTES of zeros, and then a workspace.
 */
#pragma once
#include "../host/device.h"

/** All zeros is none. */
struct piece {
    char *memory;
    size_t bytes; /**< of the workspace */
};

/** A larger workspace is not kept for a stream. Its kernels take far longer than allocating it. */
enum { MOST_KEPT_BYTES = 128 << 20 };

/** Whether there is a piece, with a workspace of at least so many bytes. */
static inline bool has_room(struct piece p, size_t bytes) { return p.memory && p.bytes >= bytes; }

/** Allocates one, and queues the clearing of its flags. The device's release() frees it. */
bool new_piece(struct piece *piece, const struct device *gpu, size_t bytes, struct error *error);
