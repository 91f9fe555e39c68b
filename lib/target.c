/**
 * @file
 * The device that TT_GPU means.
 */
#include "target.h"

#include "../host/gpu.h"
#include "driver.h"
#include "view.h"

/* Values of CUdevice_attribute, CUpointer_attribute, CUmemorytype and CUstreamCaptureMode. */
enum { READS_PAGEABLE_MEMORY = 88 };
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9 };
enum { UNKNOWN_MEMORY = 0, DEVICE_MEMORY = 2 };
enum { RELAXED_CAPTURE = 2 };

static const struct device *replacement;

/** The GPU that this thread used last. Describing it anew would cost more than a launch. */
static _Thread_local struct {
    struct target target;
    int ordinal, reads_pageable_memory;
} last;

void replace_gpu(const struct device *device) { replacement = device; }

/** A context's address may be used again after cudaDeviceReset(). Its ID never is. */
static bool read_context(uint64_t *context)
{
    unsigned long long id = 0;
    bool ok = driver.context_id(NULL, &id) == 0;
    *context = id;
    return ok;
}

static bool describe_gpu(struct error *error)
{
    struct target target = {0};
    last.target = target;
    if (!gpu_open(&target.device, error) || !open_driver(error))
        return false;
    if (!read_context(&target.context) || driver.context_device(&last.ordinal) != 0 ||
        driver.device_attribute(&last.reads_pageable_memory, READS_PAGEABLE_MEMORY, last.ordinal) !=
            0)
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

int relax_capture_mode(const struct target *target)
{
    int mode = RELAXED_CAPTURE;
    if (!target->replaced)
        driver.exchange_capture_mode(&mode);
    return mode;
}

void restore_capture_mode(const struct target *target, int mode)
{
    if (!target->replaced)
        driver.exchange_capture_mode(&mode);
}

bool check_address(const char *name, const char *field, const void *address, struct error *error)
{
    static const int attributes[] = {MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL};
    int kind = UNKNOWN_MEMORY, managed = 0, ordinal = 0;
    if (replacement)
        return true;
    driver.pointer_attributes(3, attributes, (void *[]){&kind, &managed, &ordinal}, address);
    if (kind == DEVICE_MEMORY && !managed && ordinal != last.ordinal)
        return fail(error,
                    "%s%s is %p, on GPU %d, and must be on this thread's current GPU, which is %d: "
                    "copy it there, or call cudaSetDevice(%d) first",
                    name, field, address, ordinal, last.ordinal, ordinal);
    return kind != UNKNOWN_MEMORY || last.reads_pageable_memory ||
           fail(error, "%s%s is %p, and with TT_GPU must be device, managed or pinned memory", name,
                field, address);
}

bool check_reachable(const char *name, struct tt_matrix view, struct error *error)
{
    return is_empty(view) || check_address(name, ".data", view.data, error);
}
