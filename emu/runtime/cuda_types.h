/**
 * @file
 * The CUDA runtime's numbers and small structs, declared here so that the stand-in builds with no
 * toolkit. They are the same in CUDA 12 and 13.
 */
#pragma once
#include <stddef.h>

/** The values of cudaError_t and CUresult that the stand-in returns. */
enum cuda_error {
    CUDA_SUCCESS = 0,
    CUDA_INVALID_VALUE = 1,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NOT_INITIALIZED = 3,
    CUDA_INVALID_CONFIGURATION = 9,
    CUDA_INVALID_PITCH = 12,
    CUDA_INVALID_SYMBOL = 13,
    CUDA_INVALID_CHANNEL_FORMAT = 20,
    CUDA_INVALID_DIRECTION = 21,
    CUDA_INVALID_FILTER_SETTING = 26,
    CUDA_INVALID_NORM_SETTING = 27,
    CUDA_MISSING_CONFIGURATION = 52,
    CUDA_INVALID_FUNCTION = 98,
    CUDA_INVALID_DEVICE = 101,
    CUDA_INVALID_IMAGE = 200,
    CUDA_INVALID_CONTEXT = 201,
    CUDA_NO_KERNEL_IMAGE = 209,
    CUDA_UNSUPPORTED_LIMIT = 215,
    CUDA_FILE_NOT_FOUND = 301,
    CUDA_INVALID_HANDLE = 400,
    CUDA_ILLEGAL_STATE = 401,
    CUDA_NOT_FOUND = 500,
    CUDA_NOT_READY = 600,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_OUT_OF_RESOURCES = 701,
    CUDA_TIMEOUT = 702,
    CUDA_CONTEXT_DESTROYED = 709,
    CUDA_ASSERT = 710,
    CUDA_ALREADY_REGISTERED = 712,
    CUDA_NOT_REGISTERED = 713,
    CUDA_ILLEGAL_INSTRUCTION = 715,
    CUDA_MISALIGNED_ADDRESS = 716,
    CUDA_LAUNCH_FAILURE = 719,
    CUDA_COOPERATIVE_TOO_LARGE = 720,
    CUDA_NOT_SUPPORTED = 801,
    CUDA_CAPTURE_UNSUPPORTED = 900,
    CUDA_CAPTURE_INVALIDATED = 901,
    CUDA_CAPTURE_MERGE = 902,
    CUDA_CAPTURE_UNMATCHED = 903,
    CUDA_CAPTURE_UNJOINED = 904,
    CUDA_CAPTURE_ISOLATION = 905,
    CUDA_CAPTURE_IMPLICIT = 906,
    CUDA_CAPTURED_EVENT = 907,
    CUDA_CAPTURE_WRONG_THREAD = 908,
    CUDA_GRAPH_UPDATE_FAILURE = 910,
    CUDA_INVALID_CLUSTER_SIZE = 912,
};

/** cudaMemcpyKind. */
enum copy_kind { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, INFER_DIRECTION };

/** The size of a grid, a block or a cluster. */
struct dim3 {
    unsigned x, y, z;
};

/** cudaExtent, and cudaPos: bytes along a row, then rows, then planes. */
struct extent {
    size_t width, height, depth;
};

/** cudaPitchedPtr. */
struct pitched_pointer {
    void *pointer;
    size_t pitch, width, height;
};

/** A cudaStream_t points to one of these. */
struct stream;

/** Likewise, a cudaEvent_t. */
struct event;
