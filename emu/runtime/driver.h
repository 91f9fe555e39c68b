/**
 * @file
 * What the calls of the driver API share. Each is a thin layer over the runtime's own, and the two
 * have the same handles, so a program may mix them. A CUdeviceptr is taken as the pointer that it
 * is.
 */
#pragma once
#include "calls.h"
#include "fatbin.h"
#include "work.h"

/** Begins a call, which from here leaves nothing for cudaGetLastError(). It takes no lock. */
void begin_driver_call(void);

/** Ends it, and turns a cudaError_t into a CUresult. Most have the same number. */
enum cuda_error end_driver_call(enum cuda_error error);

/** Whether cuInit() has been called, or the runtime, which calls it. */
bool driver_is_ready(void);

/** A CUcontext points to one of these. */
struct context;

/** This thread's context, or NULL if it has none that is alive. */
struct context *current_context(void);

/** The error of a call that lacks one. */
enum cuda_error lack_of_context(void);

/** The context that a stream or an allocation counts as part of: this thread's, or the primary. */
struct context *owning_context(void);

/** Whether a stream's handle leads to a context. A default stream needs the thread to have one. */
bool leads_to_context(const struct stream *stream);

/** A whole call, which works out `result` if `possible`, and otherwise lacks a context. */
#define DRIVER_CALL_IF(possible, result)                                                           \
    (begin_driver_call(), end_driver_call(!driver_is_ready() ? CUDA_NOT_INITIALIZED                \
                                          : (possible)       ? (result)                            \
                                                             : lack_of_context()))

/** One that needs only cuInit(). */
#define DRIVER_CALL(result) DRIVER_CALL_IF(true, result)

/** One that needs a current context. */
#define IN_CONTEXT(result) DRIVER_CALL_IF(current_context(), result)

/** One that takes its context from a stream. */
#define IN_STREAM(stream, result) DRIVER_CALL_IF(leads_to_context(stream), result)

/** Works out `result` under the runtime's lock. */
#define LOCKED(result) (enter(), leave(result))

/** Gives back a value through a pointer that the program passed. */
#define GIVE(to, value)                                                                            \
    ((enum cuda_error)((to) ? (*(to) = (value), CUDA_SUCCESS) : CUDA_INVALID_VALUE))

/**
 * driver_images.c: copies the code out of PTX, a cubin or a fat binary. Its `ptx` ends in a NUL.
 * Hold the lock.
 * @param bytes SIZE_MAX if the program has not said
 */
enum cuda_error read_image(const void *image, size_t bytes, struct fatbin *code);

/** driver_images.c: likewise, from a file. */
enum cuda_error read_image_file(const char *path, struct fatbin *code);

/** driver_images.c: empties the logs that a list of CUjit_option asks for. */
enum cuda_error take_jit_options(unsigned count, const int *options, void **values);

/** CUDA_MEMCPY3D's description of one end of a copy. */
struct copy_end {
    struct extent position;
    size_t level;
    int type;
    void *host, *device, *array, *reserved;
    size_t pitch, height;
};

/** CUDA_MEMCPY3D. */
struct driver_copy {
    struct copy_end from, to;
    struct extent size;
};

/** driver_copies.c: the runtime's form of such a request. */
enum cuda_error translate_copy(const struct driver_copy *copy, struct copy_3d *request);
