/**
 * @file
 * The scratch memory of calls that are captured in a CUDA graph.
 *
 * A graph may be launched on any stream, beside any other work, so it cannot use a stream's memory.
 * Nodes that allocate and clear would slow each launch, and a graph that allocates cannot be cloned
 * or made a child. So the memory is made during the capture, outside the graph, and a user object
 * tells when the graph and all that were made from it are gone. Calls that the graph runs one after
 * another share it.
 */
#pragma once
#include "piece.h"
#include "target.h"

/** One piece of one graph's. */
struct graph_scratch;

/** Gives the call that the target's stream is capturing a piece, and locks it. */
bool take_for_graph(struct graph_scratch **taken, struct piece *piece, const struct target *target,
                    size_t bytes, struct error *error);

/** Unlocks it. */
void return_for_graph(struct graph_scratch *scratch, const struct target *target);

/** Frees the memory of any graphs that have gone. The target's stream must not be capturing. */
void free_for_graphs(const struct target *target);
