/**
 * @file
 * A mock of NVIDIA's driver that keeps account of memory, streams and captures, and runs nothing.
 * It is linked into a test, with -rdynamic and --wrap=dlopen, so the test can read its accounts.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { MOCK_LAUNCHES = 4096, MOCK_OBJECTS = 16 };

/** A kernel that was queued, or a node of a graph. */
struct mock_launch {
    char *memory; /**< the pointer at the start of its second argument, if it has one */
    struct mock_launch *parent;
    int blocks, shared_bytes;
};

/** A capture, and then its graph. */
struct mock_graph {
    unsigned long long id;
    int other_nodes; /**< that allocate, free or clear */
    int object_count;
    struct mock_object *objects[MOCK_OBJECTS];
};

/** A stream's handle points to one of these. Start it with just an ID, which is not 0. */
struct mock_stream {
    unsigned long long id;
    struct mock_graph *capture;
    struct mock_launch *last; /**< in the capture; copy it and `capture` to fork */
};

/** What the driver has done, and how it is to answer. */
extern struct mock {
    int allocations, frees, clears, attributes_set, events_recorded;
    int launch_count;
    struct mock_launch launches[MOCK_LAUNCHES]; /**< a ring */

    unsigned long long context;
    int gpu;        /**< the current one */
    bool busy;      /**< whether events are still waiting */
    bool capturing; /**< whether some thread is, in the global mode */
    size_t room;    /**< if not 0, the largest allocation that succeeds */
} mock;

/** The kinds of memory. The first few numbers are GPUs. */
enum { MOCK_MANAGED_ON_GPU_1 = 8, MOCK_PINNED_FOR_GPU_1, MOCK_PAGEABLE };

/** A new address in such memory. Nothing is there. */
char *mock_address(int kind);

/** Lets go of a graph's user objects. */
void mock_destroy_graph(struct mock_graph *graph);
