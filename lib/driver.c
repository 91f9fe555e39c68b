/**
 * @file
 * Finding the driver's functions.
 */
#include "driver.h"

#include "../host/gpu.h"

#include <pthread.h>

struct driver driver;

static void find_functions(void)
{
    driver = (struct driver){
        .context_id = gpu_required("cuCtxGetId"),
        .context_device = gpu_required("cuCtxGetDevice"),
        .device_attribute = gpu_required("cuDeviceGetAttribute"),
        .pointer_attributes = gpu_required("cuPointerGetAttributes"),
        .allocate = gpu_required("cuMemAlloc_v2"),
        .create_stream = gpu_required("cuStreamCreate"),
        .destroy_stream = gpu_required("cuStreamDestroy_v2"),
        .stream_id = gpu_required("cuStreamGetId"),
        .create_event = gpu_required("cuEventCreate"),
        .record_event = gpu_required("cuEventRecord"),
        .query_event = gpu_required("cuEventQuery"),
        .is_capturing = gpu_required("cuStreamIsCapturing"),
        .exchange_capture_mode = gpu_required("cuThreadExchangeStreamCaptureMode"),
        .create_user_object = gpu_required("cuUserObjectCreate"),
        .release_user_object = gpu_required("cuUserObjectRelease"),
        .graph_retain = gpu_required("cuGraphRetainUserObject"),
        .capture_info = gpu_function("cuStreamGetCaptureInfo_v3"),
        .node_dependencies = gpu_function("cuGraphNodeGetDependencies_v2"),
    };
}

bool open_driver(struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return gpu_has_required(error);
}
