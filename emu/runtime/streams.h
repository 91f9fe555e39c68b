/**
 * @file
 * Streams, events and captures, as the rest of the runtime needs them. Hold the runtime's lock.
 */
#pragma once
#include "graph.h"

/** A stream. A handle is its address, except for the default ones. */
struct stream {
    struct emu_stream_name name;
    uint64_t id; /**< no other stream ever has it, even after a reset */
    int priority;
    bool refused_query; /**< for query() */
    struct position at;
    struct capture *capture; /**< the one that it is in, or NULL */
    struct edges leaves;     /**< in a capture: what its next node will depend on */
};

/** Whether this thread is inside a call for which stream 0 is the per-thread one. */
extern _Thread_local bool per_thread_call;

/** The stream that a handle stands for, or NULL. */
struct stream *find_stream(const struct stream *handle);

/** enter(), for a call that takes a stream, which it replaces by what that stands for. */
enum cuda_error enter_stream(struct stream **stream);

/** Before a stream that is not capturing is used: it waits for those that it must. */
enum cuda_error begin_turn(struct stream *stream);

/** After that: those that must wait for it will. */
void end_turn(const struct stream *stream);

/** Puts work in a stream, or in its capture. The caller still owns what the work does. */
enum cuda_error enqueue(struct stream *stream, const struct work *work, bool awaited);

/** Destroys every stream. */
void reset_streams(void);

/** events.c: whether an event is alive. */
bool is_event(const struct event *event);

/** events.c: makes an event stand for a position. */
void record_event(struct event *event, const struct position *at);

/** events.c: puts a position after an event. */
void follow_event(struct position *at, const struct event *event);

/** events.c: destroys every event. */
void reset_events(void);

/** capture.c: makes some work the next node of a capturing stream. */
enum cuda_error capture_work(struct stream *stream, const struct work *work);

/** capture.c: a number that no other capture has had. */
uint64_t id_of_capture(const struct capture *capture);

/** capture.c: the capture that has this number, or NULL if it has ended. */
struct capture *find_capture(uint64_t id);

/** capture.c: makes a stream wait for some of a capture's nodes, which brings it into that capture.
 */
enum cuda_error join_capture(struct stream *stream, struct capture *capture,
                             const struct edges *leaves);

/** capture.c: takes a stream that is about to be destroyed out of any capture. */
void leave_capture(struct stream *stream);

/** capture.c: refuses a capturing stream's wait for an event that was recorded outside the capture.
 */
enum cuda_error refuse_outside_event(struct capture *capture);

/** capture.c: refuses a call that waits for captured work, or asks about it. Returns `error`. */
enum cuda_error refuse_wait_in_capture(struct capture *capture, const char *call,
                                       enum cuda_error error);

/** capture.c: an error if a blocking stream is capturing, so that the legacy stream cannot be used.
 */
enum cuda_error check_legacy_use(void);

/** capture.c: an error if the capture modes forbid this thread a call that a graph would not
 * replay. */
enum cuda_error check_unsafe_call(const char *call);

/** capture.c: an error if this thread cannot wait for the whole device, since part of it is
 * capturing. */
enum cuda_error check_device_wait(void);
