/**
 * @file
 * The names and texts of error codes. Programs print them, so they are the real runtime's.
 */
#include "cuda_types.h"

struct error_name {
    int error;
    const char *name, *text;
};

static const struct error_name NAMES[] = {
    {CUDA_SUCCESS, "cudaSuccess", "no error"},
    {CUDA_INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"},
    {CUDA_OUT_OF_MEMORY, "cudaErrorMemoryAllocation", "out of memory"},
    {CUDA_NOT_INITIALIZED, "cudaErrorInitializationError", "initialization error"},
    {CUDA_INVALID_IMAGE, "cudaErrorInvalidKernelImage", "device kernel image is invalid"},
    {CUDA_INVALID_CONTEXT, "cudaErrorDeviceUninitialized", "invalid device context"},
    {CUDA_FILE_NOT_FOUND, "cudaErrorFileNotFound", "file not found"},
    {CUDA_NOT_FOUND, "cudaErrorSymbolNotFound", "named symbol not found"},
    {CUDA_INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {CUDA_INVALID_PITCH, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
    {CUDA_INVALID_SYMBOL, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {CUDA_INVALID_DIRECTION, "cudaErrorInvalidMemcpyDirection",
     "invalid copy direction for memcpy"},
    {CUDA_INVALID_CHANNEL_FORMAT, "cudaErrorInvalidChannelDescriptor",
     "invalid channel descriptor"},
    {CUDA_INVALID_FILTER_SETTING, "cudaErrorInvalidFilterSetting",
     "linear filtering not supported for non-float type"},
    {CUDA_INVALID_NORM_SETTING, "cudaErrorInvalidNormSetting",
     "read as normalized float not supported for data type"},
    {CUDA_MISSING_CONFIGURATION, "cudaErrorMissingConfiguration",
     "__global__ function call is not configured"},
    {CUDA_INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {CUDA_INVALID_DEVICE, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {CUDA_NO_KERNEL_IMAGE, "cudaErrorNoKernelImageForDevice",
     "no kernel image is available for execution on the device"},
    {CUDA_UNSUPPORTED_LIMIT, "cudaErrorUnsupportedLimit",
     "limit is not supported on this architecture"},
    {CUDA_INVALID_HANDLE, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {CUDA_NOT_READY, "cudaErrorNotReady", "device not ready"},
    {CUDA_ILLEGAL_ADDRESS, "cudaErrorIllegalAddress", "an illegal memory access was encountered"},
    {CUDA_OUT_OF_RESOURCES, "cudaErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {CUDA_TIMEOUT, "cudaErrorLaunchTimeout", "the launch timed out and was terminated"},
    {CUDA_CONTEXT_DESTROYED, "cudaErrorContextIsDestroyed", "context is destroyed"},
    {CUDA_ASSERT, "cudaErrorAssert", "device-side assert triggered"},
    {CUDA_ALREADY_REGISTERED, "cudaErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {CUDA_NOT_REGISTERED, "cudaErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {CUDA_ILLEGAL_INSTRUCTION, "cudaErrorIllegalInstruction",
     "an illegal instruction was encountered"},
    {CUDA_MISALIGNED_ADDRESS, "cudaErrorMisalignedAddress", "misaligned address"},
    {CUDA_LAUNCH_FAILURE, "cudaErrorLaunchFailure", "unspecified launch failure"},
    {CUDA_NOT_SUPPORTED, "cudaErrorNotSupported", "operation not supported"},
    {CUDA_ILLEGAL_STATE, "cudaErrorIllegalState",
     "the operation cannot be performed in the present state"},
    {CUDA_COOPERATIVE_TOO_LARGE, "cudaErrorCooperativeLaunchTooLarge",
     "too many blocks in cooperative launch"},
    {CUDA_CAPTURE_UNSUPPORTED, "cudaErrorStreamCaptureUnsupported",
     "operation not permitted when stream is capturing"},
    {CUDA_CAPTURE_INVALIDATED, "cudaErrorStreamCaptureInvalidated",
     "operation failed due to a previous error during capture"},
    {CUDA_CAPTURE_MERGE, "cudaErrorStreamCaptureMerge",
     "operation would result in a merge of separate capture sequences"},
    {CUDA_CAPTURE_UNMATCHED, "cudaErrorStreamCaptureUnmatched",
     "capture was not ended in the same stream as it began"},
    {CUDA_CAPTURE_UNJOINED, "cudaErrorStreamCaptureUnjoined", "capturing stream has unjoined work"},
    {CUDA_CAPTURE_ISOLATION, "cudaErrorStreamCaptureIsolation",
     "dependency created on uncaptured work in another stream"},
    {CUDA_CAPTURE_IMPLICIT, "cudaErrorStreamCaptureImplicit",
     "operation would make the legacy stream depend on a capturing blocking stream"},
    {CUDA_CAPTURED_EVENT, "cudaErrorCapturedEvent",
     "operation not permitted on an event last recorded in a capturing stream"},
    {CUDA_CAPTURE_WRONG_THREAD, "cudaErrorStreamCaptureWrongThread",
     "attempt to terminate a thread-local capture sequence from another thread"},
    {CUDA_GRAPH_UPDATE_FAILURE, "cudaErrorGraphExecUpdateFailure",
     "the graph update was not performed because it included changes which violated constraints "
     "specific to instantiated graph update"},
    {CUDA_INVALID_CLUSTER_SIZE, "cudaErrorInvalidClusterSize",
     "a kernel launch error has occurred due to cluster misconfiguration"},
    /* The stand-in never returns these, but a program may name them. */
    {3, "cudaErrorInitializationError", "initialization error"},
    {4, "cudaErrorCudartUnloading", "driver shutting down"},
    {35, "cudaErrorInsufficientDriver",
     "CUDA driver version is insufficient for CUDA runtime version"},
    {46, "cudaErrorDevicesUnavailable", "CUDA-capable device(s) is/are busy or unavailable"},
    {100, "cudaErrorNoDevice", "no CUDA-capable device is detected"},
    {200, "cudaErrorInvalidKernelImage", "device kernel image is invalid"},
    {218, "cudaErrorInvalidPtx", "a PTX JIT compilation failed"},
    {222, "cudaErrorUnsupportedPtxVersion",
     "the provided PTX was compiled with an unsupported toolchain."},
    {500, "cudaErrorSymbolNotFound", "named symbol not found"},
    {800, "cudaErrorNotPermitted", "operation not permitted"},
    {999, "cudaErrorUnknown", "unknown error"},
};

static struct error_name look_up(enum cuda_error error)
{
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (NAMES[i].error == (int)error)
            return NAMES[i];
    return (struct error_name){(int)error, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(enum cuda_error error) { return look_up(error).name; }

const char *cudaGetErrorString(enum cuda_error error) { return look_up(error).text; }
