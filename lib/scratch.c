/**
 * @file
 * Where a call's scratch memory comes from.
 */
#include "scratch.h"

#include "../host/gpu.h"
#include "driver.h"
#include "graph_scratch.h"
#include "stream_scratch.h"

/** Memory for this call alone, which is allocated and freed in the order of the stream. */
static bool allocate_for_call(struct scratch *s, const struct device *device, struct error *error)
{
    size_t flag_bytes = s->has_flags ? KEPT_FLAG_BYTES : 0;
    if (!device->allocate(device, &s->allocated, flag_bytes + s->bytes, error))
        return false;
    if (s->has_flags && !device->clear(device, s->allocated, flag_bytes, error)) {
        device->release(device, s->allocated);
        return false;
    }
    s->flags = s->has_flags ? s->allocated : NULL;
    s->workspace = s->allocated + flag_bytes;
    return true;
}

/** Leaves `piece` empty if none can be kept. */
static bool take_piece(struct scratch *s, struct piece *piece, const struct target *target,
                       struct error *error)
{
    int capturing = 0;
    if (!gpu_succeeded(driver.is_capturing(target->device.stream, &capturing),
                       "to look at the stream", error))
        return false;
    if (capturing)
        return take_for_graph(&s->of_graph, piece, target, s->bytes, error);
    free_for_graphs(target);
    return s->bytes > MOST_KEPT_BYTES - KEPT_FLAG_BYTES ||
           take_for_stream(&s->of_stream, piece, target, s->bytes, error);
}

bool take_scratch(struct scratch *s, const struct target *target, struct error *error)
{
    struct piece piece = {0};
    if (s->bytes == 0 && !s->has_flags)
        return true;
    if (!target->replaced && !take_piece(s, &piece, target, error))
        return false;
    if (!piece.memory)
        return allocate_for_call(s, &target->device, error);
    s->flags = s->has_flags ? piece.memory : NULL;
    s->workspace = piece.memory + KEPT_FLAG_BYTES;
    return true;
}

void return_scratch(const struct scratch *s, const struct target *target)
{
    if (s->of_stream)
        return_for_stream(s->of_stream, target);
    else if (s->of_graph)
        return_for_graph(s->of_graph, target);
    else if (s->allocated)
        target->device.release(&target->device, s->allocated);
}
