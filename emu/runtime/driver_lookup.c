/**
 * @file
 * Finds the driver's calls by name, for a program that does not link to them.
 */
#include "../../os/files.h"
#include "driver.h"
#include "modules.h"
#include "python.h"
#include "supervisor.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/** CUdriverProcAddress_flags, and CUdriverProcAddressQueryResult. The runtime's are the same. */
enum { PER_THREAD = 2 };
enum { FOUND, NOT_FOUND };

enum { NEWEST_REVISION = 4, NEWEST_VERSION = 13000 };

/**
 * The versions of CUDA that gave a call new parameters, from cudaTypedefs.h. Every other revision
 * is older than cuGetProcAddress(), or takes the same arguments as the one before.
 */
static int version_that_added(const char *symbol)
{
    static const struct {
        const char *symbol;
        int version;
    } revisions[] = {
        {"cuCtxCreate_v3", 11040},
        {"cuCtxCreate_v4", 12050},
        {"cuCtxGetDevice_v2", 13000},
        {"cuCtxSynchronize_v2", 13000},
        {"cuGetProcAddress_v2", 12000},
        {"cuGraphAddDependencies_v2", 12030},
        {"cuGraphAddKernelNode_v2", 12000},
        {"cuGraphExecKernelNodeSetParams_v2", 12000},
        {"cuGraphExecUpdate_v2", 12000},
        {"cuGraphGetEdges_v2", 12030},
        {"cuGraphKernelNodeGetParams_v2", 12000},
        {"cuGraphKernelNodeSetParams_v2", 12000},
        {"cuGraphNodeGetDependencies_v2", 12030},
        {"cuGraphNodeGetDependentNodes_v2", 12030},
        {"cuGraphRemoveDependencies_v2", 12030},
        {"cuMemAdvise_v2", 12020},
        {"cuMemPrefetchAsync_v2", 12020},
        {"cuStreamGetCaptureInfo_v2", 11030},
        {"cuStreamGetCaptureInfo_v3", 12030},
        {"cuStreamGetCtx_v2", 12050},
        {"cuStreamUpdateCaptureDependencies_v2", 12030},
    };
    for (size_t i = 0; i < sizeof revisions / sizeof *revisions; i++)
        if (strcmp(symbol, revisions[i].symbol) == 0)
            return revisions[i].version;
    return 0;
}

/** Opens a library by its path from this one's folder. Stand-ins are never unloaded. */
static void *open_beside(const char *name)
{
    static const char here;
    Dl_info self;
    char path[PATH_MAX];
    dladdr(&here, &self);
    int folder = (int)(basename(self.dli_fname) - self.dli_fname);
    return format_path(path, "%.*s%s", folder, self.dli_fname, name) ? dlopen(path, RTLD_NOW)
                                                                     : NULL;
}

static void *find_call(void *library, const char *name, int version, uint64_t flags)
{
    static const char *const suffixes[] = {"_ptsz", "_ptds", ""};
    /* The caller gives the plain name, and the version and the flags choose its suffixes. */
    if (!library || strncmp(name, "cu", 2) != 0 || name[2] < 'A' || name[2] > 'Z' ||
        strchr(name, '_'))
        return NULL;
    for (int revision = NEWEST_REVISION; revision > 0; revision--) {
        char symbol[128];
        int length = revision > 1 ? snprintf(symbol, sizeof symbol, "%.100s_v%d", name, revision)
                                  : snprintf(symbol, sizeof symbol, "%.100s", name);
        if (version_that_added(symbol) > version)
            continue;
        for (int i = flags == PER_THREAD ? 0 : 2; i < 3; i++) {
            snprintf(symbol + length, sizeof symbol - (size_t)length, "%s", suffixes[i]);
            void *call = dlsym(library, symbol);
            if (call)
                return call;
        }
    }
    return NULL;
}

/**
 * Bindings ask for every call at their start. One that the emulator lacks gets its placeholder from
 * the stand-in for libcuda, which names it if it is ever made.
 */
enum cuda_error cuGetProcAddress_v2(const char *name, void **call, int version, uint64_t flags,
                                    int *status)
{
    if (!name || !call || flags > PER_THREAD)
        return CUDA_INVALID_VALUE;
    *call = find_call(open_beside("tiletwin/libcuda.so.1"), name, version, flags);
    if (status)
        *status = *call ? FOUND : NOT_FOUND;
    return CUDA_SUCCESS;
}

enum cuda_error cuGetProcAddress(const char *name, void **call, int version, uint64_t flags)
{
    enum cuda_error error = cuGetProcAddress_v2(name, call, version, flags, NULL);
    return error || *call ? error : CUDA_NOT_FOUND;
}

enum cuda_error cudaGetDriverEntryPointByVersion(const char *name, void **call, unsigned version,
                                                 uint64_t flags, int *status)
{
    if (!name || !call)
        return answer(CUDA_INVALID_VALUE);
    *call = find_call(open_beside("libtiletwin_emu.so"), name, (int)version, flags);
    if (status)
        *status = *call ? FOUND : NOT_FOUND;
    return LOCKED(*call ? CUDA_SUCCESS : unsupported(name));
}

enum cuda_error cudaGetDriverEntryPoint(const char *name, void **call, uint64_t flags, int *status)
{
    return cudaGetDriverEntryPointByVersion(name, call, built_by_cuda_12() ? 12000 : NEWEST_VERSION,
                                            flags, status);
}

/**
 * NVIDIA's own runtime and libraries ask here for tables of calls that no manual describes. Its
 * compilers want them only for a cache, and do without.
 */
enum cuda_error cuGetExportTable(void)
{
    Dl_info caller = {.dli_fname = program_invocation_short_name};
    dladdr(__builtin_return_address(0), &caller);
    const char *name = basename(caller.dli_fname);
    if (strstr(name, "libnvrtc") || strstr(name, "libnvJitLink") || strstr(name, "libnvvm"))
        return CUDA_NOT_SUPPORTED;
    const char *package = strstr(caller.dli_fname, "-packages/"); /* Python's */
    name = package ? strchr(package, '/') + 1 : name;
    cite_python();
    enter();
    const char *fix = is_python() ? PYTHON_ADVICE
                                  : "link it with nvcc -cudart shared, or in CMake with "
                                    "CMAKE_CUDA_RUNTIME_LIBRARY=Shared";
    report_mistake((struct mistake){EMU_NOT_SUPPORTED, EMU_ERROR, .fix = fix},
                   "%s has a static CUDA runtime, or goes to the driver by NVIDIA's private calls",
                   name);
    supervisor_stop_program();
    return leave(CUDA_NOT_SUPPORTED);
}
