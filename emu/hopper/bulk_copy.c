/**
 * @file
 * cp.async.bulk and cp.reduce.async.bulk, with a tensor map or without: their operands and the
 * rules for those; their groups; and the proxy fence.
 */
#include "../instructions/family.h"
#include "../machine/bounds.h"
#include "../machine/findings.h"
#include "../ptx/decoding.h"
#include "transfer.h"

#include <string.h>

enum { TILE_ALIGNMENT = 128 };

/** A copy's inputs. FAR is its tensor map, or else the end of it that is not the tile. */
enum { TILE, FAR, MBARRIER, MASK, SIZE, CORNER = SIZE, MOST_INPUTS = CORNER + TENSOR_MAX_RANK };

/** A copy, as its `details`. */
struct bulk_copy {
    int64_t offsets[MBARRIER + 1];
    enum space far_space;
    int rank; /* 0 if it has no tensor map */
    bool inward, multicast, reduces;
    struct atomic reduction; /* a tensor map gives the type */
};

static _Noreturn void refuse(const struct transfer *t, enum emu_kind kind, struct phrase does)
{
    enum emu_status status = kind == EMU_MISALIGNED      ? EMU_MISALIGNED_ADDRESS
                             : kind == EMU_NOT_SUPPORTED ? EMU_UNSUPPORTED
                                                         : EMU_ILLEGAL_INSTRUCTION;
    report_fault(t->w, t->in, t->lane, kind, status, does.text);
}

static uint32_t word_input(const struct transfer *t, int input)
{
    return operand_row(t->w, t->in, input)[t->lane];
}

static uint64_t address_input(const struct transfer *t, int input)
{
    const struct bulk_copy *copy = t->in->details;
    uint64_t address =
        read_lane(t->w, t->in->operands[input], t->lane) + (uint64_t)copy->offsets[input];
    return input != FAR || copy->far_space == SPACE_SHARED
               ? in_window(SHARED_WINDOW, (uint32_t)address)
               : address;
}

static void demand_alignment(const struct transfer *t, uint64_t address, uint32_t alignment,
                             const char *what)
{
    if (address % alignment == 0)
        return;
    report_fault_and_fix(
        t->w, t->in, t->lane, EMU_MISALIGNED, EMU_MISALIGNED_ADDRESS,
        phrase("gives a bulk copy %s %u bytes past a %u-byte boundary; it needs %u-byte alignment",
               what, (unsigned)(address % alignment), alignment, alignment)
            .text,
        address >> 32 == SHARED_WINDOW
            ? "a shared array starts wherever those before it end, and a dynamic one follows the "
              "static ones: declare it with __align__, and keep each tile's offset a multiple too"
            : NULL);
}

static void read_tensor_map(struct transfer *t, int rank)
{
    uint64_t address = address_input(t, FAR);
    struct access a = locate_one(t->w, t->in, t->lane, address, ACCESS_READ, TENSOR_MAP_BYTES);
    if (a.space != SPACE_GLOBAL && a.space != SPACE_PARAMETER)
        refuse(t, EMU_OUT_OF_BOUNDS,
               phrase("gives a bulk copy a tensor map in %s memory; it must be a const "
                      "__grid_constant__ parameter, or in constant or global memory",
                      a.space == SPACE_LOCAL ? "local" : "shared"));
    demand_alignment(t, address, TENSOR_MAP_ALIGNMENT, "a tensor map");
    struct stored_map stored;
    memcpy(&stored, a.memory + a.offsets[t->lane], sizeof stored);
    t->map_address = address;
    const char *fault = unpack_tensor_map(&stored, &t->map);
    if (fault && stored.last_edit - EDITED_MAP < TENSOR_MAP_BYTES)
        refuse(t, EMU_OUT_OF_BOUNDS,
               phrase("gives a bulk copy a tensor map that tensormap.replace has left as "
                      "cuTensorMapEncodeTiled() would not: %s",
                      fault));
    if (fault)
        refuse(t, EMU_UNINITIALIZED,
               phrase("gives a bulk copy a tensor map that cuTensorMapEncodeTiled() did not make"));
    if (t->map.rank != rank)
        refuse(t, EMU_OUT_OF_BOUNDS,
               phrase("gives %d coordinates for a tensor map of rank %d", rank, t->map.rank));
    if (t->map.interleave)
        refuse(t, EMU_NOT_SUPPORTED,
               phrase("uses an interleaved tensor map, which the emulator does not implement"));
}

/** The manual's table of the types that each reduction has in global memory. */
static unsigned types_for(enum atomic_operation operation)
{
    const unsigned halves = 1 << PTX_F16 | 1 << PTX_BF16;
    const unsigned integers = 1 << PTX_U32 | 1 << PTX_S32 | 1 << PTX_U64 | 1 << PTX_S64;
    switch (operation) {
    case ATOMIC_ADD: return (integers & ~(1U << PTX_S64)) | halves | TYPES_REAL;
    case ATOMIC_MIN:
    case ATOMIC_MAX: return integers | halves;
    case ATOMIC_INC:
    case ATOMIC_DEC: return 1 << PTX_U32;
    default: return integers | 1 << PTX_B32 | 1 << PTX_B64;
    }
}

/** ptxas cannot check a tensor's type. The two kinds of f32 differ in just this use of them. */
static void describe_reduction(struct transfer *t)
{
    t->reduction.type = type_of_tensor(&t->map);
    t->reduction.flushes = t->map.type == TENSOR_F32_FTZ || t->map.type == TENSOR_TF32_FTZ;
    if (!type_in(t->reduction.type, types_for(t->reduction.operation)))
        report_fault_and_fix(t->w, t->in, t->lane, EMU_OUT_OF_BOUNDS, EMU_ILLEGAL_INSTRUCTION,
                             "reduces into a tensor whose type does not have that operation",
                             "there is no reduction of 8-bit or 16-bit integers, no minimum or "
                             "maximum of f32 or f64, and inc and dec are for u32 alone");
}

static void describe_box(struct transfer *t, const struct bulk_copy *copy)
{
    read_tensor_map(t, copy->rank);
    if (copy->reduces)
        describe_reduction(t);
    t->row_bytes = t->map.box[0] * (uint32_t)t->map.strides[0];
    for (int i = 0; i < copy->rank; i++) {
        t->corner[i] = (int32_t)word_input(t, CORNER + i);
        t->rows *= i ? (uint32_t)ceil_div(t->map.box[i], t->map.steps[i]) : 1;
        if (t->corner[i] < 0 && !copy->inward)
            refuse(t, EMU_OUT_OF_BOUNDS,
                   phrase("stores a box at coordinate %d; only a load may start before its tensor",
                          t->corner[i]));
    }
    demand_alignment(t, (uint64_t)t->corner[0] * t->map.strides[0], CHUNK_BYTES,
                     "a box that starts");
    demand_alignment(t, address_input(t, TILE), TILE_ALIGNMENT, "a shared tile that starts");
}

static void describe_row(struct transfer *t)
{
    t->map.address = address_input(t, FAR);
    t->row_bytes = word_input(t, SIZE);
    demand_alignment(t, t->map.address, CHUNK_BYTES, "an address");
    demand_alignment(t, address_input(t, TILE), CHUNK_BYTES, "a shared address");
    if (t->row_bytes % CHUNK_BYTES)
        refuse(t, EMU_MISALIGNED,
               phrase("gives a bulk copy a size of %u bytes, which is not a multiple of %d",
                      t->row_bytes, CHUNK_BYTES));
}

/** Each block in the mask gets the bytes, and the signal, at the same addresses of its own. */
static void multicast(struct transfer *t)
{
    const struct launch *l = t->w->cluster->launch;
    uint32_t mask = word_input(t, MASK) & UINT16_MAX;
    if (mask >> l->cluster_blocks)
        refuse(t, EMU_OUT_OF_BOUNDS,
               phrase("multicasts with the mask %#x, and its cluster has %u block%s", mask,
                      l->cluster_blocks, l->cluster_blocks == 1 ? "" : "s"));
    while (mask) {
        uint32_t rank = (uint32_t)pop_lane(&mask);
        copy_in(t, address_in_block(l, address_input(t, TILE), rank),
                address_in_block(l, address_input(t, MBARRIER), rank));
    }
}

/** Whether one of some other lanes asks for the very same copy. */
static bool has_double(const struct transfer *t, uint32_t others)
{
    for (int i = 0; i < t->in->operand_count; i++) {
        uint64_t mine = read_lane(t->w, t->in->operands[i], t->lane);
        for (uint32_t rest = others; rest; rest &= rest - 1)
            if (read_lane(t->w, t->in->operands[i], first_lane(rest)) != mine)
                others &= ~lane_bit[first_lane(rest)];
    }
    return others;
}

static void run_copy(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    const struct bulk_copy *copy = in->details;
    for (uint32_t done = 0; lanes;) {
        struct transfer t = {w, in, pop_lane(&lanes), .rows = 1, .reduction = copy->reduction};
        /* A whole warp may issue one store, which is no more a race than its storing one word. */
        if (!copy->inward && !copy->reduces && has_double(&t, done))
            continue;
        done |= lane_bit[t.lane];
        if (copy->rank)
            describe_box(&t, copy);
        else
            describe_row(&t);
        if (!t.row_bytes)
            continue;
        if (!copy->inward)
            copy_out(&t, address_input(&t, TILE));
        else if (copy->multicast)
            multicast(&t);
        else
            copy_in(&t, address_input(&t, TILE), address_input(&t, MBARRIER));
    }
}

static void read_place(struct decoder *d, struct bulk_copy *copy, struct operand *inputs, int input)
{
    if (input == FAR && copy->rank) { /* [map, {coordinates}] */
        lex_expect(&d->lexer, "[");
        inputs[FAR] = read_source(d, PTX_U64);
        read_sources(d, PTX_S32, copy->rank, inputs + CORNER);
        lex_expect(&d->lexer, "]");
        accept_mark(d, ",");
        return;
    }
    struct address address = read_address(d);
    inputs[input] = address.base;
    copy->offsets[input] = address.offset;
}

static void take_shape_of_copy(struct decoder *d, struct bulk_copy *copy)
{
    if (take(d, ".tensor")) {
        copy->rank = 1 + take_one_of(d, ".1d.2d.3d.4d.5d");
        take(d, ".tile");
    }
    take(d, ".L2::cache_hint");
}

static void take_reduction(struct decoder *d, struct bulk_copy *copy)
{
    struct atomic *how = &copy->reduction;
    how->operation = take_atomic_operation(d, ATOMIC_XOR);
    how->in_global = !copy->inward; /* the manual has add.f32 flush subnormals; a card keeps them */
    take(d, ".noftz");
    if (!copy->rank)
        how->type = take_type(d, types_for(how->operation));
}

static void decode_copy(struct decoder *d)
{
    struct bulk_copy *copy = decoder_allocate(d, sizeof *copy);
    take_shape_of_copy(d, copy);
    copy->inward = take(d, ".mbarrier::complete_tx::bytes");
    copy->reduces = opcode_variant(d);
    if (copy->reduces)
        take_reduction(d, copy);
    copy->multicast = copy->inward && !copy->reduces && take(d, ".multicast::cluster");
    copy->far_space = take(d, ".global") ? SPACE_GLOBAL : take_space(d);
    if (take_space(d) != SPACE_SHARED || (!copy->inward && !take(d, ".bulk_group")) ||
        (copy->reduces && copy->inward && (copy->rank || copy->far_space != SPACE_SHARED)) ||
        d->suffix_count)
        unsupported(d, NULL);
    struct operand inputs[MOST_INPUTS];
    for (int i = 0; i < MOST_INPUTS; i++)
        inputs[i] = constant(d, PTX_U32, 0);
    read_place(d, copy, inputs, copy->inward ? TILE : FAR);
    read_place(d, copy, inputs, copy->inward ? FAR : TILE);
    if (!copy->rank)
        inputs[SIZE] = read_source(d, PTX_U32);
    if (copy->inward)
        read_place(d, copy, inputs, MBARRIER);
    if (copy->multicast)
        inputs[MASK] = read_source(d, PTX_U16);
    skip_cache_policy(d);

    struct instruction *in = emit(d, run_copy, 0, MOST_INPUTS, inputs);
    in->details = copy;
    in->bit_rule = BITS_DECIDE;
    /* These are the mbarrier's. The other addresses have stricter rules of their own. */
    in->memory = (struct memory_use){.bytes = sizeof(uint64_t), .bulk = true, .uncounted = true};
    if (copy->reduces && !copy->inward) {
        in->memory.strength = RELAXED;
        in->memory.scope = SCOPE_GPU;
        in->memory.update = (uint8_t)update_kind_of(copy->reduction.operation);
    }
    d->program->uses_async_proxy = true;
}

/** There is no cache to fill. */
static void decode_prefetch(struct decoder *d)
{
    struct bulk_copy copy = {0};
    struct operand inputs[MOST_INPUTS];
    take_shape_of_copy(d, &copy);
    take(d, ".L2");
    take(d, ".global");
    read_place(d, &copy, inputs, FAR);
    if (!copy.rank)
        read_source(d, PTX_U32);
    skip_cache_policy(d);
    emit(d, run_nothing, 0, 0, NULL);
}

static void run_commit(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    NOTIFY(commit, w, &(struct group_use){GROUP_BULK_COPY, in, lanes, 0});
}

static void decode_commit(struct decoder *d) { emit(d, run_commit, 0, 0, NULL); }

static void run_wait(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    NOTIFY(wait, w, &(struct group_use){GROUP_BULK_COPY, in, lanes, in->modifiers});
}

static void decode_wait(struct decoder *d)
{
    bool reads_only = take(d, ".read");
    uint32_t left_pending = read_count(d, INT32_MAX);
    struct instruction *in = emit(d, run_wait, 0, 0, NULL);
    in->modifiers = left_pending;
    in->memory.read_only = reads_only;
}

static void run_proxy_fence(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    (void)lanes;
    NOTIFY(fence, w, in, FENCE_ASYNC_PROXY);
}

static void decode_proxy_fence(struct decoder *d)
{
    enum space space = take_space(d);
    d->program->signalling.fences_global_proxy |= space != SPACE_SHARED;
    emit(d, run_proxy_fence, 0, 0, NULL)->memory.space = (uint8_t)space;
}

const struct opcode bulk_copy_opcodes[] = {
    {"cp.async.bulk", decode_copy, 0, false},
    {"cp.reduce.async.bulk", decode_copy, 0, true},
    {"cp.async.bulk.prefetch", decode_prefetch, 0, 0},
    {"cp.async.bulk.commit_group", decode_commit, 0, 0},
    {"cp.async.bulk.wait_group", decode_wait, 0, 0},
    {"fence.proxy.async", decode_proxy_fence, 0, 0},
    {0},
};
