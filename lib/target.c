/**
 * @file
 * The device that TT_GPU means.
 */
#include "target.h"

#include "../host/gpu.h"
#include "view.h"

/* Values of CUdevice_attribute and CUpointer_attribute. */
enum { READS_PAGEABLE_MEMORY = 88, MEMORY_TYPE = 2 };

static const struct device *replacement;

/** The GPU that this thread used last. Describing it anew would cost more than a launch. */
static _Thread_local struct {
    struct target target;
    int reads_pageable_memory;
    int (*context_id)(void *context, unsigned long long *id);
    int (*pointer_attribute)(void *value, int attribute, const void *pointer);
} last;

void replace_gpu(const struct device *device) { replacement = device; }

/** A context's address may be used again after cudaDeviceReset(). Its ID never is. */
static bool read_context(uint64_t *context)
{
    unsigned long long id = 0;
    bool ok = last.context_id && last.context_id(NULL, &id) == 0;
    *context = id;
    return ok;
}

static bool describe_gpu(struct error *error)
{
    struct target target = {0};
    if (!gpu_open(&target.device, error))
        return false;
    int (*current_device)(int *) = gpu_function("cuCtxGetDevice");
    int (*attribute)(int *, int, int) = gpu_function("cuDeviceGetAttribute");
    last.context_id = gpu_function("cuCtxGetId");
    last.pointer_attribute = gpu_function("cuPointerGetAttribute");
    if (!last.context_id || !last.pointer_attribute)
        return fail(error, "the NVIDIA driver is too old: it must be for CUDA 12 or later");
    int ordinal = 0;
    if (!read_context(&target.context) || current_device(&ordinal) != 0 ||
        attribute(&last.reads_pageable_memory, READS_PAGEABLE_MEMORY, ordinal) != 0)
        return fail(error, "this thread's CUDA context has been destroyed");
    last.target = target;
    return true;
}

bool open_target(struct target *target, void *stream, struct error *error)
{
    uint64_t context;
    if (replacement)
        *target = (struct target){*replacement, 0, true};
    else if ((last.target.device.kind && read_context(&context) &&
              context == last.target.context) ||
             describe_gpu(error))
        *target = last.target;
    else
        return false;
    target->device.stream = stream;
    return true;
}

bool check_reachable(const char *name, struct tt_matrix view, struct error *error)
{
    unsigned kind;
    return replacement || is_empty(view) || last.reads_pageable_memory ||
           last.pointer_attribute(&kind, MEMORY_TYPE, view.data) == 0 ||
           fail(error, "%s.data is %p, and with TT_GPU must be device, managed or pinned memory",
                name, view.data);
}
