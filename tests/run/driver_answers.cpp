/**
 * @file
 * Prints what the driver answers, to good calls and bad, as a `call: value` a line.
 * tests/data/driver_answers.recording is what a card printed.
 */
#include <cuda.h>
#include <initializer_list>
#include <stdio.h>

/** A call's error, or the value of any expression. */
#define SHOW(...) printf("%s: %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

/** What a call leaves in `result`; or its error, negated. */
#define RESULT(result, ...)                                                                        \
    do {                                                                                           \
        long long error = (__VA_ARGS__);                                                           \
        printf("%s: %lld\n", #__VA_ARGS__, error ? -error : (long long)(result));                  \
    } while (0)

static const char PTX[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                          ".visible .global .u32 counts[3];\n"
                          ".visible .entry pair(.param .u32 a, .param .u64 b) { ret; }\n"
                          ".visible .entry padded(.param .u64 a, .param .u32 b) { ret; }\n";

/* Places for results. */
static CUcontext primary, own, context;
static CUdeviceptr pointer;
static CUmodule module;
static CUfunction kernel;
static CUstream stream;
static CUevent event;
static size_t bytes;
static unsigned flags;
static int number;
static void *host;

extern "C" CUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice);

static void before_a_context()
{
    SHOW(cuDriverGetVersion(&number));
    SHOW(cuDeviceGetCount(&number));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuGetProcAddress("cuInit", &host, 12000, 0, NULL));
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuDeviceGet(&number, -1));
    SHOW(cuDeviceGetCount(NULL));
    SHOW(cuDeviceGetAttribute(&number, (CUdevice_attribute)0, 0));
    SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
    RESULT(number, cuDevicePrimaryCtxGetState(0, &flags, &number));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuCtxGetDevice(&number));
    SHOW(cuCtxSynchronize());
    SHOW(cuCtxPushCurrent(NULL));
    SHOW(cuCtxSetCurrent(NULL));
    SHOW(cuCtxDestroy(NULL));
    SHOW(cuMemGetInfo(&bytes, &bytes));
    SHOW(cuMemAllocHost(&host, 4));
    SHOW(cuStreamCreate(&stream, 0));
    SHOW(cuStreamSynchronize(NULL));
    SHOW(cuEventCreate(&event, 0));
    SHOW(cuModuleLoadData(&module, PTX));
}

static void contexts()
{
    SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
    SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
    RESULT(16 * flags + number, cuDevicePrimaryCtxGetState(0, &flags, &number));
    RESULT(flags, cuCtxGetApiVersion(primary, &flags));
    SHOW(cuCtxSetCurrent(primary));
    RESULT(flags, cuCtxGetFlags(&flags));
    SHOW(cuCtxCreate_v2(&context, 0x10000, 0));
    SHOW(cuCtxCreate_v2(&own, CU_CTX_SCHED_BLOCKING_SYNC, 0));
    RESULT(flags, cuCtxGetFlags(&flags));
    RESULT(context == own, cuCtxPopCurrent(&context));
    SHOW(cuCtxDestroy(own));
    RESULT(context == primary, cuCtxGetCurrent(&context));
    RESULT(bytes, cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE));
    SHOW(cuCtxGetLimit(&bytes, (CUlimit)99));
}

static void lookups()
{
    CUdriverProcAddressQueryResult found;
    RESULT(found, cuGetProcAddress("cuNothing", &host, 12000, 0, &found));
    RESULT(found, cuGetProcAddress("cuMemAlloc_v2", &host, 12000, 0, &found));
    RESULT(found, cuGetProcAddress("cuLibraryLoadData", &host, 11080, 0, &found));
    SHOW(cuGetProcAddress("cuInit", &host, 12000, 7, &found));
    const char *name, *text;
    for (int error : {0,   1,   2,   3,   4,   100, 101, 200, 201, 209, 218, 222,  301,
                      400, 500, 600, 700, 701, 709, 716, 719, 801, 912, 999, 12345})
        if (cuGetErrorName((CUresult)error, &name) | cuGetErrorString((CUresult)error, &text))
            printf("error %d: none\n", error);
        else
            printf("error %d: %s / %s\n", error, name, text);
}

/** Each answer has its error, and how many of a place's 8 bytes were written. */
static void describe_pointer(const char *kind, CUdeviceptr p)
{
    for (int attribute : {1, 2, 3, 4, 8, 9, 11, 12, 13, 16}) {
        unsigned long long value = 0xaaaaaaaaaaaaaaaa;
        CUresult error = cuPointerGetAttribute(&value, (CUpointer_attribute)attribute, p + 4);
        printf("attribute %d of a %s pointer: %d ", attribute, kind, error);
        if (error)
            puts("-");
        else if (value - p <= 4)
            printf("p+%llu\n", value - p);
        else if (value == (size_t)primary)
            puts("the context");
        else
            printf("%llx\n", value);
    }
}

static void memory()
{
    CUdeviceptr device, managed, base;
    static char plain[4096];
    void *pinned;
    SHOW(cuMemAlloc(&device, 1000));
    SHOW(cuMemAllocManaged(&managed, 1000, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocHost(&pinned, 1000));
    for (auto attribute : {CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
                           CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE}) {
        number = -1;
        RESULT(number, cuPointerGetAttribute(&number, attribute, managed));
    }
    describe_pointer("device", device);
    describe_pointer("managed", managed);
    describe_pointer("pinned", (CUdeviceptr)pinned);
    SHOW(cuMemAlloc(&pointer, 0));
    SHOW(cuMemAlloc(&pointer, 1ULL << 50));
    SHOW(cuMemAllocManaged(&pointer, 0, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocManaged(&pointer, 4, 0));
    SHOW(cuMemAllocHost(&host, 0));
    SHOW(cuMemAllocAsync(&pointer, 0, NULL));
    RESULT(bytes, cuMemAllocPitch(&pointer, &bytes, 513, 2, 16));
    SHOW(cuMemAllocPitch(&pointer, &bytes, 513, 2, 1));
    SHOW(cuMemAllocPitch(&pointer, &bytes, 0, 2, 4));
    SHOW(cuMemAllocPitch(&pointer, &bytes, 4, 0, 4));
    RESULT(bytes, cuMemGetAddressRange(&base, &bytes, device + 999));
    SHOW(cuMemGetAddressRange(&base, &bytes, (CUdeviceptr)plain));
    SHOW(cuMemcpyHtoD(device, plain, 1001));
    SHOW(cuMemcpyHtoD(0, plain, 0));
    SHOW(cuMemcpyHtoD(0, plain, 4));
    SHOW(cuMemcpyHtoD(managed, plain, 4));
    SHOW(cuMemcpy((CUdeviceptr)plain, managed, 4));
    SHOW(cuMemcpyDtoD((CUdeviceptr)pinned, managed, 4));
    SHOW(cuMemsetD8(device, 0, 1001));
    SHOW(cuMemsetD16(device + 1, 0, 1));
    SHOW(cuMemsetD2D8(device, 4, 0, 8, 2));
    SHOW(cuMemHostGetDevicePointer(&pointer, plain, 0));
    SHOW(cuMemHostUnregister(plain));
    SHOW(cuMemFree(0));
    SHOW(cuMemFree(device + 4));
    SHOW(cuMemFree((CUdeviceptr)pinned));
    SHOW(cuMemFreeHost(plain));
    SHOW(cuMemFree(device));
}

static void streams_and_events()
{
    float time;
    SHOW(cuStreamCreate(&stream, 2));
    SHOW(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -100));
    RESULT(number, cuStreamGetPriority(stream, &number));
    RESULT(context == primary, cuStreamGetCtx(stream, &context));
    SHOW(cuStreamDestroy(NULL));
    SHOW(cuEventCreate(&event, 8));
    SHOW(cuEventCreate(&event, 0));
    SHOW(cuEventQuery(event));
    SHOW(cuEventElapsedTime(&time, event, event));
    SHOW(cuEventRecord(NULL, stream));
    SHOW(cuStreamWaitEvent(stream, event, 7));

    CUgraph graph;
    SHOW(cuStreamEndCapture(stream, &graph));
    SHOW(cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL));
    SHOW(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    SHOW(cuStreamSynchronize(stream));
    SHOW(cuStreamEndCapture(stream, &graph));
    SHOW(cuGraphCreate(&graph, 1));
}

static CUresult launch(unsigned blocks, unsigned threads, unsigned shared, void **list,
                       void **extra = NULL)
{
    return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared, stream, list, extra);
}

static CUresult launch_packed(size_t size, void **list = NULL)
{
    static char buffer[64];
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    return launch(1, 1, 0, list, extra);
}

static void modules_and_launches()
{
    CUmodule other;
    SHOW(cuModuleLoadData(&other, NULL));
    SHOW(cuModuleLoadData(&module, PTX));
    SHOW(cuModuleGetFunction(&kernel, module, "counts"));
    SHOW(cuModuleGetFunction(&kernel, module, NULL));
    SHOW(cuModuleGetFunction(&kernel, module, "pair"));
    RESULT(bytes, cuModuleGetGlobal(&pointer, &bytes, module, "counts"));
    SHOW(cuModuleGetGlobal(&pointer, &bytes, module, "pair"));
    SHOW(cuModuleGetGlobal(NULL, NULL, module, "counts"));
    SHOW(cuFuncGetParamInfo(kernel, 2, &bytes, &bytes));
    for (int attribute = 0; attribute <= 15; attribute++) {
        if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS) /* the driver's compiler decides */
            continue;
        CUresult error = cuFuncGetAttribute(&number, (CUfunction_attribute)attribute, kernel);
        printf("attribute %d of a kernel: %d\n", attribute, error ? -error : number);
    }
    SHOW(cuFuncGetAttribute(&number, (CUfunction_attribute)99, kernel));
    SHOW(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
    SHOW(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 232449));
    RESULT(number, cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel, 96, 20000));
    RESULT(number, cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel, 0, 0));

    void *list[] = {&number, &pointer};
    SHOW(launch(1, 1, 0, list));
    SHOW(launch(0, 1, 0, list));
    SHOW(launch(1, 1025, 0, list));
    SHOW(launch(1, 1, 49153, list));
    SHOW(launch(1, 1, 0, NULL));
    SHOW(launch_packed(16));
    SHOW(launch_packed(12));
    SHOW(launch_packed(64));
    SHOW(launch_packed(16, list));
    SHOW(cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, stream, list, NULL));
    SHOW(cuLaunchCooperativeKernel(kernel, 265, 1, 1, 1024, 1, 1, 0, stream, list));
    SHOW(cuModuleGetFunction(&kernel, module, "padded"));
    for (size_t size : {12, 13, 16, 17})
        printf("%zu bytes for parameters of 8 and 4: %d\n", size, launch_packed(size));
    SHOW(cuCtxSynchronize());
    SHOW(cuModuleUnload(module));

    CUlibrary library;
    CUkernel in_library;
    SHOW(cuLibraryLoadData(&library, PTX, NULL, NULL, 0, NULL, NULL, 0));
    SHOW(cuLibraryGetKernel(&in_library, library, "absent"));
    SHOW(cuLibraryGetKernel(&in_library, library, "pair"));
    SHOW(cuLibraryGetManaged(&pointer, &bytes, library, "counts"));
    SHOW(cuLaunchKernel((CUfunction)in_library, 1, 1, 1, 1, 1, 1, 0, stream, list, NULL));
    SHOW(cuStreamSynchronize(stream));
    SHOW(cuLibraryUnload(library));
}

int main()
{
    before_a_context();
    contexts();
    lookups();
    memory();
    streams_and_events();
    modules_and_launches();
    SHOW(cuDevicePrimaryCtxRelease(0));
    RESULT(number, cuDevicePrimaryCtxGetState(0, &flags, &number));
    SHOW(cuMemAlloc(&pointer, 4));
    RESULT(context == primary, cuCtxPopCurrent(&context));
}
