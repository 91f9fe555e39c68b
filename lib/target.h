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
    bool replaced;    /**< by replace_gpu(): it runs PTX, and no driver knows of it */
};

/** Opens the calling thread's current GPU. */
bool open_target(struct target *target, void *stream, struct error *error);

/**
 * While any thread captures a graph, CUDA by default refuses to load a kernel or to allocate, and
 * spoils the capture. The library's uses are safe. This lets the calling thread do them, and
 * returns the mode that restore_capture_mode() must be given.
 */
int relax_capture_mode(const struct target *target);

/** Undoes that. */
void restore_capture_mode(const struct target *target, int mode);

/**
 * Whether an address is in that GPU's memory, or in memory that all share. A kernel that could not
 * reach it would end the context.
 */
bool check_address(const char *name, const char *field, const void *address, struct error *error);

/** The same for a view, if it has elements. */
bool check_reachable(const char *name, struct tt_matrix view, struct error *error);

/**
 * For tests: makes TT_GPU mean this device, which runs PTX, or with null the GPU again. The
 * installed libraries do not export it.
 */
void replace_gpu(const struct device *device);
