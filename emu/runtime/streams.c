/**
 * @file
 * Streams, and the order that the legacy default stream has with the blocking ones: each waits for
 * all that the other kind was given before.
 */
#include "streams.h"

#include "../../common/geometry.h"
#include "caller.h"
#include "calls.h"
#include "exports.h"
#include "handles.h"
#include "race_reports.h"

#include <stdlib.h>

/** The handles of the default streams: 0, cudaStreamLegacy and cudaStreamPerThread. */
enum { DEFAULT_HANDLE, LEGACY_HANDLE, PER_THREAD_HANDLE };
enum { NON_BLOCKING = 1, LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

_Thread_local bool per_thread_call;

static void *streams;
static struct stream legacy = {.name.kind = LEGACY_STREAM};
static struct emu_clock blocking_work; /* all that the blocking streams have been given */
static uint32_t streams_made, threads_seen, streams_alive, resets;

static struct stream *add_stream(struct emu_stream_name name, int priority)
{
    if (++streams_alive > 1)
        expect_overlap();
    static uint64_t last_id; /* the legacy stream has 0 */
    struct stream made = {.name = name, .id = ++last_id, .priority = priority};
    return handles_add_copy(&streams, &made, sizeof made);
}

static struct stream *own_stream(void)
{
    static _Thread_local struct stream *own;
    static _Thread_local uint32_t made_after;
    if (!own || made_after != resets)
        own = add_stream((struct emu_stream_name){NULL, ++threads_seen, PER_THREAD_STREAM}, 0);
    made_after = resets;
    return own;
}

struct stream *find_stream(const struct stream *handle)
{
    switch ((uintptr_t)handle) {
    case DEFAULT_HANDLE: return per_thread_call ? own_stream() : &legacy;
    case LEGACY_HANDLE: return &legacy;
    case PER_THREAD_HANDLE: return own_stream();
    default: return handles_have(&streams, handle) ? (struct stream *)handle : NULL;
    }
}

enum cuda_error enter_stream(struct stream **stream)
{
    enum cuda_error error = enter();
    *stream = find_stream(*stream);
    return error || *stream ? error : CUDA_INVALID_HANDLE;
}

enum cuda_error begin_turn(struct stream *stream)
{
    if (stream->name.kind != NON_BLOCKING_STREAM)
        follow(&stream->at, stream == &legacy ? &blocking_work : &legacy.at.done);
    return stream == &legacy ? check_legacy_use() : CUDA_SUCCESS;
}

void end_turn(const struct stream *stream)
{
    if (stream != &legacy && stream->name.kind != NON_BLOCKING_STREAM)
        emu_join(&blocking_work, &stream->at.done);
}

enum cuda_error enqueue(struct stream *stream, const struct work *work, bool awaited)
{
    if (stream->capture)
        return capture_work(stream, work);
    enum cuda_error error = begin_turn(stream);
    if (error)
        return error;
    submit(work, (struct emu_origin){.stream = stream->name}, &stream->at, awaited);
    end_turn(stream);
    if (awaited)
        wait_for(&stream->at.done);
    settle();
    return awaited ? sticky_error() : CUDA_SUCCESS;
}

static void free_stream(void *stream)
{
    leave_capture(stream);
    free(((struct stream *)stream)->leaves.items);
    free(stream);
    streams_alive--;
}

void reset_streams(void)
{
    handles_clear(&streams, free_stream);
    streams_made = threads_seen = 0;
    resets++;
}

enum cuda_error cudaStreamCreateWithPriority(struct stream **stream, unsigned flags, int priority)
{
    enum cuda_error error = enter();
    if (error || !stream || flags > NON_BLOCKING)
        return leave(error ? error : CUDA_INVALID_VALUE);
    *stream = add_stream((struct emu_stream_name){this_call(NULL), ++streams_made,
                                                  flags ? NON_BLOCKING_STREAM : BLOCKING_STREAM},
                         max_of(GREATEST_PRIORITY, min_of(priority, LEAST_PRIORITY)));
    return leave(*stream ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY);
}

enum cuda_error cudaStreamCreateWithFlags(struct stream **stream, unsigned flags)
{
    return cudaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

enum cuda_error cudaStreamCreate(struct stream **stream)
{
    return cudaStreamCreateWithFlags(stream, 0);
}

/** This does not wait for the stream's work. */
enum cuda_error cudaStreamDestroy(struct stream *stream)
{
    enum cuda_error error = enter();
    if (error || !handles_remove(&streams, stream))
        return leave(error ? error : CUDA_INVALID_HANDLE);
    free_stream(stream);
    return leave(CUDA_SUCCESS);
}

/** enter(), for a call that asks whether a stream's work has ended. */
static enum cuda_error enter_to_wait(struct stream **stream, const char *call)
{
    enum cuda_error error = enter_stream(stream);
    if (!error && (*stream)->capture)
        return refuse_wait_in_capture((*stream)->capture, call, CUDA_CAPTURE_UNSUPPORTED);
    return error || *stream != &legacy ? error : begin_turn(*stream);
}

enum cuda_error cudaStreamSynchronize(struct stream *stream)
{
    enum cuda_error error = enter_to_wait(&stream, "cudaStreamSynchronize");
    if (!error)
        wait_for(&stream->at.done);
    return leave(error ? error : sticky_error());
}

enum cuda_error cudaStreamQuery(struct stream *stream)
{
    enum cuda_error error = enter_to_wait(&stream, "cudaStreamQuery");
    return leave(error ? error : query(&stream->at.done, &stream->refused_query));
}

enum cuda_error cudaStreamGetFlags(struct stream *stream, int *flags)
{
    enum cuda_error error = enter_stream(&stream);
    return leave(error ? error : answer_with(flags, stream->name.kind == NON_BLOCKING_STREAM));
}

enum cuda_error cudaStreamGetId(struct stream *stream, uint64_t *id)
{
    enum cuda_error error = enter_stream(&stream);
    if (error || !id)
        return leave(error ? error : CUDA_INVALID_VALUE);
    *id = stream->id;
    return leave(CUDA_SUCCESS);
}

enum cuda_error cudaStreamGetPriority(struct stream *stream, int *priority)
{
    enum cuda_error error = enter_stream(&stream);
    return leave(error ? error : answer_with(priority, stream->priority));
}

/** A stream's attributes are all hints about speed. */
enum cuda_error cudaStreamSetAttribute(struct stream *stream)
{
    return leave(enter_stream(&stream));
}

enum cuda_error cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}

static enum cuda_error call_on_host(struct stream *stream, struct host_work host)
{
    enum cuda_error error = enter_stream(&stream);
    struct work work = {.type = HOST_WORK, .what = "a host function", .host = host};
    return leave(error ? error : enqueue(stream, &work, false));
}

enum cuda_error cudaLaunchHostFunc(struct stream *stream, void (*function)(void *), void *data)
{
    return function ? call_on_host(stream, (struct host_work){function, .data = data})
                    : answer(CUDA_INVALID_VALUE);
}

/** Unlike a host function, a callback is called after a kernel has failed. */
enum cuda_error cudaStreamAddCallback(struct stream *stream,
                                      void (*callback)(struct stream *, enum cuda_error, void *),
                                      void *data, unsigned flags)
{
    if (!callback || flags)
        return answer(CUDA_INVALID_VALUE);
    enum cuda_error sticky = answer(CUDA_SUCCESS);
    if (sticky)
        callback(stream, sticky, data);
    return call_on_host(stream, (struct host_work){NULL, data, callback, stream});
}

int tiletwin_emu_enqueue(struct stream *stream, const char *what, void (*function)(void *),
                         void *data, size_t bytes)
{
    enum cuda_error error = enter_stream(&stream);
    struct work work = {LIBRARY_WORK,         what,
                        this_call(NULL),      .owned = data,
                        .owned_bytes = bytes, .library = function};
    return (int)leave(error ? error : enqueue(stream, &work, false));
}
