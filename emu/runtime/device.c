/**
 * @file
 * The one device: choosing it, waiting for it, resetting it, and its settings. The settings tune a
 * real GPU's speed or reserve its memory, so all but the heap's size are only kept, for the program
 * to read back.
 */
#include "../../common/gpu_model.h"
#include "../heap.h"
#include "arrays.h"
#include "calls.h"
#include "memory.h"
#include "modules.h"
#include "streams.h"
#include "supervisor.h"

enum { CUDA_VERSION = 13000, FOUR_BYTE_BANKS = 1, ALL_DEVICE_FLAGS = 0xff };

/** The device's flags: one of three ways to wait, and one that is always on. */
enum { SCHEDULE_FLAGS = 7, MAP_HOST = 8 };

/** cudaLimit. */
enum { STACK, PRINTF_BUFFER, HEAP, SYNC_DEPTH, PENDING, L2_FETCH, PERSISTING_L2, SHARED, LIMITS };

struct settings {
    size_t limits[LIMITS];
    bool limit_is_set[LIMITS];
    int flags, cache_preference;
};

static struct settings settings;

/** There is one memory pool, and it keeps nothing back. */
static char default_pool;

static enum cuda_error check_device(int device)
{
    return device == 0 ? CUDA_SUCCESS : answer(CUDA_INVALID_DEVICE);
}

enum cuda_error cudaGetDeviceCount(int *count) { return answer_with(count, 1); }

enum cuda_error cudaGetDevice(int *device) { return answer_with(device, 0); }

enum cuda_error cudaChooseDevice(int *device) { return answer_with(device, 0); }

enum cuda_error cudaSetDevice(int device) { return check_device(device); }

enum cuda_error cudaInitDevice(int device) { return check_device(device); }

enum cuda_error cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    enum cuda_error error = check_device(device | peer);
    return error ? error : answer_with(can, 0);
}

enum cuda_error cudaDriverGetVersion(int *version) { return answer_with(version, CUDA_VERSION); }

enum cuda_error cudaRuntimeGetVersion(int *version) { return answer_with(version, CUDA_VERSION); }

enum cuda_error cudaDeviceSynchronize(void)
{
    enter();
    enum cuda_error error = check_device_wait();
    if (!error)
        wait_for(NULL);
    return leave(error ? error : sticky_error());
}

enum cuda_error cudaDeviceReset(void)
{
    enter();
    wait_for(NULL);
    reset_executables();
    reset_streams();
    reset_events();
    reset_textures();
    reset_arrays();
    reset_memory();
    emu_reset_heap();
    reset_modules();
    settings = (struct settings){0};
    supervisor_forget();
    set_sticky_error(CUDA_SUCCESS);
    return leave(CUDA_SUCCESS);
}

/** These are an H100's. */
static size_t default_limit(unsigned limit)
{
    const struct gpu_model *gpu = emu_gpu();
    const int defaults[LIMITS] = {
        [STACK] = 1024,
        [PRINTF_BUFFER] = 8650752,
        [HEAP] = EMU_DEFAULT_HEAP_BYTES,
        [SYNC_DEPTH] = 2,
        [PENDING] = 2048,
        [L2_FETCH] = 64,
        [PERSISTING_L2] = min_of(gpu->memory.l2_bytes / 16 * 3, gpu->memory.persisting_l2_bytes),
        [SHARED] = gpu->block_shared_bytes,
    };
    return (size_t)defaults[limit];
}

/** From Hopper on, a kernel cannot wait for those that it has launched. */
static enum cuda_error check_limit(unsigned limit)
{
    enum { LAST_KNOWN = 9 }; /* those after ours are for contexts that share a card with graphics */
    if (limit > LAST_KNOWN)
        return CUDA_INVALID_VALUE;
    bool has = limit < LIMITS && (limit != SYNC_DEPTH || emu_gpu()->capability < HOPPER_CAPABILITY);
    return has ? CUDA_SUCCESS : CUDA_UNSUPPORTED_LIMIT;
}

/** It raises a size as the driver does. */
static enum cuda_error resize_heap(size_t *bytes)
{
    enum { LEAST = 4 << 20, GRAIN = 64 << 10 };
    size_t bounded = *bytes < LEAST ? LEAST : *bytes < INT64_MAX / 2 ? *bytes : INT64_MAX / 2;
    *bytes = (size_t)round_up((int64_t)bounded, GRAIN);
    wait_for(NULL);
    if (emu_set_heap_bytes(*bytes))
        return CUDA_SUCCESS;
    report_mistake((struct mistake){EMU_LAUNCH, EMU_ERROR, .fix = "set it before the first launch"},
                   "the heap's size cannot change once a kernel has called malloc");
    return CUDA_INVALID_VALUE;
}

enum cuda_error cudaDeviceSetLimit(unsigned limit, size_t value)
{
    enum cuda_error error = enter() ? sticky_error() : check_limit(limit);
    if (!error && limit == HEAP)
        error = resize_heap(&value);
    if (error)
        return leave(error);
    settings.limits[limit] = value;
    settings.limit_is_set[limit] = true;
    return leave(CUDA_SUCCESS);
}

enum cuda_error cudaDeviceGetLimit(size_t *value, unsigned limit)
{
    enum cuda_error error = ENTER_IF(value);
    if (!error)
        error = check_limit(limit);
    if (error)
        return leave(error);
    *value = settings.limit_is_set[limit] ? settings.limits[limit] : default_limit(limit);
    return leave(CUDA_SUCCESS);
}

static enum cuda_error set(int *setting, unsigned value, unsigned greatest)
{
    enum cuda_error error = enter();
    if (error || value > greatest)
        return leave(error ? error : CUDA_INVALID_VALUE);
    *setting = (int)value;
    return leave(CUDA_SUCCESS);
}

static enum cuda_error get(const int *setting, int *value)
{
    enum cuda_error error = enter();
    if (error || !value)
        return leave(error ? error : CUDA_INVALID_VALUE);
    *value = *setting;
    return leave(CUDA_SUCCESS);
}

enum cuda_error cudaSetDeviceFlags(unsigned flags)
{
    if (__builtin_popcount(flags & SCHEDULE_FLAGS) > 1)
        return answer(CUDA_INVALID_VALUE);
    return set(&settings.flags, flags, ALL_DEVICE_FLAGS);
}

enum cuda_error cudaGetDeviceFlags(int *flags)
{
    enum cuda_error error = get(&settings.flags, flags);
    if (!error)
        *flags |= MAP_HOST;
    return error;
}

enum cuda_error cudaDeviceSetCacheConfig(unsigned preference)
{
    enum { PREFER_EQUAL = 3 };
    return set(&settings.cache_preference, preference, PREFER_EQUAL);
}

enum cuda_error cudaDeviceGetCacheConfig(int *preference)
{
    return get(&settings.cache_preference, preference);
}

enum cuda_error cudaCtxResetPersistingL2Cache(void) { return answer(CUDA_SUCCESS); }

enum cuda_error cudaDeviceSetSharedMemConfig(void) { return answer(CUDA_SUCCESS); }

enum cuda_error cudaDeviceGetSharedMemConfig(int *width)
{
    return answer_with(width, FOUR_BYTE_BANKS);
}

enum cuda_error cudaDeviceGetDefaultMemPool(void **pool, int device)
{
    if (!pool)
        return answer(CUDA_INVALID_VALUE);
    *pool = &default_pool;
    return check_device(device);
}

enum cuda_error cudaDeviceGetMemPool(void **pool, int device)
{
    return cudaDeviceGetDefaultMemPool(pool, device);
}

/** No pool keeps freed memory here, so they are all alike. */
enum cuda_error cudaMemPoolCreate(void **pool)
{
    if (pool)
        *pool = &default_pool;
    return answer(pool ? CUDA_SUCCESS : CUDA_INVALID_VALUE);
}

enum cuda_error cudaMemPoolTrimTo(const void *pool)
{
    return answer(pool == &default_pool ? CUDA_SUCCESS : CUDA_INVALID_VALUE);
}

enum cuda_error cudaMemPoolSetAttribute(const void *pool) { return cudaMemPoolTrimTo(pool); }

enum cuda_error cudaMemPoolDestroy(const void *pool) { return cudaMemPoolTrimTo(pool); }

enum cuda_error cudaDeviceSetMemPool(int device, const void *pool)
{
    return pool == &default_pool ? check_device(device) : answer(CUDA_INVALID_VALUE);
}

/* These two speak to NVIDIA's profilers. With none attached, they do nothing on a GPU either. */

enum cuda_error cudaProfilerStart(void) { return answer(CUDA_SUCCESS); }

enum cuda_error cudaProfilerStop(void) { return answer(CUDA_SUCCESS); }
