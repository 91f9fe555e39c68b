/**
 * @file
 * The runtime's device queries, occupancy, streams, events, launch forms and error codes.
 */
#include "check.cuh"

#include <cuda_occupancy.h>

__global__ void tiled(int *out, int value)
{
    __shared__ int tile[1000];
    tile[threadIdx.x] = value;
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

/** It is here for its many registers, and is never launched. */
__global__ void hungry(float *data, int k)
{
    float sums[70] = {};
#pragma unroll 1
    for (int i = 0; i < k; i++)
        for (int j = 0; j < 70; j++)
            sums[j] += data[i + j];
    for (int j = 0; j < 70; j++)
        data[j] = sums[j];
}

static int attribute(cudaDeviceAttr which)
{
    int value = -1;
    WORKS(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

/** Members from all along the struct, so that one of the wrong size would shift those after it. */
static cudaDeviceProp properties()
{
    struct {
        cudaDeviceProp p;
        int after = 42;
    } guarded;
    const cudaDeviceProp &p = guarded.p;
    WORKS(cudaGetDeviceProperties(&guarded.p, 0));
    CHECK(guarded.after == 42);
    if (ON_STAND_IN) /* an H200 has other memory */
        CHECK(strstr(p.name, "H100") && p.totalGlobalMem >> 30 == 79 && p.memoryBusWidth == 5120 &&
              p.l2CacheSize == 50 << 20);
    CHECK(p.sharedMemPerBlock == 49152 && p.warpSize == 32 && p.maxGridSize[2] == 65535);
    CHECK(p.totalConstMem == 65536 && p.major == 9 && p.minor == 0);
    CHECK(p.multiProcessorCount == 132 && p.canMapHostMemory == 1 && p.surfaceAlignment == 512);
    CHECK(p.maxTexture2D[1] == 65536 && p.maxSurface2DLayered[2] == 2048);
    CHECK(p.asyncEngineCount == 3);
    CHECK(p.sharedMemPerMultiprocessor == 233472 && p.managedMemory == 1);
    CHECK(p.concurrentManagedAccess == 1 && p.sharedMemPerBlockOptin == 232448);
    CHECK(p.maxBlocksPerMultiProcessor == 32 && p.reservedSharedMemPerBlock == 1024);
    CHECK(p.memoryPoolsSupported == 1 && p.clusterLaunch == 1 && p.cooperativeLaunch == 1);
    CHECK(attribute(cudaDevAttrMultiProcessorCount) == 132);
    CHECK(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) == 232448);
    CHECK(attribute(cudaDevAttrComputeCapabilityMajor) == 9);
    CHECK(attribute(cudaDevAttrClockRate) == 1980000);
    return p;
}

/** NVIDIA's own calculator, a header of the toolkit, is the judge. */
static void occupancy(const cudaDeviceProp &properties, const void *kernel)
{
    cudaFuncAttributes attributes;
    WORKS(cudaFuncGetAttributes(&attributes, kernel));
    cudaOccDeviceProp device(properties);
    cudaOccFuncAttributes function(attributes);
    cudaOccDeviceState state;
    for (int threads : {1, 32, 96, 160, 256, 416, 768, 1024})
        for (size_t shared : {0, 3000, 20000, 45000}) {
            cudaOccResult expected;
            int blocks = -1;
            WORKS(cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &function, &state,
                                                          threads, shared));
            WORKS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared));
            CHECK(blocks == expected.activeBlocksPerMultiprocessor);
        }
}

__global__ void __cluster_dims__(2, 2) in_fours() {}

/** The clusters that fit, or else the error, negated. With 200,000 bytes, a block takes an SM. */
static int active_clusters(void (*kernel)(), unsigned width, size_t shared = 200000,
                           dim3 grid = {240, 2})
{
    cudaLaunchAttribute size = {cudaLaunchAttributeClusterDimension};
    size.val.clusterDim = {width, 1, 1};
    cudaLaunchConfig_t launch = {grid, 128, shared, 0, &size, width != 0};
    int clusters;
    cudaError_t error = cudaOccupancyMaxActiveClusters(&clusters, kernel, &launch);
    return noted(error ? -error : clusters);
}

static int largest_cluster(void (*kernel)())
{
    cudaLaunchConfig_t launch = {{2, 2}, 128};
    int blocks;
    cudaError_t error = cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &launch);
    return noted(error ? -error : blocks);
}

__global__ void in_any() {}

static void cluster_occupancy()
{
    int refused = -cudaErrorInvalidClusterSize;
    for (auto kernel : {in_any, in_fours})
        WORKS(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000));
    CHECK(active_clusters(in_any, 1) == 132 && active_clusters(in_any, 2) == 66);
    CHECK(active_clusters(in_any, 2, 0) == 8 * 66 && active_clusters(in_any, 0) == 0);
    CHECK(active_clusters(in_any, 16) == refused && active_clusters(in_any, 7) == refused);
    CHECK(active_clusters(in_any, 2, 0, 0) == -cudaErrorInvalidValue);
    CHECK(active_clusters(in_fours, 0) == active_clusters(in_any, 4));
    CHECK(active_clusters(in_fours, 4) == refused);
    CHECK(largest_cluster(in_any) == 8 && largest_cluster(in_fours) == 8);
    WORKS(cudaFuncSetAttribute(in_any, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    CHECK(largest_cluster(in_any) == 16);
    if (!ON_STAND_IN) /* these were one H100's, and another may have lost other SMs */
        return;
    CHECK(active_clusters(in_any, 3) == 39 && active_clusters(in_any, 4) == 30);
    CHECK(active_clusters(in_any, 8) == 15 && active_clusters(in_any, 16) == 7);
    CHECK(active_clusters(in_any, 3, 100000) == 79 && active_clusters(in_any, 10, 0) == 88);
}

static void function_attributes()
{
    cudaFuncAttributes a;
    WORKS(cudaFuncGetAttributes(&a, hungry));
    CHECK(a.numRegs > 70 && a.maxThreadsPerBlock < 1024);
    WORKS(cudaFuncGetAttributes(&a, tiled));
    CHECK(a.sharedSizeBytes == 4000 && a.maxDynamicSharedSizeBytes == 49152 - 4000);
    cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
    CHECK(cudaFuncSetAttribute(tiled, limit, 232448 - 3999) == cudaErrorInvalidValue);
    WORKS(cudaFuncSetAttribute(tiled, limit, 232448 - 4000));
    WORKS(cudaFuncGetAttributes(&a, tiled));
    CHECK(a.maxDynamicSharedSizeBytes == 232448 - 4000);
    CHECK(
        cudaFuncGetAttributes(&a, attribute) ==
        (CUDART_VERSION < 13000 ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle));

    int grid, block;
    WORKS(cudaOccupancyMaxPotentialBlockSize(&grid, &block, tiled));
    CHECK(block == 1024 && grid == 2 * 132);
}

static void streams_and_events()
{
    cudaStream_t stream;
    cudaEvent_t start, end, untimed;
    int *out, priority;
    float milliseconds = -1;
    WORKS(cudaMallocManaged(&out, 32 * sizeof(int)));
    WORKS(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    WORKS(cudaStreamGetPriority(stream, &priority));
    CHECK(priority == -5);
    WORKS(cudaEventCreate(&start));
    WORKS(cudaEventCreate(&end));
    WORKS(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    WORKS(cudaEventRecord(start, stream));
    CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorInvalidResourceHandle);

    cudaLaunchAttribute hint = {cudaLaunchAttributePriority};
    cudaLaunchConfig_t configuration = {1, 32, 0, stream, &hint, 1};
    WORKS(cudaLaunchKernelEx(&configuration, tiled, out, 9));
    WORKS(cudaLaunchHostFunc(
        stream, [](void *values) { ((int *)values)[31]++; }, out));
    WORKS(cudaEventRecord(end, stream));
    WORKS(cudaEventRecord(untimed));
    WORKS(cudaStreamWaitEvent(cudaStreamPerThread, end));
    WORKS(cudaEventSynchronize(end));
    CHECK(out[0] == 9 && out[31] == 10);
    WORKS(cudaEventElapsedTime(&milliseconds, start, end));
    WORKS(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds > 0);
    CHECK(cudaEventElapsedTime(&milliseconds, start, untimed) == cudaErrorInvalidResourceHandle);

    WORKS(cudaEventDestroy(end));
    WORKS(cudaStreamDestroy(stream));
    if (ON_STAND_IN) /* the runtime does not check a handle that was destroyed */
        CHECK(cudaEventQuery(end) == cudaErrorInvalidResourceHandle &&
              cudaStreamQuery(stream) == cudaErrorInvalidResourceHandle);
}

static void errors()
{
    int count = 0;
    WORKS(cudaGetLastError());
    CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
    WORKS(cudaGetDeviceCount(&count));
    CHECK(count == 1 && cudaPeekAtLastError() == cudaErrorInvalidDevice);
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    WORKS(cudaGetLastError());
    size_t limit;
    CHECK(noted(cudaDeviceGetLimit(&limit, (cudaLimit)99)) == cudaErrorInvalidValue);
    CHECK(!strcmp(cudaGetErrorName(cudaErrorMisalignedAddress), "cudaErrorMisalignedAddress"));
    CHECK(!strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory"));
}

int main()
{
    errors();
    cudaDeviceProp p = properties();
    occupancy(p, (const void *)tiled);
    occupancy(p, (const void *)hungry);
    cluster_occupancy();
    function_attributes();
    streams_and_events();
    return report_checks();
}
