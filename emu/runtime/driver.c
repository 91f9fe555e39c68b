/**
 * @file
 * How a call of the driver API begins and ends, what its errors are called, and tensor maps.
 */
#include "driver.h"

#include "../hopper/tensor_map.h"
#include "python.h"

void begin_driver_call(void)
{
    cite_python();
    in_driver_call = true;
}

enum cuda_error end_driver_call(enum cuda_error error)
{
    in_driver_call = false;
    forget_python_line();
    switch (error) {
    case CUDA_INVALID_CONFIGURATION:
    case CUDA_INVALID_PITCH:
    case CUDA_INVALID_DIRECTION: return CUDA_INVALID_VALUE;
    case CUDA_INVALID_FUNCTION: return CUDA_INVALID_HANDLE;
    default: return error;
    }
}

/** A tensor map is the host's own business, so these need no context. */
static enum cuda_error result_of(const char *call, const char *refusal)
{
    if (!refusal)
        return CUDA_SUCCESS;
    begin_driver_call();
    enter();
    report_mistake((struct mistake){.kind = EMU_LAUNCH, .severity = EMU_ERROR}, "%s() fails: %s",
                   call, refusal);
    return end_driver_call(leave(CUDA_INVALID_VALUE));
}

enum cuda_error cuTensorMapEncodeTiled(void *map, int type, uint32_t rank, void *address,
                                       const uint64_t *sizes, const uint64_t *strides,
                                       const uint32_t *box, const uint32_t *steps, int interleave,
                                       int swizzle, int l2_promotion, int fill)
{
    return result_of(__func__,
                     emu_encode_tensor_map(map, type, rank, address, sizes, strides, box, steps,
                                           interleave, swizzle, l2_promotion, fill));
}

enum cuda_error cuTensorMapReplaceAddress(void *map, void *address)
{
    return result_of(__func__, emu_move_tensor_map(map, address));
}

enum cuda_error cuGetErrorName(enum cuda_error error, const char **name)
{
    static const struct {
        int error;
        const char *name;
    } names[] = {
        {CUDA_SUCCESS, "CUDA_SUCCESS"},
        {CUDA_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
        {CUDA_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
        {CUDA_NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED"},
        {CUDA_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE"},
        {CUDA_INVALID_IMAGE, "CUDA_ERROR_INVALID_IMAGE"},
        {CUDA_INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT"},
        {CUDA_NO_KERNEL_IMAGE, "CUDA_ERROR_NO_BINARY_FOR_GPU"},
        {CUDA_UNSUPPORTED_LIMIT, "CUDA_ERROR_UNSUPPORTED_LIMIT"},
        {CUDA_FILE_NOT_FOUND, "CUDA_ERROR_FILE_NOT_FOUND"},
        {CUDA_INVALID_HANDLE, "CUDA_ERROR_INVALID_HANDLE"},
        {CUDA_ILLEGAL_STATE, "CUDA_ERROR_ILLEGAL_STATE"},
        {CUDA_NOT_FOUND, "CUDA_ERROR_NOT_FOUND"},
        {CUDA_NOT_READY, "CUDA_ERROR_NOT_READY"},
        {CUDA_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"},
        {CUDA_OUT_OF_RESOURCES, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"},
        {CUDA_TIMEOUT, "CUDA_ERROR_LAUNCH_TIMEOUT"},
        {CUDA_CONTEXT_DESTROYED, "CUDA_ERROR_CONTEXT_IS_DESTROYED"},
        {CUDA_ASSERT, "CUDA_ERROR_ASSERT"},
        {CUDA_ALREADY_REGISTERED, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED"},
        {CUDA_NOT_REGISTERED, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED"},
        {CUDA_ILLEGAL_INSTRUCTION, "CUDA_ERROR_ILLEGAL_INSTRUCTION"},
        {CUDA_MISALIGNED_ADDRESS, "CUDA_ERROR_MISALIGNED_ADDRESS"},
        {CUDA_LAUNCH_FAILURE, "CUDA_ERROR_LAUNCH_FAILED"},
        {CUDA_COOPERATIVE_TOO_LARGE, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE"},
        {CUDA_NOT_SUPPORTED, "CUDA_ERROR_NOT_SUPPORTED"},
        {CUDA_CAPTURE_UNSUPPORTED, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"},
        {CUDA_CAPTURE_INVALIDATED, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED"},
        {CUDA_CAPTURE_MERGE, "CUDA_ERROR_STREAM_CAPTURE_MERGE"},
        {CUDA_CAPTURE_UNMATCHED, "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED"},
        {CUDA_CAPTURE_UNJOINED, "CUDA_ERROR_STREAM_CAPTURE_UNJOINED"},
        {CUDA_CAPTURE_ISOLATION, "CUDA_ERROR_STREAM_CAPTURE_ISOLATION"},
        {CUDA_CAPTURE_IMPLICIT, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT"},
        {CUDA_CAPTURED_EVENT, "CUDA_ERROR_CAPTURED_EVENT"},
        {CUDA_CAPTURE_WRONG_THREAD, "CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD"},
        {CUDA_GRAPH_UPDATE_FAILURE, "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE"},
        {CUDA_INVALID_CLUSTER_SIZE, "CUDA_ERROR_INVALID_CLUSTER_SIZE"},
        /* The stand-in never returns these, but a program may name them. */
        {4, "CUDA_ERROR_DEINITIALIZED"},
        {100, "CUDA_ERROR_NO_DEVICE"},
        {218, "CUDA_ERROR_INVALID_PTX"},
        {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
        {800, "CUDA_ERROR_NOT_PERMITTED"},
        {999, "CUDA_ERROR_UNKNOWN"},
    };
    if (!name)
        return CUDA_INVALID_VALUE;
    *name = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].error == (int)error)
            *name = names[i].name;
    return *name ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
}

const char *cudaGetErrorString(enum cuda_error error);

enum cuda_error cuGetErrorString(enum cuda_error error, const char **text)
{
    return GIVE(text, cudaGetErrorString(error));
}
