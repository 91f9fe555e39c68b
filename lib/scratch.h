/**
 * @file
 * The device memory that one call works in: Stream-K's flags, and then the workspace.
 *
 * Allocating, clearing and freeing it would take longer than the launches do. A stream runs its
 * calls in order, so they can all use one piece, which is kept. A captured call runs whenever its
 * graph is launched, so its piece belongs to the graph: see graph_scratch.h.
 */
#pragma once
#include "target.h"

/** What a call needs, and then what it was given. */
struct scratch {
    size_t bytes; /**< of workspace; may be 0 */
    bool has_flags;

    char *workspace;
    char *flags; /**< if asked for, KEPT_FLAG_BYTES of zeros, which must be left as zeros */

    /* Where they came from. One at most is not null. */
    struct stream_scratch *of_stream;
    struct graph_scratch *of_graph;
    char *allocated;
};

/** Finds the memory. No other call can queue work in it until return_scratch(). */
bool take_scratch(struct scratch *scratch, const struct target *target, struct error *error);

/** Ends a take_scratch() that succeeded, once the call's work is queued. */
void return_scratch(const struct scratch *scratch, const struct target *target);
