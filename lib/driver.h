/**
 * @file
 * The functions of CUDA's driver API that the library needs, beyond a launcher's in host/gpu.c.
 */
#pragma once
#include "../common/error.h"

/** CUgraphEdgeData. It is never read, but a query that has no room for it may be refused. */
struct edge_data {
    unsigned char bytes[8];
};

/** Each returns a CUresult. */
struct driver {
    int (*context_id)(void *context, unsigned long long *id);
    int (*context_device)(int *ordinal);
    int (*device_attribute)(int *value, int attribute, int ordinal);
    int (*pointer_attributes)(unsigned count, const int *attributes, void **values, const void *);
    /** Unlike memory from a stream's pool, this is freed when its context ends. */
    int (*allocate)(char **memory, size_t bytes);

    int (*create_stream)(void **stream, unsigned flags);
    int (*destroy_stream)(void *stream);
    int (*stream_id)(void *stream, unsigned long long *id);
    int (*create_event)(void **event, unsigned flags);
    int (*record_event)(void *event, void *stream);
    int (*query_event)(void *event);

    int (*is_capturing)(void *stream, int *status);
    int (*exchange_capture_mode)(int *mode);
    int (*create_user_object)(void **object, void *data, void (*destroy)(void *), unsigned count,
                              unsigned flags);
    int (*release_user_object)(void *object, unsigned count);
    int (*graph_retain)(void *graph, void *object, unsigned count, unsigned flags);
    /* These two came with CUDA 12.3, and are null before it. */
    int (*capture_info)(void *stream, int *status, unsigned long long *id, void **graph,
                        void *const **last_nodes, const struct edge_data **, size_t *count);
    int (*node_dependencies)(void *node, void **nodes, struct edge_data *, size_t *count);
};

/** Ready once open_driver() has succeeded. */
extern struct driver driver;

/** Finds them. Call gpu_open() first. */
bool open_driver(struct error *error);
