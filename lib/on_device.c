/**
 * @file
 * Queueing a job on a device.
 */
#include "on_device.h"

#include "../03_threadblock/repacking.h"
#include "modules.h"

/** What struct device promises of an allocation, and what cudaMalloc() gives. */
enum { ALIGNMENT = 256 };

/** A device whose allocations are cut from one piece of memory, and are never freed singly. */
struct arena {
    uintptr_t base;
    size_t used, most;
};

static bool cut(const struct device *device, char **memory, size_t bytes, struct error *error)
{
    struct arena *arena = device->context;
    if (bytes > SIZE_MAX / 4 || arena->used > SIZE_MAX / 4)
        return fail_as(error, OUT_OF_MEMORY,
                       "out of memory: the workspace would be larger than any GPU");
    *memory = (char *)(arena->base + arena->used);
    arena->used += (size_t)round_up((int64_t)bytes, ALIGNMENT);
    arena->most = arena->used > arena->most ? arena->used : arena->most;
    return true;
}

static void keep(const struct device *device, char *memory) { (void)device, (void)memory; }

static bool skip_clear(const struct device *device, char *memory, size_t bytes, struct error *error)
{
    (void)device, (void)memory, (void)bytes, (void)error;
    return true;
}

static bool skip_launch(const struct device *device, void *kernel, struct launch launch,
                        struct error *error)
{
    (void)device, (void)kernel, (void)launch, (void)error;
    return true;
}

static bool skip_tensor(const struct device *device, void *map, struct tensor_layout layout,
                        struct error *error)
{
    (void)device, (void)map, (void)layout, (void)error;
    return true;
}

static bool queue_members(const struct job *job, struct device device,
                          const struct kernels *kernels, struct arena *arena, struct error *error)
{
    device.context = arena;
    device.allocate = cut;
    device.release = keep;
    char *buffer = NULL;
    if (needs_buffer(job) && !cut(&device, &buffer, buffer_bytes(job), error))
        return false;

    size_t after_buffer = arena->used;
    for (int64_t member = 0; member < job->call.batch; member++) {
        struct problem q = job_problem(job, member);
        if (buffer)
            q.d = buffered_result(job, buffer, member);
        arena->used = after_buffer; /* the stream runs the members in order, so they can share */
        if (!launch_gemm(&device, kernels, planned_run(job->plan, q), error))
            return false;
    }
    struct repacking repacking = {.device = &device, .kernels = kernels, .error = error};
    for (int64_t member = 0; buffer && member < job->call.batch; member++)
        if (!unpack_output(&repacking, buffered_result(job, buffer, member),
                           as_planned(job, job->call.d, member)))
            return false;
    return true;
}

enum tt_status measure_workspace(const struct job *job, const struct target *target, size_t *bytes,
                                 struct error *error)
{
    struct device rehearsal = target->device;
    rehearsal.clear = skip_clear;
    rehearsal.launch = skip_launch;
    rehearsal.describe_tensor = skip_tensor;
    struct arena arena = {ALIGNMENT, 0, 0}; /* any aligned address but null */
    bool ok = queue_members(job, rehearsal, &(struct kernels){0}, &arena, error);
    *bytes = arena.most;
    return ok ? TT_OK : memory_or(TT_UNSUPPORTED, error);
}

static bool check_workspace(const struct tt_call *call, size_t bytes, struct error *error)
{
    if ((uintptr_t)call->workspace % ALIGNMENT != 0)
        return fail(error, "workspace is %p, and must be a multiple of %d", call->workspace,
                    ALIGNMENT);
    return call->workspace_bytes >= bytes ||
           fail(error, "workspace_bytes is %zu, and must be at least %zu, as tt_describe() says",
                call->workspace_bytes, bytes);
}

enum tt_status run_on_device(const struct job *job, const struct target *target,
                             struct error *error)
{
    const struct device *device = &target->device;
    struct kernels kernels;
    size_t bytes;
    enum tt_status status = measure_workspace(job, target, &bytes, error);
    if (status != TT_OK)
        return status;
    if (job->call.workspace && !check_workspace(&job->call, bytes, error))
        return TT_INVALID_ARGUMENT;
    if ((status = load_kernels(&kernels, target, job->plan, error)) != TT_OK)
        return status;

    char *managed = NULL;
    if (!job->call.workspace && bytes > 0 && !device->allocate(device, &managed, bytes, error)) {
        fail_more(error, ". The call needs a workspace of %zu bytes", bytes);
        return memory_or(TT_GPU_FAILED, error);
    }
    struct arena arena = {(uintptr_t)(managed ? managed : job->call.workspace), 0, 0};
    bool ok = queue_members(job, *device, &kernels, &arena, error);
    if (managed)
        device->release(device, managed);
    return ok ? TT_OK : memory_or(TT_GPU_FAILED, error);
}
