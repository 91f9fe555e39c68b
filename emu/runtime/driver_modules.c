/**
 * @file
 * The driver's modules. With one device, a CUlibrary is just a CUmodule, and a
 * CUkernel is a CUfunction.
 */
#include "driver.h"
#include "modules.h"

/** From memory, or else from a file. */
static enum cuda_error load(struct module **made, const void *image, const char *path)
{
    struct fatbin code;
    if (!made || sticky_error())
        return made ? sticky_error() : CUDA_INVALID_VALUE;
    enum cuda_error error =
        path ? read_image_file(path, &code) : read_image(image, SIZE_MAX, &code);
    return error ? error : add_module(code, made);
}

enum cuda_error cuModuleLoadData(struct module **made, const void *image)
{
    return IN_CONTEXT(LOCKED(load(made, image, NULL)));
}

enum cuda_error cuModuleLoadFatBinary(struct module **made, const void *image)
{
    return cuModuleLoadData(made, image);
}

enum cuda_error cuModuleLoadDataEx(struct module **made, const void *image, unsigned count,
                                   const int *options, void **values)
{
    enum cuda_error error = take_jit_options(count, options, values);
    return error ? error : cuModuleLoadData(made, image);
}

enum cuda_error cuModuleLoad(struct module **made, const char *path)
{
    return IN_CONTEXT(LOCKED(load(made, NULL, path)));
}

enum cuda_error cuLibraryLoadData(struct module **made, const void *image, const int *options,
                                  void **values, unsigned count)
{
    enum cuda_error error = take_jit_options(count, options, values);
    return error ? error : DRIVER_CALL(LOCKED(load(made, image, NULL)));
}

enum cuda_error cuLibraryLoadFromFile(struct module **made, const char *path, const int *options,
                                      void **values, unsigned count)
{
    enum cuda_error error = take_jit_options(count, options, values);
    return error ? error : DRIVER_CALL(LOCKED(load(made, NULL, path)));
}

/** A whole call about a module. */
#define ABOUT(module, result)                                                                      \
    DRIVER_CALL(LOCKED(is_module(module) ? (result) : CUDA_INVALID_HANDLE))

enum cuda_error cuModuleUnload(struct module *module)
{
    return ABOUT(module, (remove_module(module), CUDA_SUCCESS));
}

enum cuda_error cuModuleGetFunction(const void **kernel, struct module *module, const char *name)
{
    return ABOUT(module, kernel && name ? kernel_named(module, name, kernel) : CUDA_INVALID_VALUE);
}

static bool is_managed(const void *address)
{
    struct emu_allocation found;
    return emu_find_allocation(address, &found) && found.kind == EMU_MANAGED;
}

static enum cuda_error get_global(void **address, size_t *bytes, struct module *module,
                                  const char *name, bool only_managed)
{
    struct emu_module *code = code_of(module);
    if (!name || (!address && !bytes))
        return CUDA_INVALID_VALUE;
    void *found = code ? emu_find_variable(code, name, bytes) : NULL;
    if (!found)
        return code && emu_find_kernel(code, name) ? CUDA_INVALID_VALUE : CUDA_NOT_FOUND;
    if (only_managed && !is_managed(found))
        return CUDA_NOT_FOUND;
    if (address)
        *address = found;
    return CUDA_SUCCESS;
}

enum cuda_error cuModuleGetGlobal_v2(void **address, size_t *bytes, struct module *module,
                                     const char *name)
{
    return ABOUT(module, get_global(address, bytes, module, name, false));
}

/** Lists as many kernels as there is room for, and counts them all. */
static enum cuda_error list_kernels(struct module *module, const void **kernels, unsigned room,
                                    unsigned *count)
{
    struct emu_module *code = code_of(module);
    enum cuda_error error = CUDA_SUCCESS;
    size_t place = 0;
    *count = 0;
    for (const char *name; !error && code && (name = emu_next_kernel(code, &place)); ++*count)
        if (*count < room)
            error = kernel_named(module, name, &kernels[*count]);
    return error;
}

enum cuda_error cuModuleGetFunctionCount(unsigned *count, struct module *module)
{
    return ABOUT(module, count ? list_kernels(module, NULL, 0, count) : CUDA_INVALID_VALUE);
}

enum cuda_error cuModuleEnumerateFunctions(const void **kernels, unsigned room,
                                           struct module *module)
{
    unsigned count;
    return ABOUT(module,
                 kernels ? list_kernels(module, kernels, room, &count) : CUDA_INVALID_VALUE);
}

enum cuda_error cuLibraryGetModule(struct module **same, struct module *module)
{
    return ABOUT(module, GIVE(same, module));
}

enum cuda_error cuModuleGetLoadingMode(int *mode)
{
    enum { LAZY = 2 }; /* a kernel is decoded at its first use */
    return DRIVER_CALL(GIVE(mode, LAZY));
}

enum cuda_error cuLibraryUnload(struct module *module) { return cuModuleUnload(module); }

enum cuda_error cuLibraryGetKernel(const void **kernel, struct module *module, const char *name)
{
    return cuModuleGetFunction(kernel, module, name);
}

enum cuda_error cuLibraryGetGlobal(void **address, size_t *bytes, struct module *module,
                                   const char *name)
{
    return cuModuleGetGlobal_v2(address, bytes, module, name);
}

enum cuda_error cuLibraryGetManaged(void **address, size_t *bytes, struct module *module,
                                    const char *name)
{
    return ABOUT(module, get_global(address, bytes, module, name, true));
}

enum cuda_error cuLibraryGetKernelCount(unsigned *count, struct module *module)
{
    return cuModuleGetFunctionCount(count, module);
}

enum cuda_error cuLibraryEnumerateKernels(const void **kernels, unsigned room,
                                          struct module *module)
{
    return cuModuleEnumerateFunctions(kernels, room, module);
}
