/**
 * @file
 * The driver's contexts, and its device. All contexts share one memory and one set of streams,
 * which are reset when the last of them goes.
 */
#include "../../common/gpu_model.h"
#include "driver.h"
#include "handles.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum cuda_error cudaDeviceReset(void);
enum cuda_error cudaDeviceSynchronize(void);
enum cuda_error cudaDeviceGetAttribute(int *value, int attribute, int device);

struct context {
    unsigned flags;
    uint64_t id;
};

/** Far more than a program that pops what it pushes will need. */
enum { MAX_PUSHED = 256 };

/** Of CUctx_flags. The primary context always has the first. */
enum { MAP_HOST = 8, ALL_FLAGS = 0xff };

static atomic_bool initialised;
static struct context primary = {.id = 1};
static atomic_size_t primary_users;
static void *created; /* those from cuCtxCreate() */
static _Thread_local struct context *pushed[MAX_PUSHED];
static _Thread_local int pushed_count;

bool driver_is_ready(void) { return initialised || runtime_was_called(); }

enum cuda_error cuInit(unsigned flags)
{
    if (flags)
        return CUDA_INVALID_VALUE;
    initialised = true;
    return CUDA_SUCCESS;
}

static bool is_context(const struct context *context)
{
    return context == &primary || handles_have(&created, context);
}

/** The runtime makes the primary context current wherever there is none. */
static struct context *top_context(void)
{
    if (!pushed_count)
        return runtime_was_called() ? &primary : NULL;
    enter();
    struct context *top = is_context(pushed[pushed_count - 1]) ? pushed[pushed_count - 1] : NULL;
    leave(CUDA_SUCCESS);
    return top;
}

static bool is_primary_alive(void) { return primary_users || runtime_was_called(); }

struct context *current_context(void)
{
    struct context *top = top_context();
    return top != &primary || is_primary_alive() ? top : NULL;
}

enum cuda_error lack_of_context(void)
{
    return pushed_count ? CUDA_CONTEXT_DESTROYED : CUDA_INVALID_CONTEXT;
}

struct context *owning_context(void) { return current_context() ? current_context() : &primary; }

bool leads_to_context(const struct stream *stream)
{
    enum { LAST_DEFAULT_HANDLE = 2 }; /* CU_STREAM_PER_THREAD */
    return (uintptr_t)stream > LAST_DEFAULT_HANDLE || current_context();
}

static enum cuda_error push(struct context *context)
{
    if (!is_context(context))
        return context ? CUDA_INVALID_CONTEXT : CUDA_INVALID_VALUE;
    if (pushed_count == MAX_PUSHED)
        return unsupported("contexts pushed 256 deep");
    pushed[pushed_count++] = context;
    return CUDA_SUCCESS;
}

static enum cuda_error pop(struct context **popped)
{
    if (popped)
        *popped = top_context();
    pushed_count -= pushed_count > 0;
    return CUDA_SUCCESS;
}

static enum cuda_error set_current(struct context *context)
{
    if (context && !is_context(context))
        return CUDA_INVALID_CONTEXT;
    pop(NULL);
    return context ? push(context) : CUDA_SUCCESS;
}

static enum cuda_error create(struct context **made, unsigned flags)
{
    static uint64_t last_id = 1;
    if (!made || flags > ALL_FLAGS)
        return CUDA_INVALID_VALUE;
    *made = handles_add_copy(&created, &(struct context){flags, ++last_id}, sizeof **made);
    return *made ? push(*made) : CUDA_OUT_OF_MEMORY;
}

static enum cuda_error reset_if_unused(void)
{
    return created || is_primary_alive() ? CUDA_SUCCESS : cudaDeviceReset();
}

static enum cuda_error destroy(struct context *context)
{
    if (!handles_remove(&created, context))
        return context ? CUDA_INVALID_CONTEXT : CUDA_INVALID_VALUE;
    if (pushed_count && pushed[pushed_count - 1] == context)
        pushed_count--;
    free(context);
    return reset_if_unused();
}

static enum cuda_error retain_primary(struct context **context)
{
    primary_users += context != NULL;
    return GIVE(context, &primary);
}

static enum cuda_error release_primary(void)
{
    if (!primary_users)
        return CUDA_INVALID_CONTEXT;
    primary_users--;
    return reset_if_unused();
}

static enum cuda_error set_flags(struct context *context, unsigned flags)
{
    context->flags = flags;
    return CUDA_SUCCESS;
}

/** A whole call about a device. */
#define ON_DEVICE(device, result) DRIVER_CALL((device) ? CUDA_INVALID_DEVICE : LOCKED(result))

/** A whole call about a context, for which NULL is the current one. */
#define ABOUT(context, result)                                                                     \
    DRIVER_CALL(LOCKED(is_context((context) = (context) ? (context) : current_context())           \
                           ? (result)                                                              \
                           : CUDA_INVALID_CONTEXT))

enum cuda_error cuCtxCreate_v2(struct context **made, unsigned flags, int device)
{
    return ON_DEVICE(device, create(made, flags));
}

enum cuda_error cuCtxCreate_v3(struct context **made, const void *affinities, int count,
                               unsigned flags, int device)
{
    if (affinities && count)
        return DRIVER_CALL(LOCKED(unsupported("contexts that have only some of the SMs")));
    return cuCtxCreate_v2(made, flags, device);
}

/** The start of CUctxCreateParams. */
struct creation {
    const void *affinities;
    int count;
};

enum cuda_error cuCtxCreate_v4(struct context **made, const struct creation *how, unsigned flags,
                               int device)
{
    return cuCtxCreate_v3(made, how ? how->affinities : NULL, how ? how->count : 0, flags, device);
}

enum cuda_error cuCtxDestroy_v2(struct context *context)
{
    return DRIVER_CALL(LOCKED(destroy(context)));
}

enum cuda_error cuCtxPushCurrent_v2(struct context *context)
{
    return DRIVER_CALL(LOCKED(push(context)));
}

enum cuda_error cuCtxPopCurrent_v2(struct context **popped)
{
    return DRIVER_CALL_IF(pushed_count || current_context(), pop(popped));
}

enum cuda_error cuCtxSetCurrent(struct context *context)
{
    return DRIVER_CALL(LOCKED(set_current(context)));
}

enum cuda_error cuCtxGetCurrent(struct context **context)
{
    return DRIVER_CALL(GIVE(context, top_context()));
}

enum cuda_error cuCtxGetDevice_v2(int *device, struct context *context)
{
    return ABOUT(context, GIVE(device, 0));
}

enum cuda_error cuCtxGetDevice(int *device) { return cuCtxGetDevice_v2(device, NULL); }

enum cuda_error cuCtxGetId(struct context *context, uint64_t *id)
{
    return ABOUT(context, GIVE(id, context->id));
}

enum cuda_error cuCtxGetApiVersion(struct context *context, unsigned *version)
{
    enum { WITH_64_BIT_POINTERS = 3020 };
    return ABOUT(context, GIVE(version, WITH_64_BIT_POINTERS));
}

static unsigned flags_of(const struct context *context)
{
    return context->flags | (context == &primary ? MAP_HOST : 0);
}

enum cuda_error cuCtxGetFlags(unsigned *flags)
{
    return IN_CONTEXT(LOCKED(GIVE(flags, flags_of(owning_context()))));
}

enum cuda_error cuCtxSetFlags(unsigned flags)
{
    return IN_CONTEXT(LOCKED(set_flags(owning_context(), flags)));
}

enum cuda_error cuCtxSynchronize_v2(struct context *context)
{
    enum cuda_error error = ABOUT(context, CUDA_SUCCESS);
    return error ? error : DRIVER_CALL(cudaDeviceSynchronize());
}

enum cuda_error cuCtxSynchronize(void) { return cuCtxSynchronize_v2(NULL); }

enum cuda_error cuDevicePrimaryCtxRetain(struct context **context, int device)
{
    return ON_DEVICE(device, retain_primary(context));
}

enum cuda_error cuDevicePrimaryCtxRelease_v2(int device)
{
    return ON_DEVICE(device, release_primary());
}

enum cuda_error cuDevicePrimaryCtxReset_v2(int device)
{
    return ON_DEVICE(device, created ? CUDA_SUCCESS : cudaDeviceReset());
}

enum cuda_error cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
    return ON_DEVICE(device, set_flags(&primary, flags));
}

enum cuda_error cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    return ON_DEVICE(device, GIVE(flags, primary.flags) ? CUDA_INVALID_VALUE
                                                        : GIVE(active, is_primary_alive()));
}

enum cuda_error cuDeviceGet(int *device, int ordinal)
{
    return ON_DEVICE(ordinal, GIVE(device, 0));
}

enum cuda_error cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    return ON_DEVICE(device, GIVE(bytes, emu_gpu()->memory.bytes));
}

enum cuda_error cuDeviceComputeCapability(int *major, int *minor, int device)
{
    return ON_DEVICE(device, GIVE(major, emu_gpu()->capability / 10)
                                 ? CUDA_INVALID_VALUE
                                 : GIVE(minor, emu_gpu()->capability % 10));
}

/** The start of cudaDeviceProp, and room for the rest. */
struct identity {
    char name[256];
    struct uuid {
        char bytes[16];
    } uuid;
    size_t rest[128];
};

enum cuda_error cudaGetDeviceProperties(void *properties, int device);

enum cuda_error cuDeviceGetName(char *name, int room, int device)
{
    struct identity card = {0};
    enum cuda_error error =
        DRIVER_CALL(name && room > 0 ? cudaGetDeviceProperties(&card, device) : CUDA_INVALID_VALUE);
    if (!error)
        snprintf(name, (size_t)room, "%s", card.name);
    return error;
}

enum cuda_error cuDeviceGetUuid_v2(struct uuid *uuid, int device)
{
    struct identity card = {0};
    enum cuda_error error = DRIVER_CALL(cudaGetDeviceProperties(&card, device));
    return error ? error : GIVE(uuid, card.uuid);
}

enum cuda_error cuDeviceGetUuid(struct uuid *uuid, int device)
{
    return cuDeviceGetUuid_v2(uuid, device);
}

/** The runtime's attributes of PCI read as zero. */
enum cuda_error cuDeviceGetPCIBusId(char *text, int room, int device)
{
    enum cuda_error error = ON_DEVICE(device, text && room > 0 ? CUDA_SUCCESS : CUDA_INVALID_VALUE);
    if (!error)
        snprintf(text, (size_t)room, "0000:00:00.0");
    return error;
}

/** The runtime has the same numbers, but lacks the one that says that the card has the TMA. */
enum cuda_error cuDeviceGetAttribute(int *value, int attribute, int device)
{
    enum { TENSOR_MAP_ACCESS_SUPPORTED = 127 };
    if (attribute == TENSOR_MAP_ACCESS_SUPPORTED)
        return ON_DEVICE(device, GIVE(value, emu_gpu()->capability >= HOPPER_CAPABILITY));
    return DRIVER_CALL(cudaDeviceGetAttribute(value, attribute, device));
}
