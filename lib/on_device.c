/**
 * @file
 * Queueing a job on a device.
 */
#include "on_device.h"

#include "../04_epilogue/operands.h"
#include "../host/random.h"
#include "kept_sizes.h"
#include "modules.h"
#include "scratch.h"

/** What struct device promises of an allocation, and what cudaMalloc() gives. */
enum { ALIGNMENT = 256 };

/** Far more than any GPU has. A few such sizes still add up without wrapping. */
#define MOST_WORKSPACE_BYTES ((size_t)1 << 56)

/** A device whose allocations are cut from one piece of memory, and are never freed singly. */
struct arena {
    uintptr_t base;
    size_t used, room;
};

static bool cut(const struct device *device, char **memory, size_t bytes, struct error *error)
{
    struct arena *arena = device->context;
    if (bytes > arena->room - arena->used)
        return fail_as(error, OUT_OF_MEMORY, "out of memory: the workspace would be over %zu bytes",
                       arena->room);
    *memory = (char *)(arena->base + arena->used);
    arena->used += (size_t)round_up((int64_t)bytes, ALIGNMENT);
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

/** A job, as the launcher takes it. */
struct task {
    struct gemm_run run;
    size_t buffer_bytes; /**< 0 if the results go straight to D */
};

static void make_task(struct task *task, const struct job *job)
{
    task->run = planned_run(job->plan, job_problem(job));
    task->run.legal = true;
    task->buffer_bytes = needs_buffer(job) ? buffer_bytes(job) : 0;
}

static bool queue_task(const struct task *task, struct device device, const struct kernels *kernels,
                       struct arena *arena, struct error *error)
{
    device.context = arena;
    device.allocate = cut;
    device.release = keep;
    if (task->buffer_bytes == 0)
        return launch_gemm(&device, kernels, task->run, error);

    struct repacking repacking = {.device = &device, .kernels = kernels, .error = error};
    struct gemm_run run = task->run;
    char *buffer = NULL;
    if (!cut(&device, &buffer, task->buffer_bytes, error))
        return false;
    run.q = into_buffer(run.q, buffer);
    return launch_gemm(&device, kernels, run, error) &&
           unpack_batch(&repacking, operands_of(run.q).d, operands_of(task->run.q).d);
}

static enum tt_status rehearse(const struct task *task, const struct target *target, size_t *bytes,
                               struct error *error)
{
    struct device rehearsal = target->device;
    rehearsal.clear = skip_clear;
    rehearsal.launch = skip_launch;
    rehearsal.describe_tensor = skip_tensor;
    struct arena arena = {ALIGNMENT, 0, MOST_WORKSPACE_BYTES}; /* any aligned address but null */
    rehearsal.kept_flags = task->run.kind->has_flags ? (char *)arena.base : NULL;
    bool ok = queue_task(task, rehearsal, &(struct kernels){0}, &arena, error);
    *bytes = arena.used;
    return ok ? TT_OK : memory_or(TT_UNSUPPORTED, error);
}

enum tt_status measure_workspace(const struct job *job, const struct target *target, size_t *bytes,
                                 struct error *error)
{
    struct task task;
    make_task(&task, job);
    return rehearse(&task, target, bytes, error);
}

/** The same, but a call that is like an earlier one is not rehearsed. */
static enum tt_status recall_workspace(const struct job *job, const struct task *task,
                                       const struct target *target, size_t *bytes,
                                       struct error *error)
{
    uint64_t digest = mix(job->digest ^ (uintptr_t)task->run.kind);
    digest =
        mix(digest ^ ((uint64_t)task->run.slices << 32 | (uint64_t)target->device.multiprocessors));
    digest = digest_problem(mix(digest ^ task->buffer_bytes), &task->run);
    if (recall_size(digest, bytes))
        return TT_OK;
    enum tt_status status = rehearse(task, target, bytes, error);
    if (status == TT_OK)
        keep_size(digest, *bytes);
    return status;
}

static bool check_workspace(const struct tt_call *call, size_t bytes, struct error *error)
{
    if ((uintptr_t)call->workspace % ALIGNMENT != 0)
        return fail(error, "workspace is %p, and must be a multiple of %d", call->workspace,
                    ALIGNMENT);
    if (call->workspace_bytes < bytes)
        return fail(error,
                    "workspace_bytes is %zu, and must be at least %zu, as tt_describe() says",
                    call->workspace_bytes, bytes);
    return bytes == 0 || check_address("workspace", "", call->workspace, error);
}

static enum tt_status queue_job(const struct job *job, const struct task *task,
                                const struct target *target, size_t bytes, struct error *error)
{
    char *given = job->call.workspace;
    struct kernels kernels;
    enum tt_status status = load_kernels(&kernels, target, job, error);
    if (status != TT_OK)
        return status;

    struct scratch scratch = {.bytes = given ? 0 : bytes, .has_flags = task->run.kind->has_flags};
    if (!take_scratch(&scratch, target, error)) {
        if (error->code == OUT_OF_MEMORY)
            fail_more(error, ". The call needs a workspace of %zu bytes", bytes);
        return memory_or(TT_GPU_FAILED, error);
    }
    struct device device = target->device;
    struct arena arena = {(uintptr_t)(given ? given : scratch.workspace), 0, bytes};
    device.kept_flags = scratch.flags;
    bool ok = queue_task(task, device, &kernels, &arena, error);
    return_scratch(&scratch, target);
    return ok ? TT_OK : memory_or(TT_GPU_FAILED, error);
}

enum tt_status run_on_device(const struct job *job, const struct target *target,
                             struct error *error)
{
    struct task task;
    size_t bytes;
    make_task(&task, job);
    enum tt_status status = recall_workspace(job, &task, target, &bytes, error);
    if (status != TT_OK)
        return status;
    if (job->call.workspace && !check_workspace(&job->call, bytes, error))
        return TT_INVALID_ARGUMENT;
    int mode = relax_capture_mode(target);
    status = queue_job(job, &task, target, bytes, error);
    restore_capture_mode(target, mode);
    return status;
}
