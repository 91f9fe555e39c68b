/**
 * @file
 * Registration. For each source file, nvcc writes a constructor that hands the runtime a fat binary
 * and then pairs each host address with a name in the PTX. Through the driver API, a program does
 * that for itself.
 */
#include "modules.h"

#include "../../common/gpu_model.h"
#include "../arena.h"
#include "../cubin.h"
#include "calls.h"
#include "fatbin.h"
#include "handles.h"
#include "queue.h"
#include "supervisor.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

/** A kernel or a variable. */
struct entity {
    const void *host_address;
    const char *name;
    bool is_kernel;
    struct kernel kernel; /**< its code is NULL until first use */
    struct entity *next;
};

/** One source file's device code. */
struct module {
    struct fatbin fatbin;
    struct emu_module *loaded; /**< NULL until first use */
    bool has_managed;          /**< host code holds pointers into it, so a reset must spare it */
    bool from_driver; /**< the program loaded it itself, and each kernel's entity is its handle */
    struct entity *entities;
    struct module *next;
};

/** A wrapper's version, if the device linker made its image. */
enum { DEVICE_LINKED = 2 };

static struct module *modules;

static enum cuda_error load(struct module *module, const char *wanted)
{
    if (!module->loaded && module->fatbin.ptx) {
        if (!memmem(module->fatbin.ptx, module->fatbin.ptx_bytes, ".file", strlen(".file")))
            supervisor_lacks_lines();
        module->loaded = emu_load(module->fatbin.ptx, module->fatbin.ptx_bytes);
    }
    if (module->loaded)
        return CUDA_SUCCESS;
    if (!module->fatbin.ptx)
        report_mistake((struct mistake){.kind = EMU_NOT_SUPPORTED, .severity = EMU_ERROR},
                       "cannot load the file that defines %s: %s", wanted, module->fatbin.problem);
    supervisor_stop_program();
    return CUDA_NO_KERNEL_IMAGE;
}

static struct entity *find_entity(const void *host_address, bool is_kernel, struct module **owner)
{
    for (struct module *module = modules; module; module = module->next)
        for (struct entity *entity = module->entities; entity; entity = entity->next)
            if (entity->host_address == host_address && entity->is_kernel == is_kernel) {
                *owner = module;
                return entity;
            }
    return NULL;
}

enum cuda_error find_kernel(const void *stub, struct kernel **kernel)
{
    struct module *module;
    struct entity *entity = find_entity(stub, true, &module);
    if (!entity)
        return stub && !built_by_cuda_12() ? CUDA_INVALID_HANDLE : CUDA_INVALID_FUNCTION;
    *kernel = &entity->kernel;
    if (entity->kernel.code)
        return CUDA_SUCCESS;

    enum cuda_error error = load(module, entity->name);
    if (error)
        return error;
    struct emu_kernel *code = emu_find_kernel(module->loaded, entity->name);
    if (!code)
        return CUDA_INVALID_FUNCTION;
    struct emu_resources needs =
        emu_cubin_resources(module->fatbin.cubin, module->fatbin.cubin_bytes, entity->name);
    entity->kernel = (struct kernel){code,
                                     emu_kernel_info(code),
                                     module->fatbin.cubin,
                                     module->fatbin.cubin_bytes,
                                     .registers = needs.registers,
                                     .reallocates = needs.reallocates};
    return CUDA_SUCCESS;
}

enum cuda_error find_symbol(const void *shadow, void **address, size_t *bytes)
{
    struct module *module;
    const struct entity *entity = find_entity(shadow, false, &module);
    if (!entity)
        return CUDA_INVALID_SYMBOL;
    enum cuda_error error = load(module, entity->name);
    if (error)
        return error;
    *address = emu_find_variable(module->loaded, entity->name, bytes);
    return *address ? CUDA_SUCCESS : CUDA_INVALID_SYMBOL;
}

/** CUDA 13 began at PTX 9.0. */
bool built_by_cuda_12(void)
{
    static const char old[] = ".version 8.";
    enum { HEADING_BYTES = 512 };
    if (in_driver_call) /* those have the newest forms */
        return false;
    enter();
    const struct module *m = modules;
    while (m && (!m->fatbin.ptx || m->from_driver))
        m = m->next;
    bool found =
        m && memmem(m->fatbin.ptx,
                    m->fatbin.ptx_bytes < HEADING_BYTES ? m->fatbin.ptx_bytes : HEADING_BYTES, old,
                    sizeof old - 1);
    leave(CUDA_SUCCESS);
    return found;
}

static void unload(struct module *module)
{
    if (module->loaded)
        emu_unload(module->loaded);
    module->loaded = NULL;
    for (struct entity *entity = module->entities; entity; entity = entity->next)
        entity->kernel = (struct kernel){0};
}

void reset_modules(void)
{
    for (struct module *module = modules; module; module = module->next)
        if (!module->has_managed)
            unload(module);
}

/** A fat binary, and how much of it may be read. */
struct readable {
    uintptr_t start;
    size_t bytes;
};

/** A damaged fat binary may claim more than the segment that holds it. */
static int clip_to_segment(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct readable *image = data;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        size_t offset = image->start - object->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz) {
            image->bytes = segment->p_memsz - offset;
            return 1;
        }
    }
    return 0;
}

/* The calls that nvcc generates. Arguments after those declared here go unused. */

struct module *__cudaRegisterFatBinary(const struct fatbin_wrapper *wrapper)
{
    struct module *module = allocate_or_die(sizeof *module);
    struct readable image = {(uintptr_t)wrapper->image, SIZE_MAX};
    dl_iterate_phdr(clip_to_segment, &image);
    module->fatbin = fatbin_read(wrapper->image, image.bytes, (uint32_t)emu_gpu()->capability);
    if (!module->fatbin.ptx && wrapper->version == DEVICE_LINKED)
        module->fatbin.problem = "the device linker has left it no PTX; build it without -rdc=true "
                                 "or CUDA_SEPARABLE_COMPILATION, or name its source files";
    enter();
    module->next = modules;
    modules = module;
    leave(CUDA_SUCCESS);
    return module;
}

void __cudaRegisterFatBinaryEnd(const struct module *module) { (void)module; }

static void add_entity(struct module *module, struct entity entity)
{
    entity.next = module->entities;
    module->entities = allocate_or_die(sizeof entity);
    *module->entities = entity;
}

void __cudaRegisterFunction(struct module *module, const void *stub, const char *name)
{
    enter();
    add_entity(module, (struct entity){.host_address = stub, .name = name, .is_kernel = true});
    leave(CUDA_SUCCESS);
}

void __cudaRegisterVar(struct module *module, const void *shadow, const char *name)
{
    enter();
    add_entity(module, (struct entity){.host_address = shadow, .name = name});
    leave(CUDA_SUCCESS);
}

/** Host code reaches a __managed__ variable through a pointer, which is set here. */
void __cudaRegisterManagedVar(struct module *module, void **pointer, const char *name)
{
    enter();
    enum cuda_error error = load(module, name);
    if (!error) {
        size_t bytes;
        *pointer = emu_find_variable(module->loaded, name, &bytes);
        module->has_managed = true;
        add_entity(module, (struct entity){.host_address = *pointer, .name = name});
    }
    leave(error);
}

/** Called before each host use of a __managed__ variable, which registration has made ready. */
char __cudaInitModule(const struct module *module) { return (char)(module != NULL); }

void remove_module(struct module *module)
{
    wait_for(NULL);
    struct module **link = &modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    unload(module);
    while (module->entities) {
        struct entity *next = module->entities->next;
        if (module->from_driver)
            free((char *)module->entities->name);
        free(module->entities);
        module->entities = next;
    }
    fatbin_free(&module->fatbin);
    free(module);
}

void __cudaUnregisterFatBinary(struct module *module)
{
    enter();
    remove_module(module);
    leave(CUDA_SUCCESS);
}

/** CUDA 13 launches through a handle. Here the stub is its own. */
enum cuda_error __cudaGetKernel(const void **handle, const void *stub)
{
    *handle = stub;
    return CUDA_SUCCESS;
}

/* What the driver API needs. */

enum cuda_error add_module(struct fatbin code, struct module **made)
{
    struct module *module = allocate_or_die(sizeof *module);
    *module = (struct module){code, .from_driver = true, .next = modules};
    modules = module;
    if (!code_of(module)) {
        remove_module(module);
        return CUDA_INVALID_IMAGE;
    }
    *made = module;
    return CUDA_SUCCESS;
}

bool is_module(const struct module *module)
{
    const struct module *each = modules;
    while (each && each != module)
        each = each->next;
    return each && each->from_driver;
}

struct emu_module *code_of(struct module *module)
{
    return load(module, "the module") ? NULL : module->loaded;
}

enum cuda_error kernel_named(struct module *module, const char *name, const void **handle)
{
    struct entity *entity = module->entities;
    while (entity && strcmp(entity->name, name) != 0)
        entity = entity->next;
    if (!entity) {
        if (!code_of(module) || !emu_find_kernel(module->loaded, name))
            return CUDA_NOT_FOUND;
        add_entity(module, (struct entity){.name = must_have(strdup(name)), .is_kernel = true});
        entity = module->entities;
        entity->host_address = entity;
    }
    *handle = entity;
    return CUDA_SUCCESS;
}

struct module *module_of(const void *handle)
{
    struct module *module = NULL;
    find_entity(handle, true, &module);
    return module;
}
