/**
 * @file
 * A mock of NVIDIA's driver, for device_choice_test.c. It describes whatever card the environment
 * says, and loads anything, but it has no memory and runs nothing.
 */
#include <stdio.h>
#include <stdlib.h>

enum { NOT_SUPPORTED = 801 };

static int setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

int cuInit(unsigned flags)
{
    (void)flags;
    return setting("MOCK_INIT_STATUS", 0);
}

int cuDriverGetVersion(int *release)
{
    *release = setting("MOCK_DRIVER", 99000);
    return 0;
}

int cuGetErrorString(int status, const char **text)
{
    *text = status == NOT_SUPPORTED ? "the mock runs nothing" : "the mock was told to fail";
    return 0;
}

int cuDeviceGetName(char *name, int bytes, int ordinal)
{
    (void)ordinal;
    snprintf(name, (size_t)bytes, "Mock GPU");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int ordinal)
{
    enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, SHARED_LIMIT = 97 };
    (void)ordinal;
    switch (attribute) {
    case CAPABILITY_MAJOR: *value = setting("MOCK_CAPABILITY", 90) / 10; break;
    case CAPABILITY_MINOR: *value = setting("MOCK_CAPABILITY", 90) % 10; break;
    case SHARED_LIMIT: *value = 1024 * setting("MOCK_SHARED_KIB", 227); break;
    default: *value = 1;
    }
    return 0;
}

int cuModuleLoadData(void **module, const void *image)
{
    (void)image;
    *module = NULL;
    return setting("MOCK_LOAD_STATUS", 0);
}

/* The rest ignore their arguments. */
static int succeed(void) { return 0; }
static int decline(void) { return NOT_SUPPORTED; }

__attribute__((alias("succeed"))) int cuCtxGetCurrent(void), cuCtxSetCurrent(void),
    cuDevicePrimaryCtxRetain(void), cuCtxGetDevice(void), cuModuleUnload(void),
    cuModuleGetFunction(void), cuFuncGetAttribute(void), cuFuncSetAttribute(void),
    cuStreamSynchronize(void);

__attribute__((alias("decline"))) int cuMemAlloc_v2(void), cuMemFree_v2(void),
    cuMemAllocAsync(void), cuMemFreeAsync(void), cuMemcpyAsync(void), cuMemsetD8Async(void),
    cuLaunchKernelEx(void), cuTensorMapEncodeTiled(void);
