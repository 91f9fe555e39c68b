/**
 * @file
 * What the driver tells of a pointer.
 */
#include "driver.h"

#include <string.h>

/** CUpointer_attribute. */
enum attribute {
    CONTEXT = 1,
    MEMORY_TYPE = 2,
    DEVICE_POINTER = 3,
    HOST_POINTER = 4,
    BUFFER_ID = 7,
    IS_MANAGED = 8,
    DEVICE_ORDINAL = 9,
    IS_IPC_CAPABLE = 10,
    RANGE_START = 11,
    RANGE_SIZE = 12,
    MAPPED = 13,
    IS_RDMA_CAPABLE = 15,
    ACCESS_FLAGS = 16,
};

enum { IN_HOST = 1, IN_DEVICE = 2, READ_AND_WRITE = 3, NO_DEVICE = -2 };

/** The allocation that holds a pointer. Its `base` is NULL if there is none. */
static struct emu_allocation holder_of(const void *pointer)
{
    struct emu_allocation found;
    bool holds = emu_find_allocation(pointer, &found) && !found.freed &&
                 (uintptr_t)pointer - (uintptr_t)found.base < found.bytes;
    return holds ? found : (struct emu_allocation){0};
}

/** Of a pointer that CUDA does not know, all but the device reads as zero. */
static enum cuda_error get_attribute(void *to, enum attribute attribute, const void *pointer)
{
    struct emu_allocation in = holder_of(pointer);
    bool on_host = in.kind == EMU_PINNED || in.kind == EMU_REGISTERED;
    uint64_t value = 0;
    size_t bytes = sizeof(void *);
    switch (attribute) {
    case CONTEXT: value = (uintptr_t)owning_context(); break;
    case DEVICE_POINTER: value = (uintptr_t)pointer; break;
    case HOST_POINTER: value = in.kind == EMU_DEVICE ? 0 : (uintptr_t)pointer; break;
    case BUFFER_ID:
    case RANGE_START: value = (uintptr_t)in.base; break;
    case RANGE_SIZE: value = in.bytes; break;
    case MEMORY_TYPE: value = on_host ? IN_HOST : IN_DEVICE, bytes = sizeof(int); break;
    case ACCESS_FLAGS: value = READ_AND_WRITE, bytes = sizeof(int); break;
    case DEVICE_ORDINAL: return GIVE((int *)to, in.base ? 0 : NO_DEVICE);
    case IS_MANAGED: value = in.kind == EMU_MANAGED, bytes = sizeof(int); break;
    /* The manual calls these booleans, but the driver writes an int. */
    case MAPPED: value = true, bytes = sizeof(int); break;
    case IS_IPC_CAPABLE:
    case IS_RDMA_CAPABLE: bytes = sizeof(int); break;
    default: return LOCKED(unsupported("this attribute of a pointer"));
    }
    if (!to)
        return CUDA_INVALID_VALUE;
    value = in.base ? value : 0;
    memcpy(to, &value, bytes); /* CUDA's hosts are little-endian */
    return CUDA_SUCCESS;
}

enum cuda_error cuPointerGetAttribute(void *to, enum attribute attribute, const void *pointer)
{
    struct emu_allocation in = holder_of(pointer);
    bool has_it = in.base && (attribute != HOST_POINTER || in.kind != EMU_DEVICE);
    return DRIVER_CALL(has_it ? get_attribute(to, attribute, pointer) : CUDA_INVALID_VALUE);
}

enum cuda_error cuPointerGetAttributes(unsigned count, const enum attribute *attributes, void **to,
                                       const void *pointer)
{
    enum cuda_error error = attributes && to ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
    for (unsigned i = 0; i < count && !error; i++)
        error = DRIVER_CALL(get_attribute(to[i], attributes[i], pointer));
    return error;
}

enum cuda_error cuMemGetAddressRange_v2(void **base, size_t *bytes, const void *pointer)
{
    struct emu_allocation in = holder_of(pointer);
    if (base)
        *base = in.base;
    if (bytes)
        *bytes = in.bytes;
    return DRIVER_CALL(in.base ? CUDA_SUCCESS : CUDA_NOT_FOUND);
}
