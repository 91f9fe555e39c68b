/**
 * @file
 * The driver's functions, as far as the library can tell them from NVIDIA's.
 */
#include "streams.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NOT_READY = 600, CAPTURE_UNSUPPORTED = 900 };
enum { RELAXED = 2 };

/** An address holds its kind of memory above this bit, and a serial number of 4 GiB below. */
enum { KIND_SHIFT = 48, SERIAL_SHIFT = 32 };

struct mock_object {
    void *data;
    void (*destroy)(void *);
    unsigned references;
};

struct mock mock = {.context = 1};
static _Thread_local int capture_mode;

void *__real_dlopen(const char *name, int flags);

void *__wrap_dlopen(const char *name, int flags)
{
    return __real_dlopen(strcmp(name, "libcuda.so.1") == 0 ? NULL : name, flags);
}

char *mock_address(int kind)
{
    static _Atomic uintptr_t serial;
    return (char *)((uintptr_t)kind << KIND_SHIFT | ++serial << SERIAL_SHIFT);
}

/** The status of a call that CUDA counts as unsafe beside a capture. */
static int unsafe(void)
{
    return mock.capturing && capture_mode != RELAXED ? CAPTURE_UNSUPPORTED : 0;
}

static int queued(struct mock_stream *stream, int *count)
{
    if (stream && stream->capture)
        stream->capture->other_nodes++;
    ++*count;
    return 0;
}

int cuGetErrorString(int status, const char **text)
{
    *text = status == INVALID_VALUE   ? "invalid argument"
            : status == OUT_OF_MEMORY ? "out of memory"
                                      : "not permitted during a capture";
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int ordinal)
{
    enum { SM_COUNT = 16, MAJOR = 75, SHARED_LIMIT = 97, HAS_POOLS = 115 };
    (void)ordinal;
    *value = attribute == SM_COUNT       ? 132
             : attribute == MAJOR        ? 9
             : attribute == SHARED_LIMIT ? 227 * 1024
                                         : attribute == HAS_POOLS;
    return 0;
}

int cuCtxGetId(void *context, unsigned long long *id)
{
    return (void)context, *id = mock.context, 0;
}

int cuCtxGetDevice(int *ordinal) { return *ordinal = mock.gpu, 0; }

int cuPointerGetAttributes(unsigned count, const int *attributes, int **values, uintptr_t address)
{
    enum { MEMORY_TYPE = 2, IS_MANAGED = 8, HOST = 1, DEVICE = 2 };
    int kind = (int)(address >> KIND_SHIFT);
    int type = kind == MOCK_PAGEABLE ? 0 : kind == MOCK_PINNED_FOR_GPU_1 ? HOST : DEVICE;
    for (unsigned i = 0; i < count; i++)
        *values[i] = attributes[i] == MEMORY_TYPE   ? type
                     : attributes[i] == IS_MANAGED  ? kind == MOCK_MANAGED_ON_GPU_1
                     : kind < MOCK_MANAGED_ON_GPU_1 ? kind
                                                    : 1;
    return 0;
}

int cuMemAllocAsync(char **memory, size_t bytes, struct mock_stream *stream)
{
    *memory = mock_address(mock.gpu);
    if (mock.room && bytes > mock.room)
        return OUT_OF_MEMORY;
    return unsafe() ? unsafe() : queued(stream, &mock.allocations);
}

int cuMemAlloc_v2(char **memory, size_t bytes) { return cuMemAllocAsync(memory, bytes, NULL); }

int cuMemFreeAsync(const char *memory, struct mock_stream *stream)
{
    (void)memory;
    return unsafe() ? unsafe() : queued(stream, &mock.frees);
}

int cuMemsetD8Async(const char *memory, unsigned char value, size_t bytes,
                    struct mock_stream *stream)
{
    (void)memory, (void)value, (void)bytes;
    return queued(stream, &mock.clears);
}

int cuFuncSetAttribute(void) { return queued(NULL, &mock.attributes_set); }

int cuEventCreate(void **event) { return *event = &mock, 0; }

int cuEventRecord(void) { return queued(NULL, &mock.events_recorded); }

int cuEventQuery(void) { return unsafe() ? unsafe() : mock.busy ? NOT_READY : 0; }

int cuStreamCreate(void **stream) { return *stream = NULL, 0; }

int cuStreamGetId(const struct mock_stream *stream, unsigned long long *id)
{
    *id = stream ? stream->id : 0;
    return stream && stream->capture ? CAPTURE_UNSUPPORTED : 0;
}

int cuTensorMapEncodeTiled(void *map, int type, unsigned rank, void *address, const uint64_t *sizes,
                           const uint64_t *strides)
{
    (void)map, (void)type, (void)address, (void)sizes;
    for (unsigned i = 0; i + 1 < rank; i++)
        if (strides[i] >> 40)
            return INVALID_VALUE;
    return 0;
}

/** CUlaunchConfig, as far as its stream. */
struct launch_config {
    unsigned sizes[7];
    struct mock_stream *stream;
};

/** A kernel's handle is its name. */
int cuModuleGetFunction(const char **kernel, void *module, const char *name)
{
    return (void)module, *kernel = name, 0;
}

int cuLaunchKernelEx(const struct launch_config *config, const char *kernel, char ***arguments)
{
    struct mock_stream *stream = config->stream;
    int place = __atomic_fetch_add(&mock.launch_count, 1, __ATOMIC_SEQ_CST) % MOCK_LAUNCHES;
    mock.launches[place].memory = strcmp(kernel, "pack") == 0 ? NULL : *arguments[1];
    mock.launches[place].blocks = (int)(config->sizes[0] * config->sizes[1]);
    mock.launches[place].shared_bytes = (int)config->sizes[6];
    if (stream && stream->capture) {
        mock.launches[place].parent = stream->last;
        stream->last = &mock.launches[place];
    }
    sched_yield(); /* another thread's launch comes next, if anything lets it */
    return 0;
}

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    int old = capture_mode;
    capture_mode = *mode, *mode = old;
    return 0;
}

int cuStreamIsCapturing(const struct mock_stream *stream, int *status)
{
    *status = stream && stream->capture;
    return 0;
}

int cuStreamGetCaptureInfo_v3(struct mock_stream *stream, int *status, unsigned long long *id,
                              void **graph, void **last, void **edges, size_t *count)
{
    *status = 1, *id = stream->capture->id, *graph = stream->capture;
    *last = (void *)&stream->last, *edges = NULL, *count = stream->last != NULL;
    return 0;
}

int cuGraphNodeGetDependencies_v2(const struct mock_launch *node, void **parents, void *edges,
                                  size_t *count)
{
    (void)edges;
    *parents = node->parent, *count = node->parent != NULL;
    return 0;
}

int cuUserObjectCreate(struct mock_object **object, void *data, void (*destroy)(void *),
                       unsigned count)
{
    if (!(*object = malloc(sizeof **object)))
        return OUT_OF_MEMORY;
    **object = (struct mock_object){data, destroy, count};
    return 0;
}

int cuUserObjectRelease(struct mock_object *object, unsigned count)
{
    if ((object->references -= count) == 0) {
        object->destroy(object->data);
        free(object);
    }
    return 0;
}

int cuGraphRetainUserObject(struct mock_graph *graph, struct mock_object *object, unsigned count)
{
    object->references += count;
    graph->objects[graph->object_count++] = object;
    return 0;
}

void mock_destroy_graph(struct mock_graph *graph)
{
    while (graph->object_count > 0)
        cuUserObjectRelease(graph->objects[--graph->object_count], 1);
}

/* The rest ignore their arguments. */
static int succeed(void) { return 0; }

__attribute__((alias("succeed"))) int cuInit(void), cuCtxGetCurrent(void), cuCtxSetCurrent(void),
    cuDevicePrimaryCtxRetain(void), cuDeviceGetName(void), cuMemcpyAsync(void),
    cuModuleUnload(void), cuFuncGetAttribute(void), cuStreamDestroy_v2(void);

__attribute__((alias("unsafe"))) int cuModuleLoadData(void), cuMemFree_v2(void),
    cuStreamSynchronize(void);
