/**
 * @file
 * The scratch memory that is kept for streams.
 *
 * CUDA does not say when a stream is destroyed, and its handle must not be used afterwards. So only
 * an event can tell that a stream has finished with its memory. But recording one costs each call
 * time, and most programs have a few streams. So the first few keep their memory for good, and
 * record nothing. Later streams record an event, and take over the memory of those that are idle.
 */
#pragma once
#include "piece.h"
#include "target.h"

/** For each context: so many streams keep their memory for good, of so many that have some. */
enum { LASTING_STREAMS = 8, KEPT_STREAMS = 16 };

/** One stream's. */
struct stream_scratch;

/**
 * Gives the target's stream a piece with room for a workspace, and locks it. `taken` is left null
 * if all that may be kept belongs to streams that are busy.
 */
bool take_for_stream(struct stream_scratch **taken, struct piece *piece,
                     const struct target *target, size_t bytes, struct error *error);

/** Unlocks it. */
void return_for_stream(struct stream_scratch *scratch, const struct target *target);
