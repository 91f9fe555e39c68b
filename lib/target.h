/**
 * @file
 * The device that TT_GPU means.
 */
#pragma once
#include "../host/device.h"
#include "tiletwin.h"

/** A device, as the calling thread sees it now. */
struct target {
    struct device device;
    uint64_t context; /**< tells apart the places that kernels are loaded into */
    bool wants_ptx;
};

/** Opens the calling thread's current GPU. */
bool open_target(struct target *target, void *stream, struct error *error);

/** Whether that GPU can reach a view. A kernel that tried, and could not, would end the context. */
bool check_reachable(const char *name, struct tt_matrix view, struct error *error);

/**
 * For tests: makes TT_GPU mean this device, which runs PTX, or with null the GPU again. The
 * installed libraries do not export it.
 */
void replace_gpu(const struct device *device);
