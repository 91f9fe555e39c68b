/**
 * @file
 * A burst of calls, between CUDA's events.
 */
#include "burst.h"

#include "../../../host/gpu.h"
#include "peer.h"

#include <time.h>

static double host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool stopwatch_start(struct stopwatch *watch, struct error *error)
{
    enum { DEVICE_MAP = 2 }; /* with unified addressing, the GPU's pointer is then the host's */
    int (*create)(void **, unsigned) = gpu_function("cuEventCreate");
    int (*pin)(volatile int **, size_t, unsigned) = gpu_function("cuMemHostAlloc");
    for (int i = 0; i < 2 * MOST_CALLS; i++)
        if (!gpu_succeeded(create(&watch->events[i], 0), "to make an event", error))
            return false;
    if (!gpu_succeeded(pin(&watch->opened, sizeof(int), DEVICE_MAP), "to pin memory", error))
        return false;
    *watch->opened = 0;
    return true;
}

bool queue_call(const struct task *task, enum side side, struct problem q, struct error *error)
{
    if (side == PEER_SIDE)
        return peer_multiply(task->product, q, error);
    struct tt_call call = task_call(task, q);
    return tt_gemm(&call) == TT_OK || fail(error, "%s", tt_message());
}

static bool record(void *event, struct error *error)
{
    int (*record_event)(void *, void *) = gpu_function("cuEventRecord");
    return gpu_succeeded(record_event(event, NULL), "to record an event", error);
}

/** Queues some calls between a pair of events, and adds the host's time for them to `host`. */
static bool queue_interval(struct pool *pool, const struct task *task, enum side side, int calls,
                           void *const events[2], double *host, struct error *error)
{
    struct product p = task->product;
    bool ok = (p.method != ISOLATED || flush_l2(pool, error)) && record(events[0], error);
    double start = host_seconds();
    for (int i = 0; ok && i < max_of(calls, 1); i++)
        ok = queue_call(task, side, calls ? cold_problem(pool, p) : fixed_problem(pool, p, false),
                        error);
    *host += host_seconds() - start;
    return ok && record(events[1], error);
}

bool time_burst(struct stopwatch *watch, const struct task *task, enum side side, int calls,
                struct lap *lap, struct error *error)
{
    int (*elapsed)(float *, void *, void *) = gpu_function("cuEventElapsedTime");
    const struct device *gpu = watch->pool->gpu;
    int intervals = task->product.method == ISOLATED ? max_of(calls, 1) : 1;
    int ticket = *watch->opened + 1;
    double device = 0, host = 0;
    void *arguments[] = {&watch->opened, &ticket};
    bool ok = gpu->launch(gpu, watch->pool->gate, launch_of(1, 1, 0, arguments), error);
    for (int i = 0; ok && i < 2 * intervals; i += 2)
        ok = queue_interval(watch->pool, task, side, calls / intervals, &watch->events[i], &host,
                            error);
    *watch->opened = ticket;
    ok = ok && gpu->finish(gpu, error);
    for (int i = 0; ok && i < 2 * intervals; i += 2) {
        float milliseconds = 0;
        ok = gpu_succeeded(elapsed(&milliseconds, watch->events[i], watch->events[i + 1]),
                           "to read a timer", error);
        device += 1e-3 * milliseconds;
    }
    *lap = (struct lap){device / max_of(calls, 1), host / max_of(calls, 1)};

    /* It spins, since a core that has slept would be slow to queue the next burst. */
    for (double until = host_seconds() + watch->rest * device; host_seconds() < until;)
        continue;
    return ok;
}
