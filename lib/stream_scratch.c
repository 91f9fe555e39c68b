/**
 * @file
 * Which stream has which piece of memory.
 */
#include "stream_scratch.h"

#include "../host/gpu.h"
#include "driver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { EVENT_DISABLE_TIMING = 2 };

struct stream_scratch {
    unsigned long long stream; /**< its ID: a handle may be used again, and may mean any thread's */
    void *finished;            /**< an event after the latest call; null for a lasting stream */
    atomic_int users;          /**< the calls that hold the lock, or are about to */
    pthread_mutex_t lock;      /**< keeps one call's launches together, if threads share a stream */
    struct piece piece;
};

/** When a context ends, the driver frees its memory and events, and its ID never comes again. */
struct context_scratch {
    struct context_scratch *older;
    uint64_t context;
    int count;
    struct stream_scratch streams[KEPT_STREAMS];
};

static struct context_scratch *newest;

/** Guards the list, and which stream each entry is for. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static struct context_scratch *table_of(uint64_t context)
{
    struct context_scratch *table = newest;
    while (table && table->context != context)
        table = table->older;
    if (!table && (table = calloc(1, sizeof *table))) {
        table->older = newest, table->context = context;
        newest = table;
    }
    return table;
}

/** The stream's own entry; or else a new one; or else an idle stream's; or else null. */
static struct stream_scratch *entry_for(struct context_scratch *table, unsigned long long stream)
{
    struct stream_scratch *s, *end = table->streams + table->count;
    for (s = table->streams; s < end; s++)
        if (s->stream == stream)
            return s;
    if (table->count < LASTING_STREAMS ||
        (table->count < KEPT_STREAMS &&
         driver.create_event(&end->finished, EVENT_DISABLE_TIMING) == 0)) {
        pthread_mutex_init(&end->lock, NULL);
        table->count++;
        return end;
    }
    for (s = table->streams + LASTING_STREAMS; s < end; s++)
        if (s->users == 0 && driver.query_event(s->finished) == 0)
            return s;
    return NULL;
}

static struct stream_scratch *lock_entry(uint64_t context, unsigned long long stream)
{
    pthread_mutex_lock(&table_lock);
    struct context_scratch *table = table_of(context);
    struct stream_scratch *s = table ? entry_for(table, stream) : NULL;
    if (s)
        s->stream = stream, s->users++;
    pthread_mutex_unlock(&table_lock);
    if (s)
        pthread_mutex_lock(&s->lock);
    return s;
}

bool take_for_stream(struct stream_scratch **taken, struct piece *piece,
                     const struct target *target, size_t bytes, struct error *error)
{
    const struct device *gpu = &target->device;
    unsigned long long stream;
    if (!gpu_succeeded(driver.stream_id(gpu->stream, &stream), "to identify the stream", error))
        return false;
    struct stream_scratch *s = lock_entry(target->context, stream);
    if (!s)
        return true;
    if (!has_room(s->piece, bytes)) {
        if (s->piece.memory)
            gpu->release(gpu, s->piece.memory);
        s->piece = (struct piece){0};
        if (!new_piece(&s->piece, gpu, bytes, error)) {
            return_for_stream(s, target);
            return false;
        }
    }
    *taken = s, *piece = s->piece;
    return true;
}

void return_for_stream(struct stream_scratch *s, const struct target *target)
{
    /* Without its event nothing tells when the stream is idle, so the entry stays in use. */
    bool recorded = !s->finished || driver.record_event(s->finished, target->device.stream) == 0;
    pthread_mutex_unlock(&s->lock);
    s->users -= recorded;
}
