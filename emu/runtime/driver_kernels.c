/**
 * @file
 * The driver's kernels: their attributes, their occupancy and their launches.
 */
#include "../../common/gpu_model.h"
#include "driver.h"
#include "handles.h"
#include "kernels.h"

#include <stdlib.h>
#include <string.h>

/** CUlaunchConfig. */
struct driver_launch {
    struct dim3 grid, block;
    unsigned dynamic_shared_bytes;
    struct stream *stream;
    const struct launch_attribute *attributes;
    unsigned attribute_count;
};

/** CUDA_KERNEL_NODE_PARAMS. Up to `extra` it is the runtime's cudaKernelNodeParams. */
struct kernel_node {
    const void *function;
    struct dim3 grid, block;
    unsigned dynamic_shared_bytes;
    void **arguments, **extra;
    const void *kernel; /**< which counts if `function` is NULL */
    const void *context;
};

/** cudaFuncAttributes. Its ints are in the order of CUfunction_attribute, from the fourth on. */
struct attributes {
    size_t sizes[3];
    int numbers[32];
};

enum cuda_error cudaFuncGetAttributes(struct attributes *attributes, const void *kernel);
enum cuda_error cudaFuncSetAttribute(const void *kernel, int attribute, int value);
enum cuda_error cudaLaunchKernelExC(const struct configuration *how, const void *kernel,
                                    void **list);
enum cuda_error cudaOccupancyMaxActiveClusters(int *, const void *, const struct configuration *);
enum cuda_error cudaOccupancyMaxPotentialClusterSize(int *, const void *,
                                                     const struct configuration *);
enum cuda_error cudaGraphAddKernelNode(void *made, void *graph, void *after, size_t count,
                                       const struct kernel_node *p);
enum cuda_error cudaGraphKernelNodeSetParams(void *node, const struct kernel_node *p);
enum cuda_error cudaGraphKernelNodeGetParams(const void *node, struct kernel_node *p);
enum cuda_error cudaGraphExecKernelNodeSetParams(void *executable, void *node,
                                                 const struct kernel_node *p);

/** A whole call about a kernel, which `result` knows by that name. */
#define ABOUT(handle, result)                                                                      \
    DRIVER_CALL(LOCKED(find_kernel(handle, &kernel) ? CUDA_INVALID_HANDLE : (result)))

enum cuda_error cuFuncGetAttribute(int *value, unsigned attribute, const void *handle)
{
    enum { MAX_THREADS = 0, LAST_SIZE = 3, LAST = 15 };
    struct attributes all = {0};
    enum cuda_error error =
        DRIVER_CALL(attribute <= LAST ? cudaFuncGetAttributes(&all, handle) : CUDA_INVALID_VALUE);
    if (error)
        return error;
    /* The runtime has the last two in the other order. */
    unsigned place = attribute >= LAST - 1 ? attribute ^ 1 : attribute;
    return GIVE(value, attribute == MAX_THREADS ? all.numbers[0]
                       : attribute <= LAST_SIZE ? (int)all.sizes[attribute - 1]
                                                : all.numbers[place - LAST_SIZE]);
}

enum cuda_error cuKernelGetAttribute(int *value, unsigned attribute, const void *handle, int device)
{
    return device ? CUDA_INVALID_DEVICE : cuFuncGetAttribute(value, attribute, handle);
}

enum cuda_error cuKernelSetAttribute(int attribute, int value, const void *handle, int device)
{
    return DRIVER_CALL(device ? CUDA_INVALID_DEVICE
                              : cudaFuncSetAttribute(handle, attribute, value));
}

enum cuda_error cuKernelGetFunction(const void **function, const void *handle)
{
    struct kernel *kernel;
    return ABOUT(handle, GIVE(function, handle));
}

enum cuda_error cuFuncLoad(const void *handle) { return cuKernelGetFunction(&handle, handle); }

enum cuda_error cuFuncIsLoaded(int *loaded, const void *handle)
{
    struct kernel *kernel;
    return ABOUT(handle, GIVE(loaded, true));
}

enum cuda_error cuFuncGetName(const char **name, const void *handle)
{
    struct kernel *kernel;
    return ABOUT(handle, GIVE(name, kernel->info.name));
}

enum cuda_error cuKernelGetName(const char **name, const void *handle)
{
    return cuFuncGetName(name, handle);
}

enum cuda_error cuFuncGetModule(struct module **module, const void *handle)
{
    struct kernel *kernel;
    return ABOUT(handle, GIVE(module, module_of(handle)));
}

enum cuda_error cuKernelGetLibrary(struct module **module, const void *handle)
{
    return cuFuncGetModule(module, handle);
}

static enum cuda_error describe_parameter(const struct emu_kernel_info *info, size_t index,
                                          size_t *offset, size_t *bytes)
{
    if (index >= (size_t)info->parameter_count)
        return CUDA_INVALID_VALUE;
    if (bytes)
        *bytes = info->parameters[index].bytes;
    return GIVE(offset, info->parameters[index].offset);
}

enum cuda_error cuFuncGetParamInfo(const void *handle, size_t index, size_t *offset, size_t *bytes)
{
    struct kernel *kernel;
    return ABOUT(handle, describe_parameter(&kernel->info, index, offset, bytes));
}

enum cuda_error cuKernelGetParamInfo(const void *handle, size_t index, size_t *offset,
                                     size_t *bytes)
{
    return cuFuncGetParamInfo(handle, index, offset, bytes);
}

/** The largest block of those that put the most threads on an SM, and the grid that fills the card.
 */
enum cuda_error cuOccupancyMaxPotentialBlockSize(int *grid, int *block, const void *handle,
                                                 size_t (*shared_for)(int), size_t shared,
                                                 int limit)
{
    struct kernel *kernel, copy = {0};
    enum cuda_error error = ABOUT(
        handle, grid && block && limit >= 0 ? (copy = *kernel, CUDA_SUCCESS) : CUDA_INVALID_VALUE);
    if (error)
        return error;
    int most = min_of(copy.info.max_threads, threads_that_fit(&copy)), best_blocks = 0;
    most = limit ? min_of(limit, most) : most;
    *block = 0;
    for (int warps = ceil_div(most, WARP_SIZE); warps > 0; warps--) {
        int threads = min_of(warps * WARP_SIZE, most);
        int blocks = resident_blocks(&copy, threads, shared_for ? shared_for(threads) : shared);
        if (blocks * threads > best_blocks * *block) {
            best_blocks = blocks;
            *block = threads;
        }
    }
    *grid = best_blocks * emu_gpu()->sm_count;
    return CUDA_SUCCESS;
}

enum cuda_error cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, const void *handle,
                                                          size_t (*shared_for)(int), size_t shared,
                                                          int limit)
{
    return cuOccupancyMaxPotentialBlockSize(grid, block, handle, shared_for, shared, limit);
}

/** Fills `to` and returns it, or returns NULL for NULL. */
static const struct configuration *translate(const struct driver_launch *l,
                                             struct configuration *to)
{
    if (l)
        *to = (struct configuration){l->grid,   l->block,      l->dynamic_shared_bytes,
                                     l->stream, l->attributes, l->attribute_count};
    return l ? to : NULL;
}

enum cuda_error cuOccupancyMaxActiveClusters(int *clusters, const void *handle,
                                             const struct driver_launch *launch)
{
    struct configuration room;
    return DRIVER_CALL(cudaOccupancyMaxActiveClusters(clusters, handle, translate(launch, &room)));
}

enum cuda_error cuOccupancyMaxPotentialClusterSize(int *blocks, const void *handle,
                                                   const struct driver_launch *launch)
{
    struct configuration room;
    return DRIVER_CALL(
        cudaOccupancyMaxPotentialClusterSize(blocks, handle, translate(launch, &room)));
}

/** Makes a list of the arguments that `extra` packs into one buffer. The caller frees it. */
static enum cuda_error unpack(const struct emu_kernel_info *info, void *const *extra, void ***list)
{
    enum { BUFFER = 1, BUFFER_SIZE = 2 };
    char *buffer = NULL;
    size_t bytes = 0, end = 0;
    for (; extra[0]; extra += 2) {
        if ((uintptr_t)extra[0] > BUFFER_SIZE || !extra[1])
            return CUDA_INVALID_VALUE;
        if ((uintptr_t)extra[0] == BUFFER)
            buffer = extra[1];
        else
            memcpy(&bytes, extra[1], sizeof bytes);
    }
    *list = (void **)allocate_or_die(((size_t)info->parameter_count + 1) * sizeof **list);
    for (int i = 0; i < info->parameter_count; i++) {
        struct emu_parameter p = info->parameters[i];
        if (!buffer || p.offset + p.bytes > bytes) {
            report_mistake((struct mistake){.kind = EMU_LAUNCH, .severity = EMU_ERROR},
                           "the buffer of arguments has %zu bytes, but parameter %d ends at %zu",
                           buffer ? bytes : 0, i, p.offset + p.bytes);
            return CUDA_INVALID_VALUE;
        }
        (*list)[i] = buffer + p.offset;
        end = p.offset + p.bytes;
    }
    if (bytes <= end)
        return CUDA_SUCCESS;
    report_mistake(
        (struct mistake){EMU_LAUNCH, EMU_ERROR, .fix = "leave out any padding at its end"},
        "the buffer of arguments has %zu bytes, but the parameters end at %zu", bytes, end);
    return CUDA_OUT_OF_RESOURCES;
}

enum cuda_error cuLaunchKernelEx(const struct driver_launch *launch, const void *handle,
                                 void **arguments, void **extra)
{
    struct kernel *kernel;
    struct configuration room;
    void **unpacked = NULL;
    enum cuda_error error = launch && !(arguments && extra) ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
    if (!error && extra)
        error = ABOUT(handle, unpack(&kernel->info, extra, &unpacked));
    if (!error)
        error = IN_STREAM(launch->stream, cudaLaunchKernelExC(translate(launch, &room), handle,
                                                              extra ? unpacked : arguments));
    free((void *)unpacked);
    return error;
}

enum cuda_error cuLaunchKernel(const void *handle, unsigned grid_x, unsigned grid_y,
                               unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared,
                               struct stream *stream, void **arguments, void **extra)
{
    struct driver_launch launch = {{grid_x, grid_y, grid_z}, {x, y, z}, shared, .stream = stream};
    return cuLaunchKernelEx(&launch, handle, arguments, extra);
}

enum cuda_error cuLaunchCooperativeKernel(const void *handle, unsigned grid_x, unsigned grid_y,
                                          unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                          unsigned shared, struct stream *stream, void **arguments)
{
    enum { COOPERATIVE = 2 };
    struct launch_attribute attribute = {COOPERATIVE, {1}};
    struct driver_launch launch = {
        {grid_x, grid_y, grid_z}, {x, y, z}, shared, stream, &attribute, 1};
    return cuLaunchKernelEx(&launch, handle, arguments, NULL);
}

/** Fills `to` with the runtime's form of a node and returns it, or returns NULL for NULL. */
static const struct kernel_node *with_function(const struct kernel_node *p, struct kernel_node *to)
{
    if (p) {
        *to = *p;
        to->function = p->function ? p->function : p->kernel;
    }
    return p ? to : NULL;
}

enum cuda_error cuGraphAddKernelNode_v2(void *made, void *graph, void *after, size_t count,
                                        const struct kernel_node *p)
{
    struct kernel_node room;
    return DRIVER_CALL(cudaGraphAddKernelNode(made, graph, after, count, with_function(p, &room)));
}

enum cuda_error cuGraphKernelNodeSetParams_v2(void *node, const struct kernel_node *p)
{
    struct kernel_node room;
    return DRIVER_CALL(cudaGraphKernelNodeSetParams(node, with_function(p, &room)));
}

enum cuda_error cuGraphExecKernelNodeSetParams_v2(void *executable, void *node,
                                                  const struct kernel_node *p)
{
    struct kernel_node room;
    return DRIVER_CALL(cudaGraphExecKernelNodeSetParams(executable, node, with_function(p, &room)));
}

enum cuda_error cuGraphKernelNodeGetParams_v2(const void *node, struct kernel_node *p)
{
    if (p)
        *p = (struct kernel_node){0};
    return DRIVER_CALL(cudaGraphKernelNodeGetParams(node, p));
}
