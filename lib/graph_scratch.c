/**
 * @file
 * Which graph has which piece of memory.
 */
#include "graph_scratch.h"

#include "../host/gpu.h"
#include "driver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Values of CUstream_flags, CUstreamCaptureStatus and CUuserObject_flags. */
enum { NON_BLOCKING = 1, CAPTURE_ACTIVE = 1, NO_DESTRUCTOR_SYNC = 1 };

/** How far back a call looks for one whose memory it can share. Failing costs only a new piece. */
enum { MOST_ANCESTORS = 256 };

struct graph_scratch {
    struct graph_scratch *older;
    uint64_t context;
    unsigned long long capture; /**< its ID, which no other capture ever has */
    void *last_node;            /**< of the latest call that used the piece; null if unknown */
    struct piece piece;
    atomic_bool gone; /**< whether the graph is */
};

static struct graph_scratch *newest;
static atomic_bool some_are_gone;

/** Guards the list. It is held while a call is captured, which is rare and quick. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/** Where a stream is in its capture: its next node will depend on `last_nodes`. */
struct capture {
    unsigned long long id;
    void *graph;
    void *const *last_nodes;
    size_t count;
};

static bool read_capture(struct capture *c, void *stream, struct error *error)
{
    const struct edge_data *edges;
    int status = 0;
    if (!driver.capture_info || !driver.node_dependencies)
        return fail(error, "the NVIDIA driver is too old: to capture this call in a graph, it must "
                           "be for CUDA 12.3 or later");
    return gpu_succeeded(driver.capture_info(stream, &status, &c->id, &c->graph, &c->last_nodes,
                                             &edges, &c->count),
                         "to describe the capture", error) &&
           (status == CAPTURE_ACTIVE ||
            fail(error, "an earlier error has invalidated the stream's capture: end it"));
}

/** Adds to a set of nodes, as far as there is room. */
static void add_nodes(void **set, size_t *size, void *const *nodes, size_t count)
{
    for (size_t i = 0; i < count && *size < MOST_ANCESTORS; i++) {
        size_t place = 0;
        while (place < *size && set[place] != nodes[i])
            place++;
        if (place == *size)
            set[(*size)++] = nodes[i];
    }
}

/** A piece whose latest call the next node will follow. Streams fork and join: only edges tell. */
static struct graph_scratch *find_earlier(struct capture c, size_t bytes)
{
    void *ancestors[MOST_ANCESTORS], *parents[MOST_ANCESTORS];
    struct edge_data edges[MOST_ANCESTORS];
    size_t size = 0;
    add_nodes(ancestors, &size, c.last_nodes, c.count);
    for (size_t i = 0; i < size; i++) {
        for (struct graph_scratch *s = newest; s; s = s->older)
            if (s->capture == c.id && s->last_node == ancestors[i] && has_room(s->piece, bytes))
                return s;
        size_t count = MOST_ANCESTORS;
        if (driver.node_dependencies(ancestors[i], parents, edges, &count) == 0)
            add_nodes(ancestors, &size, parents, count);
    }
    return NULL;
}

/** The driver calls this on a thread of its own, where no CUDA function may be called. */
static void mark_gone(void *scratch)
{
    ((struct graph_scratch *)scratch)->gone = true;
    some_are_gone = true;
}

static void free_gone(const struct device *gpu, uint64_t context)
{
    some_are_gone = false;
    for (struct graph_scratch **link = &newest, *s; (s = *link);) {
        if (s->gone && s->context == context) {
            *link = s->older;
            gpu->release(gpu, s->piece.memory);
            free(s);
        } else {
            link = &s->older;
        }
    }
}

/** On a stream of its own, since whatever the caller's is given goes into the graph. */
static bool new_piece_now(struct piece *piece, const struct target *target, size_t bytes,
                          struct error *error)
{
    struct device aside = target->device;
    if (!gpu_succeeded(driver.create_stream(&aside.stream, NON_BLOCKING), "to make a stream",
                       error))
        return false;
    free_gone(&aside, target->context);
    bool ok = new_piece(piece, &aside, bytes, error) && aside.finish(&aside, error);
    driver.destroy_stream(aside.stream);
    return ok;
}

static bool give_to_graph(struct graph_scratch *s, void *graph, struct error *error)
{
    void *object;
    int status = driver.create_user_object(&object, s, mark_gone, 1, NO_DESTRUCTOR_SYNC);
    if (status == 0) {
        status = driver.graph_retain(graph, object, 1, 0);
        driver.release_user_object(object, 1);
    } else {
        mark_gone(s);
    }
    return gpu_succeeded(status, "to give the graph its workspace", error);
}

static struct graph_scratch *new_scratch(struct capture c, const struct target *target,
                                         size_t bytes, struct error *error)
{
    struct graph_scratch *s = calloc(1, sizeof *s);
    if (!(s ? new_piece_now(&s->piece, target, bytes, error) : out_of_memory(error)) || !s) {
        free(s);
        return NULL;
    }
    s->older = newest, s->context = target->context, s->capture = c.id;
    newest = s;
    return give_to_graph(s, c.graph, error) ? s : NULL;
}

bool take_for_graph(struct graph_scratch **taken, struct piece *piece, const struct target *target,
                    size_t bytes, struct error *error)
{
    struct capture c = {0};
    pthread_mutex_lock(&lock);
    if (read_capture(&c, target->device.stream, error) &&
        ((*taken = find_earlier(c, bytes)) || (*taken = new_scratch(c, target, bytes, error)))) {
        *piece = (*taken)->piece;
        return true;
    }
    pthread_mutex_unlock(&lock);
    return false;
}

void return_for_graph(struct graph_scratch *s, const struct target *target)
{
    struct capture c = {0};
    struct error ignored;
    bool known = read_capture(&c, target->device.stream, &ignored) && c.count == 1;
    s->last_node = known ? c.last_nodes[0] : NULL;
    pthread_mutex_unlock(&lock);
}

void free_for_graphs(const struct target *target)
{
    if (some_are_gone && pthread_mutex_trylock(&lock) == 0) { /* or else a later call will */
        free_gone(&target->device, target->context);
        pthread_mutex_unlock(&lock);
    }
}
