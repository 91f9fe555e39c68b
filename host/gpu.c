/**
 * @file
 * The few functions of CUDA's driver API that launchers need. They are declared here, with plain C
 * types of the same sizes, so that no CUDA header is needed.
 */
#include "gpu.h"

#include <dlfcn.h>
#include <pthread.h>

/* Values of CUdevice_attribute and CUfunction_attribute. */
enum {
    MULTIPROCESSOR_COUNT = 16,
    CAPABILITY_MAJOR = 75,
    CAPABILITY_MINOR = 76,
    SHARED_LIMIT = 97,
    HAS_MEMORY_POOLS = 115,
    STATIC_SHARED_BYTES = 1,
    MAX_DYNAMIC_SHARED_BYTES = 8,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
};

/** CUlaunchAttribute, and the one value of it that is used. */
struct launch_attribute {
    int id;
    _Alignas(8) int value[16];
};
enum { PROGRAMMATIC_STREAM_SERIALIZATION = 6 };

/** CUlaunchConfig. */
struct launch_config {
    int grid[3], block[3], shared_bytes;
    void *stream;
    struct launch_attribute *attributes;
    unsigned attribute_count;
};

static struct {
    void *library;
    const char *_Atomic missing; /**< a function that the driver lacks */
    int (*init)(unsigned);
    int (*describe_error)(int, const char **);
    int (*current_context)(void **);
    int (*set_context)(void *);
    int (*primary_context)(void **, int);
    int (*context_device)(int *);
    int (*name)(char *, int, int);
    int (*attribute)(int *, int, int);
    int (*allocate)(char **, size_t);
    int (*release)(char *);
    int (*allocate_in_order)(char **, size_t, void *);
    int (*release_in_order)(char *, void *);
    int (*copy)(void *, const void *, size_t, void *);
    int (*fill)(char *, unsigned char, size_t, void *);
    int (*load)(void **, const void *);
    int (*unload)(void *);
    int (*find)(void **, void *, const char *);
    int (*get_attribute)(int *, int, void *);
    int (*set_attribute)(void *, int, int);
    int (*launch)(const struct launch_config *, void *, void **, void **);
    int (*synchronize)(void *);
    int (*encode)(void *, int, unsigned, void *, const uint64_t *, const uint64_t *,
                  const uint32_t *, const uint32_t *, int, int, int, int);
} cuda;

void *gpu_function(const char *name) { return cuda.library ? dlsym(cuda.library, name) : NULL; }

void *gpu_required(const char *name)
{
    void *function = gpu_function(name);
    if (!function)
        cuda.missing = name;
    return function;
}

bool gpu_has_required(struct error *error)
{
    const char *missing = cuda.missing;
    return !missing || fail(error, "the NVIDIA driver is too old: it has no %s", missing);
}

static void open_driver(void)
{
    cuda.library = dlopen("libcuda.so.1", RTLD_NOW);
    cuda.init = gpu_required("cuInit");
    cuda.describe_error = gpu_required("cuGetErrorString");
    cuda.current_context = gpu_required("cuCtxGetCurrent");
    cuda.set_context = gpu_required("cuCtxSetCurrent");
    cuda.primary_context = gpu_required("cuDevicePrimaryCtxRetain");
    cuda.context_device = gpu_required("cuCtxGetDevice");
    cuda.name = gpu_required("cuDeviceGetName");
    cuda.attribute = gpu_required("cuDeviceGetAttribute");
    cuda.allocate = gpu_required("cuMemAlloc_v2");
    cuda.release = gpu_required("cuMemFree_v2");
    cuda.allocate_in_order = gpu_required("cuMemAllocAsync");
    cuda.release_in_order = gpu_required("cuMemFreeAsync");
    cuda.copy = gpu_required("cuMemcpyAsync");
    cuda.fill = gpu_required("cuMemsetD8Async");
    cuda.load = gpu_required("cuModuleLoadData");
    cuda.unload = gpu_required("cuModuleUnload");
    cuda.find = gpu_required("cuModuleGetFunction");
    cuda.get_attribute = gpu_required("cuFuncGetAttribute");
    cuda.set_attribute = gpu_required("cuFuncSetAttribute");
    cuda.launch = gpu_required("cuLaunchKernelEx");
    cuda.synchronize = gpu_required("cuStreamSynchronize");
    cuda.encode = gpu_required("cuTensorMapEncodeTiled");
}

bool gpu_succeeded(int status, const char *doing, struct error *error)
{
    const char *why = NULL;
    if (status == 0)
        return true;
    cuda.describe_error(status, &why);
    return fail_as(error, status == CUDA_ERROR_OUT_OF_MEMORY ? OUT_OF_MEMORY : OTHER_FAILURE,
                   "the GPU failed %s: %s (CUDA error %d)", doing, why ? why : "unknown", status);
}

static bool allocate_in_order(const struct device *gpu, char **memory, size_t bytes,
                              struct error *error)
{
    return gpu_succeeded(cuda.allocate_in_order(memory, bytes, gpu->stream), "to allocate", error);
}

static void release_in_order(const struct device *gpu, char *memory)
{
    cuda.release_in_order(memory, gpu->stream);
}

static bool allocate_now(const struct device *gpu, char **memory, size_t bytes, struct error *error)
{
    (void)gpu;
    return gpu_succeeded(cuda.allocate(memory, bytes), "to allocate", error);
}

static void release_now(const struct device *gpu, char *memory)
{
    cuda.synchronize(gpu->stream);
    cuda.release(memory);
}

static bool copy(const struct device *gpu, void *to, const void *from, size_t bytes,
                 struct error *error)
{
    return gpu_succeeded(cuda.copy(to, from, bytes, gpu->stream), "to copy", error);
}

static bool clear(const struct device *gpu, char *memory, size_t bytes, struct error *error)
{
    return gpu_succeeded(cuda.fill(memory, 0, bytes, gpu->stream), "to clear memory", error);
}

static bool load(const struct device *gpu, void **module, const void *image, struct error *error)
{
    (void)gpu;
    return gpu_succeeded(cuda.load(module, image), "to load a kernel", error) ||
           fail_more(error, ". Is the driver older than nvcc?");
}

static void unload(const struct device *gpu, void *module)
{
    (void)gpu;
    cuda.unload(module);
}

/** A kernel must opt in to over 48 KiB of shared memory. It does so here once, for all there is. */
static bool find(const struct device *gpu, void **kernel, void *module, const char *name,
                 struct error *error)
{
    int fixed = 0, status = cuda.find(kernel, module, name);
    if (status == 0)
        status = cuda.get_attribute(&fixed, STATIC_SHARED_BYTES, *kernel);
    if (status == 0)
        status = cuda.set_attribute(*kernel, MAX_DYNAMIC_SHARED_BYTES, gpu->shared_limit - fixed);
    return gpu_succeeded(status, "to find a kernel", error) || fail_more(error, ", %s", name);
}

/**
 * With PDL, blocks are placed while the last kernel's are leaving, wherever there is room first.
 * Some SMs then get three and others none, which has tripled a GEMM's time. Asking for shared
 * memory that nothing uses leaves an SM no room for more than its part.
 */
static int spread_bytes(const struct device *gpu, struct launch l)
{
    enum { MOST_BLOCKS = 8 }; /* an SM's registers seldom hold more */
    int64_t others = ((int64_t)l.blocks[0] * l.blocks[1] - 1) / gpu->multiprocessors;
    int too_much_for_more = others < MOST_BLOCKS ? gpu->shared_limit / (int)(others + 2) + 1 : 0;
    return l.shared_bytes > too_much_for_more ? l.shared_bytes : too_much_for_more;
}

static bool launch(const struct device *gpu, void *kernel, struct launch l, struct error *error)
{
    bool early = l.pdl && gpu->capability >= HOPPER_CAPABILITY;
    struct launch_attribute pdl = {PROGRAMMATIC_STREAM_SERIALIZATION, {1}};
    struct launch_config config = {{l.blocks[0], l.blocks[1], 1},
                                   {l.threads[0], l.threads[1], 1},
                                   early && l.spread ? spread_bytes(gpu, l) : l.shared_bytes,
                                   gpu->stream,
                                   &pdl,
                                   early};
    return gpu_succeeded(cuda.launch(&config, kernel, l.arguments, NULL), "to launch", error);
}

static bool finish(const struct device *gpu, struct error *error)
{
    return gpu_succeeded(cuda.synchronize(gpu->stream), "in a kernel", error);
}

static bool describe_tensor(const struct device *gpu, void *map, struct tensor_layout t,
                            struct error *error)
{
    static const uint32_t every_element[] = {1, 1, 1, 1, 1};
    (void)gpu;
    return gpu_succeeded(cuda.encode(map, t.type, t.rank, t.address, t.sizes, t.strides, t.box,
                                     every_element, 0, t.swizzle, t.l2_promotion, 0),
                         "to make a tensor map", error);
}

static int attribute(int ordinal, int which)
{
    int value = 0;
    cuda.attribute(&value, which, ordinal);
    return value;
}

bool gpu_open(struct device *gpu, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    if (!cuda.library)
        return fail(error, "there is no NVIDIA driver (libcuda.so.1) on this machine");
    if (!gpu_has_required(error))
        return false;

    void *context = NULL;
    int ordinal = 0;
    if (!gpu_succeeded(cuda.init(0), "to start", error) ||
        !gpu_succeeded(cuda.current_context(&context), "to start", error))
        return false;
    if (!context && !(gpu_succeeded(cuda.primary_context(&context, 0), "to start", error) &&
                      gpu_succeeded(cuda.set_context(context), "to start", error)))
        return false;
    cuda.context_device(&ordinal);

    bool pools = attribute(ordinal, HAS_MEMORY_POOLS);
    *gpu = (struct device){
        .kind = "GPU",
        .capability =
            10 * attribute(ordinal, CAPABILITY_MAJOR) + attribute(ordinal, CAPABILITY_MINOR),
        .multiprocessors = attribute(ordinal, MULTIPROCESSOR_COUNT),
        .shared_limit = attribute(ordinal, SHARED_LIMIT),
        .allocate = pools ? allocate_in_order : allocate_now,
        .release = pools ? release_in_order : release_now,
        .copy = copy,
        .clear = clear,
        .load = load,
        .unload = unload,
        .find = find,
        .launch = launch,
        .finish = finish,
        .describe_tensor = describe_tensor,
    };
    cuda.name(gpu->model, sizeof gpu->model, ordinal);
    return true;
}
