/**
 * @file
 * Timing GPU work beside a peer's, with CUDA's events.
 */
#include "timing.h"

#include "../../host/gpu.h"

#include <stdlib.h>
#include <time.h>

enum {
    ROUNDS = 11, /* odd, so the median is a round that was run */
    BURST = 10,  /* launches between two events, which hides the first one's start-up */
    REST_NANOSECONDS = 25 * 1000 * 1000,
};

/** The power cap takes about this long to pull the clock down. */
static const double warming_seconds = 0.4;

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

struct spread spread_of(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (struct spread){values[count / 2], values[0], values[count - 1]};
}

void keep_scratch_memory(void)
{
    enum { RELEASE_THRESHOLD = 4 };
    int (*default_pool)(void **, int) = gpu_function("cuDeviceGetDefaultMemPool");
    int (*set_attribute)(void *, int, void *) = gpu_function("cuMemPoolSetAttribute");
    uint64_t never = UINT64_MAX;
    void *pool;
    if (default_pool(&pool, 0) == 0)
        set_attribute(pool, RELEASE_THRESHOLD, &never);
}

static void rest(void *unused)
{
    (void)unused;
    nanosleep(&(struct timespec){0, REST_NANOSECONDS}, NULL);
}

static bool time_burst(struct contender c, bool rested, double *seconds, struct error *error)
{
    static void *start, *stop;
    int (*create)(void **, unsigned) = gpu_function("cuEventCreate");
    int (*record)(void *, void *) = gpu_function("cuEventRecord");
    int (*wait)(void *) = gpu_function("cuEventSynchronize");
    int (*elapsed)(float *, void *, void *) = gpu_function("cuEventElapsedTime");
    int (*call)(void *, void (*)(void *), void *) = gpu_function("cuLaunchHostFunc");
    float milliseconds = 0;
    bool ok = stop || (gpu_succeeded(create(&start, 0), "to make an event", error) &&
                       gpu_succeeded(create(&stop, 0), "to make an event", error));
    /* The rest is taken in the stream, while the host queues the whole burst behind it. Otherwise a
     * host that has just woken would be slower than a short kernel, and it is the host that would
     * be timed. The call before the timer starts wakes the GPU. */
    ok = ok && (!rested || gpu_succeeded(call(NULL, rest, NULL), "to rest", error));
    ok = ok && c.queue(c.context, error) &&
         gpu_succeeded(record(start, NULL), "to start a timer", error);
    for (int i = 0; ok && i < BURST; i++)
        ok = c.queue(c.context, error);
    ok = ok && gpu_succeeded(record(stop, NULL), "to stop a timer", error) &&
         gpu_succeeded(wait(stop), "in a kernel", error) &&
         gpu_succeeded(elapsed(&milliseconds, start, stop), "to read a timer", error);
    *seconds = milliseconds * 1e-3 / BURST;
    return ok;
}

bool race(const struct contender *contenders, int count, enum pace pace, struct timing *timings,
          struct error *error)
{
    double seconds[MAX_CONTENDERS][ROUNDS], ratios[ROUNDS], warmed = 0, each = 0;
    do {
        for (int c = 0; c < count; c++, warmed += each * BURST)
            if (!time_burst(contenders[c], false, &each, error))
                return false;
    } while (pace == SUSTAINED && warmed < warming_seconds);

    for (int round = 0; round < ROUNDS; round++) {
        for (int c = 0; c < count; c++) {
            if (!time_burst(contenders[c], pace == RESTED, &seconds[c][round], error))
                return false;
        }
    }
    for (int c = 0; c < count; c++) {
        for (int round = 0; round < ROUNDS; round++)
            ratios[round] = seconds[count - 1][round] / seconds[c][round];
        timings[c].ratio = spread_of(ratios, ROUNDS);
        timings[c].seconds = spread_of(seconds[c], ROUNDS);
    }
    return true;
}
