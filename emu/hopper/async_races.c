/**
 * @file
 * Compares accesses with the marks on their chunks. Two ordinary accesses are left to
 * checks/races.c, which tells the bytes of a chunk apart.
 */
#include "async_history.h"

#include "../checks/races.h"

#include <string.h>

static bool is_complete(const struct warp *w, int lane, const struct mark *earlier)
{
    if (earlier->actor == BY_THREAD) {
        struct thread other = {w->cluster->number, earlier->entry, earlier->thread % WARP_SIZE};
        return happens_before(other, earlier->time, w, lane);
    }
    if (earlier->entry == UNTRACKED || earlier->time <= w->order->seen->time[earlier->entry])
        return true;
    /* A flag carries no signals, so a warp that has read one may have heard from any other. */
    const struct cluster *c = w->cluster;
    for (uint32_t i = 0; w->order->seen->flags.count && i < c->launch->cluster_warps; i++)
        if (earlier->time <= c->warps[i].order->seen->time[earlier->entry])
            return true;
    return false;
}

static bool concerns(const struct mark *now, const struct mark *earlier)
{
    return earlier->in && (now->actor != BY_THREAD || earlier->actor != BY_THREAD);
}

static void compare_with_writer(struct warp *w, const struct mark *now, const struct mark *writer,
                                uint32_t offset, bool writes)
{
    bool by_thread = writer->actor == BY_THREAD;
    if (!is_complete(w, now->thread % WARP_SIZE, writer) ||
        (by_thread && writer->in->memory.asynchronous && is_copy_in_flight(w->cluster, offset)))
        report_async_race(w, now, writes, writer, true, offset);
    else if (by_thread && writer->time > w->cluster->async->fenced[writer->entry])
        report_missing_proxy_fence(w, now, writer, offset);
    if (!writes && (now->askew || writer->askew || now->swizzle != writer->swizzle))
        check_swizzles_agree(w, now, writer, offset);
}

/** A reader displaces an earlier one of its own entry, or else takes a free place, or any. */
static struct mark *place_for_reader(struct chunk *chunk, const struct mark *now)
{
    for (struct mark *reader = chunk->readers; reader < chunk->readers + READERS; reader++)
        if (!reader->in || reader->entry == now->entry)
            return reader;
    return &chunk->readers[now->entry % READERS];
}

void check_async_access(struct warp *w, const struct mark *mark, uint32_t offset, bool writes)
{
    if (!w->cluster->async)
        return;
    struct chunk *chunk = &w->cluster->async->chunks[offset / CHUNK_BYTES];
    if (concerns(mark, &chunk->writer))
        compare_with_writer(w, mark, &chunk->writer, offset, writes);
    if (!writes) {
        *place_for_reader(chunk, mark) = *mark;
        return;
    }
    for (const struct mark *reader = chunk->readers; reader < chunk->readers + READERS; reader++)
        if (concerns(mark, reader) && !is_complete(w, mark->thread % WARP_SIZE, reader))
            report_async_race(w, mark, true, reader, false, offset);
    chunk->writer = *mark;
    if (mark->actor != BY_THREAD) /* a thread may have written only a part of the chunk */
        memset(chunk->readers, 0, sizeof chunk->readers);
}

void check_against_async(struct warp *w, const struct access *a)
{
    struct mark mark = {a->in, w->order->now, .entry = (uint16_t)w->number};
    for (uint32_t rest = a->space == SPACE_SHARED ? a->lanes : 0; rest;) {
        int lane = pop_lane(&rest);
        mark.thread = (uint16_t)(w->number * WARP_SIZE + (uint32_t)lane);
        check_async_access(w, &mark, a->offsets[lane], a->kind != ACCESS_READ);
    }
}

void fence_async_proxy(struct warp *w)
{
    if (!w->cluster->async)
        return;
    uint32_t *fenced = w->cluster->async->fenced;
    for (uint32_t i = 0; i < w->cluster->launch->cluster_warps; i++)
        if (fenced[i] < w->order->seen->time[i])
            fenced[i] = w->order->seen->time[i];
    fenced[w->number] = w->order->now++;
}

void async_new_storage(struct cluster *c)
{
    const struct launch *l = c->launch;
    struct async_history *history = c->async = arena_allocate(&c->arena, sizeof *history);
    history->chunk_count = (size_t)l->shared_stride * l->cluster_blocks / CHUNK_BYTES;
    history->chunks = arena_allocate(&c->arena, history->chunk_count * sizeof(struct chunk));
    history->signals = arena_allocate(&c->arena, clock_entries(l) * sizeof(struct signal));
    history->fenced = arena_allocate(&c->arena, l->cluster_warps * sizeof(uint32_t));
}

void async_start_cluster(struct cluster *c)
{
    struct async_history *history = c->async;
    memset(history->chunks, 0, history->chunk_count * sizeof(struct chunk));
    memset(history->fenced, 0, c->launch->cluster_warps * sizeof(uint32_t));
    history->signal_count = 0;
    history->reported = false;
}
