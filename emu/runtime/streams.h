/**
 * @file
 * Streams and events, as the rest of the runtime needs them.
 */
#pragma once
#include "cuda_types.h"

/** An error unless the stream is a default one or alive. Hold the runtime's lock. */
enum cuda_error check_stream(const struct stream *stream);

/** enter(), for a call that takes a stream. */
enum cuda_error enter_stream(const struct stream *stream);

/** Destroys every stream. Hold the runtime's lock. */
void reset_streams(void);

/** Destroys every event. Hold the runtime's lock. */
void reset_events(void);
