/**
 * @file
 * The driver's calls that are the runtime's under another name.
 */
#include "driver.h"
#include "forwarding.h"

/**
 * Defines a call that has so many parameters of these types.
 * @param possible whether it has the context that it needs; p1 is its last parameter
 */
#define SAME(name, runtime_name, possible, count, ...)                                             \
    enum cuda_error runtime_name(__VA_ARGS__);                                                     \
    enum cuda_error name(PARAMETERS_##count(__VA_ARGS__))                                          \
    {                                                                                              \
        return DRIVER_CALL_IF(possible, runtime_name(ARGUMENTS_##count));                          \
    }

#define ALWAYS true
#define CURRENT current_context()
#define OF(stream) leads_to_context(stream)

// NOLINTBEGIN(readability-redundant-declaration): two of the driver's may be one of the runtime's

SAME(cuDeviceGetCount, cudaGetDeviceCount, ALWAYS, 1, void *)
SAME(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer, ALWAYS, 3, void *, int, int)
SAME(cuCtxGetLimit, cudaDeviceGetLimit, CURRENT, 2, void *, unsigned)
SAME(cuCtxSetLimit, cudaDeviceSetLimit, CURRENT, 2, unsigned, size_t)
SAME(cuCtxGetCacheConfig, cudaDeviceGetCacheConfig, CURRENT, 1, void *)
SAME(cuCtxSetCacheConfig, cudaDeviceSetCacheConfig, CURRENT, 1, unsigned)
SAME(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig, CURRENT, 1, void *)
SAME(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig, CURRENT, 1, int)
SAME(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange, CURRENT, 2, void *, void *)

SAME(cuMemAllocHost_v2, cudaMallocHost, CURRENT, 2, void *, size_t)
SAME(cuMemHostAlloc, cudaHostAlloc, CURRENT, 3, void *, size_t, unsigned)
SAME(cuMemHostRegister_v2, cudaHostRegister, CURRENT, 3, void *, size_t, unsigned)
SAME(cuMemHostUnregister, cudaHostUnregister, ALWAYS, 1, void *)
SAME(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer, ALWAYS, 3, void *, void *, unsigned)
SAME(cuMemFree_v2, cudaFree, ALWAYS, 1, void *)
SAME(cuMemFreeHost, cudaFreeHost, ALWAYS, 1, void *)
SAME(cuMemGetInfo_v2, cudaMemGetInfo, CURRENT, 2, void *, void *)
SAME(cuMemAdvise, cudaMemAdvise, ALWAYS, 4, void *, size_t, int, uint64_t)
SAME(cuMemAdvise_v2, cudaMemAdvise, ALWAYS, 4, void *, size_t, int, uint64_t)
SAME(cuMemPrefetchAsync_v2, cudaMemPrefetchAsync, OF(p1), 5, void *, size_t, uint64_t, unsigned,
     void *)
SAME(cuMemAllocAsync, cudaMallocAsync, OF(p1), 3, void *, size_t, void *)
SAME(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync, OF(p1), 4, void *, size_t, void *, void *)
SAME(cuMemFreeAsync, cudaFreeAsync, OF(p1), 2, void *, void *)
SAME(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool, ALWAYS, 2, void *, int)
SAME(cuDeviceGetMemPool, cudaDeviceGetMemPool, ALWAYS, 2, void *, int)
SAME(cuDeviceSetMemPool, cudaDeviceSetMemPool, ALWAYS, 2, int, void *)
SAME(cuMemPoolDestroy, cudaMemPoolDestroy, ALWAYS, 1, void *)
SAME(cuMemPoolTrimTo, cudaMemPoolTrimTo, ALWAYS, 2, void *, size_t)

SAME(cuStreamCreate, cudaStreamCreateWithFlags, CURRENT, 2, void *, unsigned)
SAME(cuStreamCreateWithPriority, cudaStreamCreateWithPriority, CURRENT, 3, void *, unsigned, int)
SAME(cuStreamDestroy_v2, cudaStreamDestroy, ALWAYS, 1, void *)
SAME(cuStreamSynchronize, cudaStreamSynchronize, OF(p1), 1, void *)
SAME(cuStreamQuery, cudaStreamQuery, OF(p1), 1, void *)
SAME(cuStreamGetFlags, cudaStreamGetFlags, OF(p2), 2, void *, void *)
SAME(cuStreamGetId, cudaStreamGetId, OF(p2), 2, void *, void *)
SAME(cuStreamGetPriority, cudaStreamGetPriority, OF(p2), 2, void *, void *)
SAME(cuStreamSetAttribute, cudaStreamSetAttribute, OF(p3), 3, void *, int, void *)
SAME(cuStreamWaitEvent, cudaStreamWaitEvent, OF(p3), 3, void *, void *, unsigned)
SAME(cuStreamAddCallback, cudaStreamAddCallback, OF(p4), 4, void *, void *, void *, unsigned)
SAME(cuStreamAttachMemAsync, cudaStreamAttachMemAsync, OF(p4), 4, void *, void *, size_t, unsigned)
SAME(cuLaunchHostFunc, cudaLaunchHostFunc, OF(p3), 3, void *, void *, void *)

SAME(cuEventCreate, cudaEventCreateWithFlags, CURRENT, 2, void *, unsigned)
SAME(cuEventDestroy_v2, cudaEventDestroy, ALWAYS, 1, void *)
SAME(cuEventRecord, cudaEventRecord, OF(p1), 2, void *, void *)
SAME(cuEventRecordWithFlags, cudaEventRecordWithFlags, OF(p2), 3, void *, void *, unsigned)
SAME(cuEventSynchronize, cudaEventSynchronize, ALWAYS, 1, void *)
SAME(cuEventQuery, cudaEventQuery, ALWAYS, 1, void *)
SAME(cuEventElapsedTime, cudaEventElapsedTime, ALWAYS, 3, void *, void *, void *)
SAME(cuEventElapsedTime_v2, cudaEventElapsedTime, ALWAYS, 3, void *, void *, void *)

SAME(cuFuncSetAttribute, cudaFuncSetAttribute, ALWAYS, 3, void *, int, int)
SAME(cuKernelSetCacheConfig, cudaFuncSetCacheConfig, ALWAYS, 2, void *, int)
SAME(cuFuncSetCacheConfig, cudaFuncSetCacheConfig, ALWAYS, 2, void *, int)
SAME(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig, ALWAYS, 2, void *, int)
SAME(cuOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessor,
     ALWAYS, 4, void *, void *, int, size_t)
SAME(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, ALWAYS, 5, void *, void *, int, size_t,
     unsigned)
SAME(cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock, ALWAYS, 4,
     void *, void *, int, int)

SAME(cuStreamBeginCapture_v2, cudaStreamBeginCapture, OF(p2), 2, void *, int)
SAME(cuStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph, OF(p6), 6, void *, void *, void *,
     void *, size_t, int)
SAME(cuStreamEndCapture, cudaStreamEndCapture, OF(p2), 2, void *, void *)
SAME(cuStreamIsCapturing, cudaStreamIsCapturing, OF(p2), 2, void *, void *)
SAME(cuStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo_v2, OF(p6), 6, void *, void *, void *,
     void *, void *, void *)
SAME(cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo, OF(p7), 7, void *, void *, void *, void *,
     void *, void *, void *)
SAME(cuStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies, OF(p5), 5, void *,
     void *, void *, size_t, unsigned)
SAME(cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode, ALWAYS, 1, void *)

SAME(cuGraphCreate, cudaGraphCreate, ALWAYS, 2, void *, unsigned)
SAME(cuGraphClone, cudaGraphClone, ALWAYS, 2, void *, void *)
SAME(cuGraphDestroy, cudaGraphDestroy, ALWAYS, 1, void *)
SAME(cuGraphDestroyNode, cudaGraphDestroyNode, ALWAYS, 1, void *)
SAME(cuGraphGetNodes, cudaGraphGetNodes, ALWAYS, 3, void *, void *, void *)
SAME(cuGraphGetRootNodes, cudaGraphGetRootNodes, ALWAYS, 3, void *, void *, void *)
SAME(cuGraphGetEdges_v2, cudaGraphGetEdges, ALWAYS, 5, void *, void *, void *, void *, void *)
SAME(cuGraphNodeGetType, cudaGraphNodeGetType, ALWAYS, 2, void *, void *)
SAME(cuGraphNodeFindInClone, cudaGraphNodeFindInClone, ALWAYS, 3, void *, void *, void *)
SAME(cuGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies, ALWAYS, 4, void *, void *, void *,
     void *)
SAME(cuGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes, ALWAYS, 4, void *, void *,
     void *, void *)
SAME(cuGraphAddDependencies_v2, cudaGraphAddDependencies, ALWAYS, 5, void *, void *, void *, void *,
     size_t)
SAME(cuGraphRemoveDependencies_v2, cudaGraphRemoveDependencies, ALWAYS, 5, void *, void *, void *,
     void *, size_t)
SAME(cuGraphAddEmptyNode, cudaGraphAddEmptyNode, ALWAYS, 4, void *, void *, void *, size_t)
SAME(cuGraphAddHostNode, cudaGraphAddHostNode, ALWAYS, 5, void *, void *, void *, size_t, void *)
SAME(cuGraphAddMemsetNode, cudaGraphAddMemsetNode, ALWAYS, 5, void *, void *, void *, size_t,
     void *)
SAME(cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode, ALWAYS, 5, void *, void *, void *,
     size_t, void *)
SAME(cuGraphAddEventRecordNode, cudaGraphAddEventRecordNode, ALWAYS, 5, void *, void *, void *,
     size_t, void *)
SAME(cuGraphAddEventWaitNode, cudaGraphAddEventWaitNode, ALWAYS, 5, void *, void *, void *, size_t,
     void *)
SAME(cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode, ALWAYS, 5, void *, void *, void *, size_t,
     void *)
SAME(cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode, ALWAYS, 5, void *, void *, void *, size_t,
     void *)
SAME(cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph, ALWAYS, 2, void *, void *)
SAME(cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags, ALWAYS, 3, void *, void *,
     uint64_t)
SAME(cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams, ALWAYS, 3, void *, void *,
     void *)
SAME(cuGraphExecUpdate_v2, cudaGraphExecUpdate, ALWAYS, 3, void *, void *, void *)
SAME(cuGraphExecGetFlags, cudaGraphExecGetFlags, ALWAYS, 2, void *, void *)
SAME(cuGraphExecDestroy, cudaGraphExecDestroy, ALWAYS, 1, void *)
SAME(cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled, ALWAYS, 3, void *, void *, unsigned)
SAME(cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled, ALWAYS, 3, void *, void *, void *)
SAME(cuGraphUpload, cudaGraphUpload, OF(p1), 2, void *, void *)
SAME(cuGraphLaunch, cudaGraphLaunch, OF(p1), 2, void *, void *)

// NOLINTEND(readability-redundant-declaration)

enum cuda_error cudaDriverGetVersion(int *version);
enum cuda_error cudaMalloc(void **pointer, size_t bytes);
enum cuda_error cudaMallocManaged(void **pointer, size_t bytes, unsigned flags);
enum cuda_error cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
enum cuda_error cudaProfilerStart(void);
enum cuda_error cudaProfilerStop(void);

/** It alone may come before cuInit(). */
enum cuda_error cuDriverGetVersion(int *version)
{
    begin_driver_call();
    return end_driver_call(cudaDriverGetVersion(version));
}

/** Unlike the runtime, the driver refuses to allocate no bytes. */
enum cuda_error cuMemAlloc_v2(void **pointer, size_t bytes)
{
    return IN_CONTEXT(bytes ? cudaMalloc(pointer, bytes) : CUDA_INVALID_VALUE);
}

enum cuda_error cuMemAllocManaged(void **pointer, size_t bytes, unsigned flags)
{
    return IN_CONTEXT(bytes ? cudaMallocManaged(pointer, bytes, flags) : CUDA_INVALID_VALUE);
}

enum cuda_error cuMemAllocPitch_v2(void **pointer, size_t *pitch, size_t width, size_t height,
                                   unsigned access_bytes)
{
    bool is_valid =
        width && height && (access_bytes == 4 || access_bytes == 8 || access_bytes == 16);
    return IN_CONTEXT(is_valid ? cudaMallocPitch(pointer, pitch, width, height)
                               : CUDA_INVALID_VALUE);
}

enum cuda_error cuProfilerStart(void) { return IN_CONTEXT(cudaProfilerStart()); }

enum cuda_error cuProfilerStop(void) { return IN_CONTEXT(cudaProfilerStop()); }

enum cuda_error cuMemPrefetchAsync(void *pointer, size_t bytes, int device, struct stream *stream)
{
    enum { ON_DEVICE = 1, ON_HOST = 2 }; /* a CUmemLocation is one of these, and then a number */
    return cuMemPrefetchAsync_v2(pointer, bytes, device < 0 ? ON_HOST : ON_DEVICE, 0, stream);
}

enum cuda_error cuStreamGetDevice(struct stream *stream, int *device)
{
    unsigned flags;
    enum cuda_error error = cuStreamGetFlags(stream, &flags);
    return error ? error : GIVE(device, 0);
}

enum cuda_error cuStreamGetCtx_v2(struct stream *stream, struct context **context, void **green)
{
    int device;
    enum cuda_error error = cuStreamGetDevice(stream, &device);
    if (green)
        *green = NULL;
    return error ? error : DRIVER_CALL(GIVE(context, owning_context()));
}

enum cuda_error cuStreamGetCtx(struct stream *stream, struct context **context)
{
    return cuStreamGetCtx_v2(stream, context, NULL);
}
