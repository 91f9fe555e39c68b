/**
 * @file
 * Launching. nvcc turns `kernel<<<...>>>(arguments)` into a push of the configuration and a call of
 * the kernel's host stub, which pops it again and calls cudaLaunchKernel().
 */
#include "../../common/geometry.h"
#include "../unwritten.h"
#include "caller.h"
#include "calls.h"
#include "estimates.h"
#include "fetched.h"
#include "handles.h"
#include "launch_rules.h"
#include "result_checks.h"
#include "streams.h"
#include "supervisor.h"

#include <stdlib.h>
#include <string.h>

/** cudaLaunchAttributeID. */
enum {
    COOPERATIVE = 2,
    CLUSTER_SIZE = 4,
    PROGRAMMATIC_SERIALIZATION = 6,
    PROGRAMMATIC_EVENT = 7,
    COMPLETION_EVENT = 12,
};

/** A stack, because working out one launch's arguments may launch another kernel. */
enum { MAX_PUSHED = 16 };
static _Thread_local struct {
    struct configuration configuration;
    const void *site;
} pushed[MAX_PUSHED];
static _Thread_local int pushed_count;

/** Where the <<< of the launch in progress stands. The stack would lead to the kernel's stub. */
static _Thread_local const void *launch_site;

/** What only the core found wrong with the launch that this thread is making. */
static _Thread_local enum cuda_error late_refusal;

/** What a GPU would say of a kernel that ended this way. */
static enum cuda_error error_for(enum emu_status status)
{
    switch (status) {
    case EMU_OK: return CUDA_SUCCESS;
    case EMU_UNSUPPORTED: return CUDA_NOT_SUPPORTED;
    case EMU_BAD_CONFIGURATION: return bad_configuration();
    case EMU_ILLEGAL_ADDRESS: return CUDA_ILLEGAL_ADDRESS;
    case EMU_MISALIGNED_ADDRESS: return CUDA_MISALIGNED_ADDRESS;
    case EMU_ILLEGAL_INSTRUCTION: return CUDA_ILLEGAL_INSTRUCTION;
    case EMU_ASSERTED: return CUDA_ASSERT;
    case EMU_TIMED_OUT: return CUDA_TIMEOUT;
    case EMU_OUT_OF_MEMORY: return CUDA_OUT_OF_MEMORY;
    /* The command has an exit status for this. A program on its own can only be told here. */
    case EMU_HAZARD: return supervised() ? CUDA_SUCCESS : CUDA_LAUNCH_FAILURE;
    default: return CUDA_LAUNCH_FAILURE;
    }
}

void end_kernel(enum emu_status status)
{
    if (emu_held_finding(1))
        watch_for_the_end();
    if (status == EMU_UNSUPPORTED || status == EMU_TIMED_OUT || status == EMU_OUT_OF_MEMORY)
        supervisor_stop_program();
    /* On a GPU the launch returns before the kernel fails, and later calls bring the news. */
    if (status == EMU_BAD_CONFIGURATION)
        late_refusal = error_for(status);
    else if (error_for(status))
        set_sticky_error(error_for(status));
}

struct emu_paused *start_kernel(const struct kernel_work *work, struct emu_task *task)
{
    struct kernel *kernel;
    struct emu_paused *paused = NULL;
    if (find_kernel(work->stub, &kernel))
        return NULL;
    leave_checks();
    fflush(stdout); /* so that findings follow what the program has printed */
    bool runs = true;
    enum emu_status status = estimating() ? estimate_launch(kernel, &work->launch, &runs) : EMU_OK;
    if (runs)
        status = emu_start(kernel->code, &work->launch, task, &paused);
    if (!paused)
        end_kernel(status);
    return paused;
}

enum cuda_error apply_attribute(const struct launch_attribute *attribute, struct kernel_work *work)
{
    switch (attribute->id) {
    case CLUSTER_SIZE:
        memcpy(work->launch.cluster, attribute->value, sizeof work->launch.cluster);
        break;
    case COOPERATIVE: work->launch.cooperative = attribute->value[0]; break;
    case PROGRAMMATIC_SERIALIZATION: work->early = attribute->value[0]; break;
    case PROGRAMMATIC_EVENT:
    case COMPLETION_EVENT: return unsupported("launch attributes that record an event");
    default: break; /* the others are hints about speed */
    }
    return CUDA_SUCCESS;
}

/** The work owns a list of pointers, and after it the arguments that they point to. */
static void take_arguments(const struct emu_kernel_info *info, void **arguments, struct work *work)
{
    size_t at = (size_t)info->parameter_count * sizeof(void *);
    work->owned_bytes = at;
    for (int i = 0; i < info->parameter_count; i++)
        work->owned_bytes += (size_t)round_up((int64_t)info->parameters[i].bytes, 8);
    void **list = (void **)(work->owned = allocate_or_die(work->owned_bytes + 1));
    for (int i = 0; i < info->parameter_count; i++) {
        list[i] = memcpy((char *)work->owned + at, arguments[i], info->parameters[i].bytes);
        at += (size_t)round_up((int64_t)info->parameters[i].bytes, 8);
    }
    work->kernel.launch.arguments = list;
    work->kernel.parameter_count = info->parameter_count;
}

static struct mistake refusal_at(const void *site)
{
    return (struct mistake){.kind = EMU_LAUNCH, .severity = EMU_ERROR, .site = site};
}

enum cuda_error make_kernel_work(const struct configuration *configuration, const void *stub,
                                 void **arguments, const void *site, struct work *work)
{
    struct kernel *kernel;
    enum cuda_error error = find_kernel(stub, &kernel);
    if (error == CUDA_INVALID_FUNCTION || error == CUDA_INVALID_HANDLE)
        report_mistake(refusal_at(site), "the function launched is not a __global__ function");
    if (error)
        return error;
    if (!arguments && kernel->info.parameter_count) {
        report_mistake(refusal_at(site),
                       "the kernel has parameters, but the list of arguments is NULL");
        return CUDA_INVALID_VALUE;
    }

    struct dim3 grid = configuration->grid, block = configuration->block;
    struct emu_launch launch = {.grid = {grid.x, grid.y, grid.z},
                                .block = {block.x, block.y, block.z},
                                .dynamic_shared_bytes = configuration->dynamic_shared_bytes,
                                .pooled_registers =
                                    kernel->reallocates ? (unsigned)kernel->registers : 0};
    if (!kernel->info.required_cluster[0])
        memcpy(launch.cluster, kernel->settings.cluster, sizeof launch.cluster);
    *work = (struct work){KERNEL_WORK, .call = this_call(site), .kernel = {stub, .launch = launch}};
    work->kernel.name = kernel->info.name;
    for (unsigned i = 0; i < configuration->attribute_count && !error; i++)
        error = apply_attribute(&configuration->attributes[i], &work->kernel);
    blame_kernel(kernel->info.name);
    if (!error)
        error = check_launch(kernel, &work->kernel.launch, site);
    blame_kernel(NULL);
    if (!error)
        take_arguments(&kernel->info, arguments, work);
    return error;
}

static enum cuda_error launch_kernel(const struct configuration *configuration, const void *stub,
                                     void **arguments, const void *site)
{
    struct stream *stream = find_stream(configuration->stream);
    if (!stream) {
        report_mistake(refusal_at(site), "the stream has been destroyed, or was never created");
        return CUDA_INVALID_HANDLE;
    }
    struct work work;
    enum cuda_error error = make_kernel_work(configuration, stub, arguments, site, &work);
    if (error)
        return error;
    late_refusal = CUDA_SUCCESS;
    cite_instead(site);
    error = enqueue(stream, &work, false);
    cite_instead(NULL);
    free(work.owned);
    return error ? error : late_refusal;
}

enum cuda_error cudaLaunchKernelExC(const struct configuration *configuration, const void *stub,
                                    void **arguments)
{
    const void *site = launch_site;
    launch_site = NULL;
    if (!configuration || (configuration->attribute_count && !configuration->attributes))
        return answer(CUDA_INVALID_VALUE);
    enum cuda_error error = enter();
    return leave(error ? error : launch_kernel(configuration, stub, arguments, site));
}

enum cuda_error cudaLaunchKernel(const void *stub, struct dim3 grid, struct dim3 block,
                                 void **arguments, size_t shared, struct stream *stream)
{
    struct configuration configuration = {grid, block, shared, .stream = stream};
    return cudaLaunchKernelExC(&configuration, stub, arguments);
}

enum cuda_error cudaLaunchCooperativeKernel(const void *stub, struct dim3 grid, struct dim3 block,
                                            void **arguments, size_t shared, struct stream *stream)
{
    struct launch_attribute cooperative = {COOPERATIVE, {1}};
    struct configuration configuration = {grid, block, shared, stream, &cooperative, 1};
    return cudaLaunchKernelExC(&configuration, stub, arguments);
}

/** CUDA 13's stubs call this instead, with a handle from __cudaGetKernel(). */
enum cuda_error __cudaLaunchKernel(const void *handle, struct dim3 grid, struct dim3 block,
                                   void **arguments, size_t shared, struct stream *stream)
{
    return cudaLaunchKernel(handle, grid, block, arguments, shared, stream);
}

enum cuda_error __cudaPushCallConfiguration(struct dim3 grid, struct dim3 block, size_t shared,
                                            struct stream *stream)
{
    if (pushed_count == MAX_PUSHED) {
        enter();
        return leave(unsupported("launches nested 16 deep in each other's arguments"));
    }
    pushed[pushed_count].configuration =
        (struct configuration){grid, block, shared, .stream = stream};
    pushed[pushed_count++].site = __builtin_return_address(0);
    return CUDA_SUCCESS;
}

enum cuda_error __cudaPopCallConfiguration(struct dim3 *grid, struct dim3 *block, size_t *shared,
                                           struct stream **stream)
{
    if (pushed_count == 0)
        return answer(CUDA_MISSING_CONFIGURATION);
    const struct configuration *configuration = &pushed[--pushed_count].configuration;
    *grid = configuration->grid;
    *block = configuration->block;
    *shared = configuration->dynamic_shared_bytes;
    *stream = configuration->stream;
    launch_site = pushed[pushed_count].site;
    return CUDA_SUCCESS;
}
