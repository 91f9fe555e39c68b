/**
 * @file
 * A kernel's attributes and its occupancy.
 */
#include "kernels.h"

#include "../../common/gpu_model.h"
#include "calls.h"

/** cudaFuncAttribute. */
enum attribute {
    MAX_DYNAMIC_SHARED = 8,
    CARVEOUT = 9,
    CLUSTER_WIDTH = 11,
    CLUSTER_HEIGHT = 12,
    CLUSTER_DEPTH = 13,
    LARGE_CLUSTERS = 14,
    CLUSTER_SCHEDULING = 15,
};

/** In percent, for each cudaFuncCache: no preference, shared memory, L1, and equal shares. */
static const int CARVEOUT_OF_PREFERENCE[] = {100, 100, 0, 50};

/** cudaFuncAttributes, without its reserved end. */
struct attributes {
    size_t shared_bytes, constant_bytes, local_bytes;
    int max_threads, registers, ptx_version, binary_version, caches_in_l1;
    int max_dynamic_shared, carveout, cluster_must_be_set;
    unsigned cluster[3];
    int cluster_scheduling, large_clusters;
};

static int warps_that_fit(const struct kernel *kernel)
{
    const struct sm_model *sm = &emu_gpu()->sm;
    return min_of(warps_with_registers(sm, kernel->registers), sm->threads / WARP_SIZE);
}

int threads_that_fit(const struct kernel *kernel)
{
    return min_of(warps_that_fit(kernel) * WARP_SIZE, MAX_BLOCK_THREADS);
}

size_t dynamic_shared_limit(const struct kernel *kernel)
{
    if (kernel->settings.limits_dynamic_shared)
        return kernel->settings.dynamic_shared_limit;
    size_t used = kernel->info.static_shared_bytes;
    return used < DEFAULT_SHARED_BYTES ? DEFAULT_SHARED_BYTES - used : 0;
}

const unsigned *required_cluster(const struct kernel *kernel)
{
    const unsigned *declared = kernel->info.required_cluster;
    return declared[0] ? declared : kernel->settings.cluster;
}

int largest_cluster(const struct kernel *kernel)
{
    return kernel->settings.large_clusters ? emu_gpu()->cluster_blocks
                                           : emu_gpu()->portable_cluster_blocks;
}

static enum cuda_error set_attribute(struct kernel *kernel, enum attribute attribute, int value)
{
    struct kernel_settings *settings = &kernel->settings;
    if (value < (attribute == CARVEOUT ? -1 : 0))
        return CUDA_INVALID_VALUE;
    switch (attribute) {
    case MAX_DYNAMIC_SHARED:
        if ((size_t)value + kernel->info.static_shared_bytes >
            (size_t)emu_gpu()->block_shared_bytes)
            return CUDA_INVALID_VALUE;
        settings->limits_dynamic_shared = true;
        settings->dynamic_shared_limit = (size_t)value;
        return CUDA_SUCCESS;
    case CARVEOUT:
        if (value > 100)
            return CUDA_INVALID_VALUE;
        settings->prefers_carveout = value >= 0;
        settings->carveout_percent = value;
        return CUDA_SUCCESS;
    case CLUSTER_WIDTH:
    case CLUSTER_HEIGHT:
    case CLUSTER_DEPTH:
        settings->cluster[attribute - CLUSTER_WIDTH] = (unsigned)value;
        return CUDA_SUCCESS;
    case LARGE_CLUSTERS: settings->large_clusters = value != 0; return CUDA_SUCCESS;
    case CLUSTER_SCHEDULING: return CUDA_SUCCESS; /* a hint about speed */
    }
    return CUDA_INVALID_VALUE;
}

static enum cuda_error get_attributes(const struct kernel *kernel, struct attributes *attributes)
{
    if (!attributes)
        return CUDA_INVALID_VALUE;
    const struct kernel_settings *settings = &kernel->settings;
    const unsigned *cluster = required_cluster(kernel);
    *attributes = (struct attributes){
        .shared_bytes = kernel->info.static_shared_bytes,
        .constant_bytes = kernel->info.constant_bytes,
        .local_bytes = kernel->info.local_bytes,
        .max_threads = min_of(kernel->info.max_threads, threads_that_fit(kernel)),
        .registers = kernel->registers,
        .ptx_version = emu_gpu()->capability,
        .binary_version = emu_gpu()->capability,
        .max_dynamic_shared = (int)dynamic_shared_limit(kernel),
        .carveout = settings->prefers_carveout ? settings->carveout_percent : -1,
        .cluster_must_be_set = kernel->info.required_cluster[0] != 0,
        .cluster = {cluster[0], cluster[1], cluster[2]},
        .large_clusters = settings->large_clusters,
    };
    return CUDA_SUCCESS;
}

/** The blocks on an SM, if shared memory gets this share of the most that it can have, or else one
 * block's. */
static int blocks_in_carveout(const struct kernel *kernel, int threads, size_t dynamic_shared,
                              int percent)
{
    if (threads > MAX_BLOCK_THREADS || dynamic_shared > dynamic_shared_limit(kernel))
        return 0;
    const struct sm_model *sm = &emu_gpu()->sm;
    int each = shared_bytes_taken(sm, (int)(kernel->info.static_shared_bytes + dynamic_shared));
    int by_shared = carveout_for(sm, max_of(each, sm->shared_bytes * percent / 100)) / each;
    int by_warps = warps_that_fit(kernel) / ceil_div(threads, WARP_SIZE);
    return min_of(sm->blocks, min_of(by_shared, by_warps));
}

int resident_blocks(const struct kernel *kernel, int threads, size_t dynamic_shared)
{
    return blocks_in_carveout(kernel, threads, dynamic_shared, 100);
}

static int preferred_carveout(const struct kernel_settings *settings)
{
    return settings->prefers_carveout ? settings->carveout_percent
                                      : CARVEOUT_OF_PREFERENCE[settings->cache_preference];
}

/** enter(), for a call about one kernel. */
static enum cuda_error enter_for(const void *stub, struct kernel **kernel)
{
    enum cuda_error error = enter();
    return error ? error : find_kernel(stub, kernel);
}

enum cuda_error cudaFuncSetAttribute(const void *stub, enum attribute attribute, int value)
{
    struct kernel *kernel;
    enum cuda_error error = enter_for(stub, &kernel);
    return leave(error ? error : set_attribute(kernel, attribute, value));
}

enum cuda_error cudaFuncGetAttributes(struct attributes *attributes, const void *stub)
{
    struct kernel *kernel;
    enum cuda_error error = enter_for(stub, &kernel);
    return leave(error ? error : get_attributes(kernel, attributes));
}

enum cuda_error cudaFuncSetCacheConfig(const void *stub, unsigned preference)
{
    if (preference >= sizeof CARVEOUT_OF_PREFERENCE / sizeof *CARVEOUT_OF_PREFERENCE)
        return answer(CUDA_INVALID_VALUE);
    struct kernel *kernel;
    enum cuda_error error = enter_for(stub, &kernel);
    if (!error)
        kernel->settings.cache_preference = (int)preference;
    return leave(error);
}

/** An H100's banks are four bytes wide, whatever is asked for. */
enum cuda_error cudaFuncSetSharedMemConfig(const void *stub)
{
    struct kernel *kernel;
    return leave(enter_for(stub, &kernel));
}

enum cuda_error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                              int threads, size_t dynamic_shared)
{
    if (!blocks || threads <= 0)
        return answer(CUDA_INVALID_VALUE);
    struct kernel *kernel;
    enum cuda_error error = enter_for(stub, &kernel);
    if (!error)
        *blocks = blocks_in_carveout(kernel, threads, dynamic_shared,
                                     preferred_carveout(&kernel->settings));
    return leave(error);
}

enum cuda_error cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks,
                                                                       const void *stub,
                                                                       int threads, size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared);
}

enum cuda_error cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *stub,
                                                          int blocks, int threads)
{
    if (!bytes || blocks <= 0 || threads <= 0)
        return answer(CUDA_INVALID_VALUE);
    struct kernel *kernel;
    enum cuda_error error = enter_for(stub, &kernel);
    if (error || resident_blocks(kernel, threads, 0) < blocks)
        return leave(error ? error : CUDA_INVALID_VALUE);
    const struct sm_model *sm = &emu_gpu()->sm;
    int each = sm->shared_bytes / blocks / sm->shared_grain * sm->shared_grain;
    /* As an H100 does, this forgets the bytes that the system reserves in each block. */
    size_t share = (size_t)each - kernel->info.static_shared_bytes;
    *bytes = share < dynamic_shared_limit(kernel) ? share : dynamic_shared_limit(kernel);
    return leave(CUDA_SUCCESS);
}
