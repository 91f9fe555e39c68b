/**
 * @file
 * A program of the driver API alone. It loads the modules that driver_kernels.cu was made into,
 * from the folder that its first argument names.
 */
#include "check.cuh"

#include <cuda.h>
#include <string.h>
#include <unistd.h>

#define FAILS(call, error) CHECK(noted(call) == CUDA_ERROR_##error)

enum { N = 64 };

extern "C" CUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice);

static CUcontext contexts()
{
    CUdevice device;
    CUcontext primary, own, now;
    CUdeviceptr pointer;
    FAILS(cuDeviceGet(&device, 0), NOT_INITIALIZED);
    WORKS(cuInit(0));
    FAILS(cuDeviceGet(&device, 1), INVALID_DEVICE);
    WORKS(cuDeviceGet(&device, 0));
    FAILS(cuMemAlloc(&pointer, 4), INVALID_CONTEXT);
    FAILS(cuCtxPopCurrent(&now), INVALID_CONTEXT);

    size_t left, total;
    WORKS(cuCtxCreate_v2(&own, 0, device));
    WORKS(cuMemAlloc(&pointer, 4096));
    WORKS(cuCtxDestroy(own));
    if (ON_STAND_IN) /* the driver does not check a handle that was destroyed */
        FAILS(cuCtxSetCurrent(own), INVALID_CONTEXT);
    WORKS(cuDevicePrimaryCtxRetain(&primary, device));
    CHECK(!cuCtxGetCurrent(&now) && !now);
    WORKS(cuCtxPushCurrent(primary));
    WORKS(cuMemGetInfo(&left, &total));
    if (ON_STAND_IN) /* a real context takes memory of its own */
        CHECK(left == total);

    char name[12];
    int major;
    const char *error;
    CHECK(!cuDeviceGetName(name, sizeof name, device) && !strncmp(name, "NVIDIA H", 8));
    CHECK(strlen(name) == sizeof name - 1);
    WORKS(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(major == 9);
    CHECK(!cuGetErrorName(CUDA_ERROR_NOT_FOUND, &error) && !strcmp(error, "CUDA_ERROR_NOT_FOUND"));
    return primary;
}

static void *call_named(const char *name, int version, int flags = 0)
{
    void *call = NULL;
    WORKS(cuGetProcAddress(name, &call, version, flags, NULL));
    return call;
}

extern "C" CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr, const void *, size_t);

static void lookups()
{
    CHECK(call_named("cuMemAlloc", 13000) == (void *)cuMemAlloc);
    CHECK(call_named("cuCtxCreate", 11030) == (void *)cuCtxCreate_v2);
    CHECK(call_named("cuCtxCreate", 13000) != (void *)cuCtxCreate_v2);
    CHECK(call_named("cuCtxSynchronize", 12080) == (void *)cuCtxSynchronize);
    CHECK(call_named("cuMemcpyHtoD", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) ==
          (void *)cuMemcpyHtoD_v2_ptds);
    CHECK(call_named("cuMemCreate", 13000) && !call_named("cuNothing", 13000));
    CHECK(!call_named("malloc", 13000));
}

static void memory(CUcontext context)
{
    CUdeviceptr box, base;
    size_t pitch, bytes;
    WORKS(cuMemAllocPitch(&box, &pitch, 16, 4, 4));
    WORKS(cuMemsetD2D32(box, pitch, 0x01020304, 4, 4));
    WORKS(cuMemsetD16(box + pitch + 4, 0xabcd, 2));
    FAILS(cuMemsetD32(box + 2, 0, 1), INVALID_VALUE);
    unsigned corner[2][2];
    CUDA_MEMCPY2D copy = {4, 1, CU_MEMORYTYPE_DEVICE, NULL,   box, NULL, pitch, // from
                          0, 0, CU_MEMORYTYPE_HOST,   corner, 0,   NULL, 8,     // to
                          8, 2};
    WORKS(cuMemcpy2D(&copy));
    CHECK(corner[0][0] == 0xabcdabcd && corner[0][1] == 0x01020304 && corner[1][0] == 0x01020304);

    CUcontext owner;
    unsigned type = 9;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *answer = &type;
    CHECK(!cuMemGetAddressRange(&base, &bytes, box + 9) && base == box && bytes == 4 * pitch);
    CHECK(!cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, box) && owner == context);
    CHECK(!cuPointerGetAttribute(&type, attribute, box) && type == CU_MEMORYTYPE_DEVICE);
    FAILS(cuPointerGetAttribute(&type, attribute, (CUdeviceptr)corner), INVALID_VALUE);
    CHECK(!cuPointerGetAttributes(1, &attribute, &answer, (CUdeviceptr)corner) && type == 0);
    WORKS(cuMemFree(box));
}

static int attribute_of(CUfunction kernel, CUfunction_attribute attribute)
{
    int value;
    WORKS(cuFuncGetAttribute(&value, attribute, kernel));
    return value;
}

static void attributes(CUmodule module, CUfunction kernel)
{
    unsigned count;
    int grid, block;
    size_t offset, bytes;
    CUfunction absent;
    FAILS(cuModuleGetFunction(&absent, module, "absent"), NOT_FOUND);
    CHECK(!cuModuleGetFunctionCount(&count, module) && count == 2);
    CHECK(!cuFuncGetParamInfo(kernel, 1, &offset, &bytes) && offset == 8 && bytes == 8);
    CHECK(attribute_of(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) == 4 * N);
    CHECK(attribute_of(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) == 1024);
    CHECK(attribute_of(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS) > 4);
    WORKS(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 70000));
    WORKS(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    CHECK(attribute_of(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) == 70000);
    CHECK(attribute_of(kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) == 1);
    WORKS(cuOccupancyMaxPotentialBlockSize(&grid, &block, kernel, NULL, 0, 700));
    CHECK(block == 512 && grid == 4 * 132);
}

/** Adds 3 four times: by a list of arguments, a buffer of them, a cluster's launch and a graph. */
static void launches(CUmodule module, CUfunction kernel)
{
    struct {
        int add;
        CUdeviceptr x;
    } packed = {3};
    size_t bytes = sizeof packed;
    void *list[] = {&packed.add, &packed.x};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    int x[N];
    for (int i = 0; i < N; i++)
        x[i] = i;
    CUstream stream;
    WORKS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    WORKS(cuMemAlloc(&packed.x, sizeof x));
    WORKS(cuMemcpyHtoDAsync(packed.x, x, sizeof x, stream));
    WORKS(cuLaunchKernel(kernel, 1, 1, 1, N, 1, 1, 0, stream, list, NULL));
    WORKS(cuLaunchKernel(kernel, 1, 1, 1, N, 1, 1, 0, stream, NULL, extra));
    CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    cluster.value.clusterDim = {1, 1, 1};
    CUlaunchConfig how = {1, 1, 1, N, 1, 1, 0, stream, &cluster, 1};
    WORKS(cuLaunchKernelEx(&how, kernel, list, NULL));

    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    CUDA_KERNEL_NODE_PARAMS parameters = {kernel, 1, 1, 1, N, 1, 1, 0, list};
    WORKS(cuGraphCreate(&graph, 0));
    WORKS(cuGraphAddKernelNode(&node, graph, NULL, 0, &parameters));
    WORKS(cuGraphInstantiate(&executable, graph, 0));
    WORKS(cuGraphLaunch(executable, stream));

    CUevent done;
    WORKS(cuEventCreate(&done, 0));
    WORKS(cuEventRecord(done, stream));
    WORKS(cuStreamWaitEvent(NULL, done, 0));
    WORKS(cuMemcpyDtoH(x, packed.x, sizeof x));
    for (int i = 0; i < N; i++)
        CHECK(x[i] == i + 12);
    CUdeviceptr counter;
    WORKS(cuModuleGetGlobal(&counter, &bytes, module, "launches"));
    CHECK(bytes == 4 && !cuMemcpyDtoH(x, counter, 4) && x[0] == 4);
}

static CUmodule linked(const char *first, const char *second)
{
    CUlinkState link;
    CUmodule module;
    void *image;
    WORKS(cuLinkCreate(0, NULL, NULL, &link));
    WORKS(cuLinkAddFile(link, CU_JIT_INPUT_PTX, first, 0, NULL, NULL));
    WORKS(cuLinkAddFile(link, CU_JIT_INPUT_PTX, second, 0, NULL, NULL));
    WORKS(cuLinkComplete(link, &image, NULL));
    WORKS(cuModuleLoadData(&module, image));
    WORKS(cuLinkDestroy(link));
    return module;
}

/** With one or two files after the folder, it loads or links those and launches the faulty kernel.
 */
int main(int count, char **words)
{
    if (!CHECK(count > 1 && chdir(words[1]) == 0))
        return 1;
    CUcontext context = contexts();
    CUmodule module;
    CUfunction kernel;
    if (count > 2) {
        CUdeviceptr ints;
        void *list[] = {&ints};
        if (count > 3)
            module = linked(words[2], words[3]);
        else if (!WORKS(cuModuleLoad(&module, words[2])))
            return 1;
        WORKS(cuModuleGetFunction(&kernel, module, "overrun"));
        WORKS(cuMemAlloc(&ints, 4));
        WORKS(cuLaunchKernel(kernel, 1, 1, 1, 2, 1, 1, 0, NULL, list, NULL));
        FAILS(cuCtxSynchronize(), ILLEGAL_ADDRESS);
        return report_checks();
    }
    lookups();
    memory(context);
    FAILS(cuModuleLoad(&module, "absent"), FILE_NOT_FOUND);
    const char *files[] = {"whole.cubin", "whole.fatbin", "parts.cubin", "one.ptx", "two.ptx"};
    for (int i = 0; i < 5; i++) {
        if (i < 3)
            WORKS(cuModuleLoad(&module, files[i]));
        else
            module = linked(files[i], files[7 - i]);
        WORKS(cuModuleGetFunction(&kernel, module, "reverse_and_add"));
        if (i < 3)
            attributes(module, kernel);
        launches(module, kernel);
        WORKS(cuModuleUnload(module));
        if (ON_STAND_IN) /* the driver frees it again, and aborts */
            FAILS(cuModuleUnload(module), INVALID_HANDLE);
    }
    return report_checks();
}
