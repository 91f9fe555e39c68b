/**
 * @file
 * Streams. Work is done as it is enqueued, so a stream is always idle, and only its handle and its
 * settings are left to keep.
 */
#include "streams.h"

#include "../../common/geometry.h"
#include "calls.h"
#include "handles.h"

#include <stdlib.h>

struct stream {
    unsigned flags;
    int priority;
};

/** Handles up to this stand for a default stream: 0, cudaStreamLegacy and cudaStreamPerThread. */
enum { LAST_DEFAULT_STREAM = 2 };
enum { NON_BLOCKING = 1, LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5, NOT_CAPTURING = 0 };

static void *streams;

static bool is_default(const struct stream *stream)
{
    return (uintptr_t)stream <= LAST_DEFAULT_STREAM;
}

enum cuda_error check_stream(const struct stream *stream)
{
    return is_default(stream) || handles_have(&streams, stream) ? CUDA_SUCCESS
                                                                : CUDA_INVALID_HANDLE;
}

enum cuda_error enter_stream(const struct stream *stream)
{
    enum cuda_error error = enter();
    return error ? error : check_stream(stream);
}

void reset_streams(void) { handles_clear(&streams, free); }

enum cuda_error cudaStreamCreateWithPriority(struct stream **stream, unsigned flags, int priority)
{
    enum cuda_error error = enter();
    if (error || !stream || flags > NON_BLOCKING)
        return leave(error ? error : CUDA_INVALID_VALUE);
    struct stream made = {flags, max_of(GREATEST_PRIORITY, min_of(priority, LEAST_PRIORITY))};
    *stream = handles_add_copy(&streams, &made, sizeof made);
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

enum cuda_error cudaStreamDestroy(struct stream *stream)
{
    enum cuda_error error = enter();
    if (error || !handles_remove(&streams, stream))
        return leave(error ? error : CUDA_INVALID_HANDLE);
    free(stream);
    return leave(CUDA_SUCCESS);
}

enum cuda_error cudaStreamSynchronize(const struct stream *stream)
{
    return leave(enter_stream(stream));
}

enum cuda_error cudaStreamQuery(const struct stream *stream)
{
    return cudaStreamSynchronize(stream);
}

enum cuda_error cudaStreamGetFlags(const struct stream *stream, int *flags)
{
    enum cuda_error error = cudaStreamQuery(stream);
    return error ? error : answer_with(flags, is_default(stream) ? 0 : (int)stream->flags);
}

enum cuda_error cudaStreamGetPriority(const struct stream *stream, int *priority)
{
    enum cuda_error error = cudaStreamQuery(stream);
    return error ? error : answer_with(priority, is_default(stream) ? 0 : stream->priority);
}

enum cuda_error cudaStreamIsCapturing(const struct stream *stream, int *status)
{
    enum cuda_error error = cudaStreamQuery(stream);
    return error ? error : answer_with(status, NOT_CAPTURING);
}

/** A stream's attributes are all hints about speed. */
enum cuda_error cudaStreamSetAttribute(const struct stream *stream)
{
    return cudaStreamQuery(stream);
}

enum cuda_error cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}

enum cuda_error cudaLaunchHostFunc(const struct stream *stream, void (*function)(void *),
                                   void *data)
{
    enum cuda_error error = function ? cudaStreamQuery(stream) : answer(CUDA_INVALID_VALUE);
    if (!error)
        function(data);
    return error;
}

enum cuda_error cudaStreamAddCallback(struct stream *stream,
                                      void (*callback)(struct stream *, enum cuda_error, void *),
                                      void *data, unsigned flags)
{
    if (!callback || flags)
        return answer(CUDA_INVALID_VALUE);
    enum cuda_error error = cudaStreamQuery(stream);
    if (error != CUDA_INVALID_HANDLE)
        callback(stream, error, data);
    return error;
}
