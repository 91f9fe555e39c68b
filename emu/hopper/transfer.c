/**
 * @file
 * Moves a bulk copy's bytes, at once. The part of a box that is outside its tensor is filled on the
 * way in, and dropped on the way out.
 */
#include "transfer.h"

#include "../checks/findings.h"
#include "../checks/observers.h"
#include "../checks/profile.h"
#include "../checks/races.h"
#include "../checks/taint.h"

#include <string.h>

/** The part of one of a box's rows that is inside the tensor. */
struct row {
    uint32_t first, end; /* bytes of the row */
    uint8_t *bytes;      /* where `first` is */
    uint8_t *written;    /* which of those have values (memory.h), or NULL */
    struct access access;
};

struct access locate_bytes(const struct transfer *t, uint64_t address, enum access_kind kind,
                           uint32_t bytes)
{
    struct addresses addresses;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        addresses.low[lane] = (uint32_t)address;
        addresses.high[lane] = (uint32_t)(address >> 32);
    }
    struct access a;
    locate(t->w, t->in, &addresses, lane_bit[t->lane], kind, bytes, &a);
    return a;
}

static uint32_t clamp(int64_t value, uint32_t most)
{
    return value < 0 ? 0 : value > most ? most : (uint32_t)value;
}

/** Narrows a row to the tensor, and returns the address of what is left. */
static uint64_t clip(const struct transfer *t, uint32_t number, struct row *row)
{
    const struct tensor_map *map = &t->map;
    int64_t element = (int64_t)map->strides[0], start = t->corner[0] * element;
    row->first = clamp(-start, t->row_bytes);
    row->end =
        map->rank ? clamp((int64_t)map->sizes[0] * element - start, t->row_bytes) : t->row_bytes;
    uint64_t address = map->address + (uint64_t)(start + row->first);
    for (int i = 1; i < map->rank; i++) {
        uint32_t taken = (uint32_t)ceil_div(map->box[i], map->steps[i]);
        int64_t index = t->corner[i] + (int64_t)(number % taken) * map->steps[i];
        number /= taken;
        if (index < 0 || (uint64_t)index >= map->sizes[i])
            row->end = row->first;
        address += (uint64_t)index * map->strides[i];
    }
    return address;
}

/** An H100 clips a load to the element, but a store only to the chunk. */
static void warn_of_spill(const struct transfer *t, uint32_t bytes)
{
    struct cluster *c = t->w->cluster;
    if (!c->launch->checked || !is_news(c, t->in, NULL, c->number, 0))
        return;
    file_draft(
        c, &(struct draft){EMU_OUT_OF_BOUNDS, EMU_WARNING, t->in->site,
                           phrase("the bulk copy of %s writes %u bytes past the end of its "
                                  "tensor's row, because the TMA stores 16 bytes at a time",
                                  thread_phrase(c->launch, thread_in(t->w, t->lane)).text, bytes),
                           .mend = "make the row a multiple of 16 bytes, or keep nothing in "
                                   "the padding that follows it"});
}

/** In global memory, the race checker takes a row for an access by the copy's thread. */
static void find_row(const struct transfer *t, uint32_t number, enum access_kind kind,
                     struct row *row)
{
    uint64_t address = clip(t, number, row);
    if (row->first >= row->end)
        return;
    uint32_t bytes = row->end - row->first;
    if (kind == ACCESS_WRITE && bytes % CHUNK_BYTES) {
        warn_of_spill(t, CHUNK_BYTES - bytes % CHUNK_BYTES);
        bytes = (uint32_t)round_up(bytes, CHUNK_BYTES);
    }
    struct access *a = &row->access;
    *a = locate_bytes(t, address, kind, bytes);
    row->bytes = a->memory + a->offsets[t->lane];
    row->written = a->allocation && a->allocation->written
                       ? a->allocation->written + a->origin + a->offsets[t->lane]
                       : NULL;
    if (a->space != SPACE_GLOBAL)
        return;
    if (t->w->order)
        check_races(t->w, a);
    if (t->w->cluster->tallies)
        profile_bulk_row(t->w, a);
}

/** How many bytes of the chunk at some byte of a row are inside the tensor. They come first. */
static uint32_t bytes_inside(const struct row *row, uint32_t byte)
{
    return byte < row->first ? 0 : clamp((int64_t)row->end - byte, CHUNK_BYTES);
}

/** A swizzled tile's rows are as long as the swizzle's span, even if the box's are shorter. */
static uint32_t pitch_of(const struct transfer *t)
{
    return t->map.swizzle ? swizzle_span(t->map.swizzle) : t->row_bytes;
}

/** A tile in the cluster's shared memory. */
struct tile {
    uint32_t block, address; /* where its block's memory starts, and where it does in that */
    struct mark mark;
};

static struct tile find_tile(const struct transfer *t, uint64_t address, enum access_kind kind,
                             struct mark mark)
{
    uint32_t bytes = t->rows * pitch_of(t), period = swizzle_period(t->map.swizzle);
    uint32_t offset = locate_bytes(t, address, kind, bytes).offsets[t->lane];
    uint32_t within = offset % t->w->cluster->launch->shared_stride;
    mark.swizzle = t->map.swizzle;
    /* A box of a few rows may be one slice of a tile that does start on the boundary. */
    mark.askew = mark.swizzle && bytes >= period && within % period;
    return (struct tile){offset - within, within, mark};
}

static uint32_t chunk_of(const struct transfer *t, const struct tile *tile, uint32_t row,
                         uint32_t byte)
{
    return tile->block + swizzled(t->map.swizzle, tile->address + row * pitch_of(t) + byte, 0);
}

/** A tensor of tf32 is f32 in global memory, and is rounded to nearest even on the way in. */
static void round_to_tf32(uint8_t *chunk, uint32_t bytes)
{
    enum { DROPPED = 0x1fff, INFINITE = 0x7f800000, NAN_BITS = 0x7fffe000 };
    for (uint32_t word, i = 0; i < bytes; i += sizeof word) {
        memcpy(&word, chunk + i, sizeof word);
        if ((word & INT32_MAX) <= INFINITE)
            word = (word + DROPPED / 2 + (word >> 13 & 1)) & ~(uint32_t)DROPPED;
        else
            word = NAN_BITS;
        memcpy(chunk + i, &word, sizeof word);
    }
}

static void load_chunk(const struct transfer *t, const struct tile *tile, const struct row *row,
                       uint32_t byte, uint32_t place)
{
    enum { NAN_FILL = 0x7ff7 }; /* repeated, it is a NaN in every format */
    struct cluster *c = t->w->cluster;
    uint32_t inside = bytes_inside(row, byte), skipped = byte - row->first;
    uint16_t chunk[CHUNK_BYTES / 2];
    for (int i = 0; i < CHUNK_BYTES / 2; i++)
        chunk[i] = t->map.fills_nan ? NAN_FILL : 0;
    if (inside)
        memcpy(chunk, row->bytes + skipped, inside);
    if (t->map.type >= TENSOR_TF32)
        round_to_tf32((uint8_t *)chunk, inside);
    check_async_access(t->w, &tile->mark, place, true);
    memcpy(c->shared + place, chunk, CHUNK_BYTES);

    uint8_t *shadow = shared_shadow(c);
    if (!shadow)
        return;
    memset(shadow + place, 0, CHUNK_BYTES);
    for (uint32_t i = 0; i < inside && row->written; i++)
        shadow[place + i] = (uint8_t)~row->written[skipped + i];
    if (inside && row->access.space == SPACE_SHARED) {
        uint32_t source = row->access.offsets[t->lane] + skipped;
        check_async_access(t->w, &tile->mark, source, false);
        memmove(shadow + place, shadow + source, CHUNK_BYTES);
    }
}

void copy_in(const struct transfer *t, uint64_t tile_address, uint64_t mbarrier)
{
    struct access barrier = locate_bytes(t, mbarrier, ACCESS_READ, sizeof(uint64_t));
    observe_access(t->w, &barrier);
    struct mbarrier *m = mbarrier_at(t->w, &barrier, t->lane);
    struct tile tile =
        find_tile(t, tile_address, ACCESS_WRITE, mark_copy_in(t->w, t->in, t->lane, m));
    for (uint32_t number = 0; number < t->rows; number++) {
        struct row row;
        find_row(t, number, ACCESS_READ, &row);
        for (uint32_t byte = 0; byte < t->row_bytes; byte += CHUNK_BYTES)
            load_chunk(t, &tile, &row, byte, chunk_of(t, &tile, number, byte));
    }
    change_mbarrier(t->w->cluster, m, 0, -(int64_t)t->rows * t->row_bytes);
}

void copy_out(const struct transfer *t, uint64_t tile_address)
{
    struct cluster *c = t->w->cluster;
    struct tile tile = find_tile(t, tile_address, ACCESS_READ, mark_copy_out(t->w, t->in, t->lane));
    for (uint32_t number = 0; number < t->rows; number++) {
        struct row row;
        find_row(t, number, ACCESS_WRITE, &row);
        for (uint32_t byte = row.first; byte < row.end; byte += CHUNK_BYTES) {
            uint32_t place = chunk_of(t, &tile, number, byte);
            uint32_t origin = shared_origin(c, place, bytes_inside(&row, byte));
            check_async_access(t->w, &tile.mark, place, false);
            if (origin)
                report_uninitialized(t->w, t->in, t->lane, origin, "a global store");
            memcpy(row.bytes + byte - row.first, c->shared + place, CHUNK_BYTES);
        }
        if (row.first < row.end && row.written)
            memset(row.written, 0xff, row.end - row.first);
    }
    c->progressed = true;
}
