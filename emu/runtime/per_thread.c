/**
 * @file
 * With `--default-stream per-thread`, CUDA's headers add a suffix to each call that uses a stream.
 * Such a call is the plain one, during which stream 0 stands for the thread's own.
 */
#include "forwarding.h"
#include "streams.h"

/** Defines a call with a suffix, which has so many parameters of these types. */
#define VARIANT(name, suffix, count, ...)                                                          \
    enum cuda_error name(__VA_ARGS__);                                                             \
    enum cuda_error name##suffix(PARAMETERS_##count(__VA_ARGS__))                                  \
    {                                                                                              \
        per_thread_call = true;                                                                    \
        enum cuda_error error = name(ARGUMENTS_##count);                                           \
        per_thread_call = false;                                                                   \
        return error;                                                                              \
    }

/** A copy or a fill, and its Async form, which has one more parameter. */
#define BOTH_FORMS(name, count, async_count, ...)                                                  \
    VARIANT(name, _ptds, count, __VA_ARGS__)                                                       \
    VARIANT(name##Async, _ptsz, async_count, __VA_ARGS__, void *)

BOTH_FORMS(cudaMemcpy, 4, 5, void *, void *, size_t, int)
BOTH_FORMS(cudaMemcpy2D, 7, 8, void *, size_t, void *, size_t, size_t, size_t, int)
BOTH_FORMS(cudaMemcpy3D, 1, 2, void *)
BOTH_FORMS(cudaMemcpy2DToArray, 8, 9, void *, size_t, size_t, void *, size_t, size_t, size_t, int)
BOTH_FORMS(cudaMemcpy2DFromArray, 8, 9, void *, size_t, void *, size_t, size_t, size_t, size_t, int)
BOTH_FORMS(cudaMemcpyToSymbol, 5, 6, void *, void *, size_t, size_t, int)
BOTH_FORMS(cudaMemcpyFromSymbol, 5, 6, void *, void *, size_t, size_t, int)
BOTH_FORMS(cudaMemset, 3, 4, void *, int, size_t)
BOTH_FORMS(cudaMemset2D, 5, 6, void *, size_t, int, size_t, size_t)
BOTH_FORMS(cudaMemset3D, 3, 4, struct pitched_pointer, int, struct extent)

VARIANT(cudaMemcpyToArray, _ptds, 6, void *, size_t, size_t, void *, size_t, int)
VARIANT(cudaMemcpyFromArray, _ptds, 6, void *, void *, size_t, size_t, size_t, int)
VARIANT(cudaMallocAsync, _ptsz, 3, void *, size_t, void *)
VARIANT(cudaMallocFromPoolAsync, _ptsz, 4, void *, size_t, void *, void *)
VARIANT(cudaFreeAsync, _ptsz, 2, void *, void *)
VARIANT(cudaLaunchKernel, _ptsz, 6, void *, struct dim3, struct dim3, void *, size_t, void *)
VARIANT(__cudaLaunchKernel, _ptsz, 6, void *, struct dim3, struct dim3, void *, size_t, void *)
VARIANT(cudaLaunchCooperativeKernel, _ptsz, 6, void *, struct dim3, struct dim3, void *, size_t,
        void *)
VARIANT(cudaLaunchKernelExC, _ptsz, 3, void *, void *, void *)
VARIANT(cudaLaunchHostFunc, _ptsz, 3, void *, void *, void *)
VARIANT(cudaStreamAddCallback, _ptsz, 4, void *, void *, void *, unsigned)
VARIANT(cudaEventRecord, _ptsz, 2, void *, void *)
VARIANT(cudaEventRecordWithFlags, _ptsz, 3, void *, void *, unsigned)
VARIANT(cudaStreamWaitEvent, _ptsz, 3, void *, void *, unsigned)
VARIANT(cudaStreamSynchronize, _ptsz, 1, void *)
VARIANT(cudaStreamQuery, _ptsz, 1, void *)
VARIANT(cudaStreamGetId, _ptsz, 2, void *, void *)
VARIANT(cudaGraphLaunch, _ptsz, 2, void *, void *)
VARIANT(cudaStreamBeginCapture, _ptsz, 2, void *, int)
VARIANT(cudaStreamBeginCaptureToGraph, _ptsz, 6, void *, void *, void *, void *, size_t, int)
VARIANT(cudaStreamEndCapture, _ptsz, 2, void *, void *)
VARIANT(cudaStreamIsCapturing, _ptsz, 2, void *, void *)
VARIANT(cudaStreamGetCaptureInfo, _ptsz, 7, void *, void *, void *, void *, void *, void *, void *)
VARIANT(cudaStreamGetCaptureInfo_v2, _ptsz, 6, void *, void *, void *, void *, void *, void *)
VARIANT(cudaStreamUpdateCaptureDependencies, _ptsz, 5, void *, void *, void *, size_t, unsigned)

/** The same for the driver, where a revision's suffix comes between. */
#define DRIVER_FORMS(name, revision, async_revision, count, async_count, ...)                      \
    VARIANT(name##revision, _ptds, count, __VA_ARGS__)                                             \
    VARIANT(name##Async##async_revision, _ptsz, async_count, __VA_ARGS__, void *)

DRIVER_FORMS(cuMemcpy, , , 3, 4, void *, void *, size_t)
DRIVER_FORMS(cuMemcpyHtoD, _v2, _v2, 3, 4, void *, void *, size_t)
DRIVER_FORMS(cuMemcpyDtoH, _v2, _v2, 3, 4, void *, void *, size_t)
DRIVER_FORMS(cuMemcpyDtoD, _v2, _v2, 3, 4, void *, void *, size_t)
DRIVER_FORMS(cuMemcpy2D, _v2, _v2, 1, 2, void *)
DRIVER_FORMS(cuMemcpy3D, _v2, _v2, 1, 2, void *)
DRIVER_FORMS(cuMemsetD8, _v2, , 3, 4, void *, uint8_t, size_t)
DRIVER_FORMS(cuMemsetD2D8, _v2, , 5, 6, void *, size_t, uint8_t, size_t, size_t)
DRIVER_FORMS(cuMemsetD16, _v2, , 3, 4, void *, uint16_t, size_t)
DRIVER_FORMS(cuMemsetD2D16, _v2, , 5, 6, void *, size_t, uint16_t, size_t, size_t)
DRIVER_FORMS(cuMemsetD32, _v2, , 3, 4, void *, uint32_t, size_t)
DRIVER_FORMS(cuMemsetD2D32, _v2, , 5, 6, void *, size_t, uint32_t, size_t, size_t)

VARIANT(cuMemcpy2DUnaligned_v2, _ptds, 1, void *)
VARIANT(cuMemPrefetchAsync_v2, _ptsz, 5, void *, size_t, uint64_t, unsigned, void *)
VARIANT(cuMemAllocAsync, _ptsz, 3, void *, size_t, void *)
VARIANT(cuMemAllocFromPoolAsync, _ptsz, 4, void *, size_t, void *, void *)
VARIANT(cuMemFreeAsync, _ptsz, 2, void *, void *)
VARIANT(cuStreamSynchronize, _ptsz, 1, void *)
VARIANT(cuStreamQuery, _ptsz, 1, void *)
VARIANT(cuStreamGetFlags, _ptsz, 2, void *, void *)
VARIANT(cuStreamGetId, _ptsz, 2, void *, void *)
VARIANT(cuStreamGetPriority, _ptsz, 2, void *, void *)
VARIANT(cuStreamSetAttribute, _ptsz, 3, void *, int, void *)
VARIANT(cuStreamWaitEvent, _ptsz, 3, void *, void *, unsigned)
VARIANT(cuStreamAddCallback, _ptsz, 4, void *, void *, void *, unsigned)
VARIANT(cuStreamAttachMemAsync, _ptsz, 4, void *, void *, size_t, unsigned)
VARIANT(cuLaunchHostFunc, _ptsz, 3, void *, void *, void *)
VARIANT(cuEventRecord, _ptsz, 2, void *, void *)
VARIANT(cuEventRecordWithFlags, _ptsz, 3, void *, void *, unsigned)
VARIANT(cuStreamBeginCapture_v2, _ptsz, 2, void *, int)
VARIANT(cuStreamBeginCaptureToGraph, _ptsz, 6, void *, void *, void *, void *, size_t, int)
VARIANT(cuStreamEndCapture, _ptsz, 2, void *, void *)
VARIANT(cuStreamIsCapturing, _ptsz, 2, void *, void *)
VARIANT(cuStreamGetCaptureInfo_v2, _ptsz, 6, void *, void *, void *, void *, void *, void *)
VARIANT(cuStreamGetCaptureInfo_v3, _ptsz, 7, void *, void *, void *, void *, void *, void *, void *)
VARIANT(cuStreamUpdateCaptureDependencies_v2, _ptsz, 5, void *, void *, void *, size_t, unsigned)
VARIANT(cuGraphUpload, _ptsz, 2, void *, void *)
VARIANT(cuGraphLaunch, _ptsz, 2, void *, void *)
VARIANT(cuGraphInstantiateWithParams, _ptsz, 3, void *, void *, void *)
VARIANT(cuMemPrefetchAsync, _ptsz, 4, void *, size_t, int, void *)
VARIANT(cuStreamGetDevice, _ptsz, 2, void *, void *)
VARIANT(cuStreamGetCtx, _ptsz, 2, void *, void *)
VARIANT(cuStreamGetCtx_v2, _ptsz, 3, void *, void *, void *)
VARIANT(cuLaunchKernelEx, _ptsz, 4, void *, void *, void *, void *)
VARIANT(cuLaunchKernel, _ptsz, 11, void *, unsigned, unsigned, unsigned, unsigned, unsigned,
        unsigned, unsigned, void *, void *, void *)
VARIANT(cuLaunchCooperativeKernel, _ptsz, 10, void *, unsigned, unsigned, unsigned, unsigned,
        unsigned, unsigned, unsigned, void *, void *)
