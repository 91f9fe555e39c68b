/**
 * @file
 * atom and red. Lanes take their turns in ascending order.
 */
#include "atomics.h"

#include "../scalar/scalar.h"

static uint64_t combine_reals(enum atomic_operation which, enum ptx_type type, uint32_t modifiers,
                              uint64_t old, uint64_t b)
{
    double x = real_from(type, modifiers, old), y = real_from(type, modifiers, b);
    return real_to(type, modifiers,
                   which == ATOMIC_ADD ? x + y : real_extreme(0, which == ATOMIC_MAX, x, y));
}

static uint64_t combine(const struct atomic *how, uint64_t old, uint64_t b, uint64_t c)
{
    enum atomic_operation which = how->operation;
    enum ptx_type type = how->type, element = element_type(type);
    if (type_in(type, TYPES_FLOAT) && which <= ATOMIC_MAX) {
        uint32_t modifiers = type == PTX_F32 && how->flushes ? FLUSH_SUBNORMALS : 0;
        uint64_t low = combine_reals(which, element, modifiers, old, b);
        if (type == PTX_F64 && how->in_global && (is_nan_64(b) || is_nan_64(old)))
            return is_nan_64(b) ? b : old; /* that unit does not make a NaN quiet */
        if (type == PTX_F64)
            return with_nan_64(low, old, b, 0);
        return element == type ? low
                               : low | combine_reals(which, element, 0, old >> 16, b >> 16) << 16;
    }
    old = extend(type, old);
    b = extend(type, b);
    bool less = type_in(type, TYPES_SIGNED) ? (int64_t)old < (int64_t)b : old < b;
    switch (which) {
    case ATOMIC_ADD: return old + b;
    case ATOMIC_MIN: return less ? old : b;
    case ATOMIC_MAX: return less ? b : old;
    case ATOMIC_INC: return less ? old + 1 : 0;
    case ATOMIC_DEC: return !old || old > b ? b : old - 1;
    case ATOMIC_AND: return old & b;
    case ATOMIC_OR: return old | b;
    case ATOMIC_XOR: return old ^ b;
    case ATOMIC_EXCH: return b;
    default: return old == b ? c : old;
    }
}

/** Stores `next` if the place still holds `*old`; otherwise, updates that. */
static bool compare_and_swap(void *place, unsigned bytes, uint64_t *old, uint64_t next)
{
    uint64_t expected = *old;
    if (bytes == 2)
        *old = __sync_val_compare_and_swap((uint16_t *)place, (uint16_t)expected, (uint16_t)next);
    else if (bytes == 4)
        *old = __sync_val_compare_and_swap((uint32_t *)place, (uint32_t)expected, (uint32_t)next);
    else
        *old = __sync_val_compare_and_swap((uint64_t *)place, expected, next);
    return *old == expected;
}

bool update_atomically(const struct atomic *how, void *place, uint64_t b, uint64_t c, uint64_t *old)
{
    unsigned bytes = type_bits(how->type) / 8;
    uint64_t next;
    *old = 0;
    compare_and_swap(place, bytes, old, 0); /* an atomic read */
    do
        next = combine(how, *old, b, c);
    while (!compare_and_swap(place, bytes, old, next));
    return extend(how->type, next) != extend(how->type, *old);
}

/** Updates one element for one lane. Returns whether memory changed. */
static bool update(struct warp *w, const struct access *a, int lane, int element)
{
    const struct instruction *in = a->in;
    /* The unit that adds in global memory flushes f32 subnormals; shared memory keeps them. */
    bool global = a->space == SPACE_GLOBAL;
    struct atomic how = {in->modifiers, in->type, global, .flushes = global};
    uint8_t *place = a->memory + a->offsets[lane] + (unsigned)element * type_bits(in->type) / 8;
    uint64_t b = read_lane(w, inputs_of(in)[1 + element], lane), old;
    uint64_t c = in->modifiers == ATOMIC_CAS ? read_lane(w, inputs_of(in)[2], lane) : 0;
    bool changed = update_atomically(&how, place, b, c, &old);
    if (in->output_count)
        write_lane(w, in->operands[element], lane, old);
    return changed;
}

static void run_atomic(struct warp *w, const struct instruction *in, uint32_t lanes)
{
    int elements = in->memory.bytes * 8 / (int)type_bits(in->type);
    struct addresses addresses;
    addresses_of(w, in, &addresses);
    for (struct access a; lanes; lanes &= ~a.lanes) {
        locate(w, in, &addresses, lanes,
               in->modifiers == ATOMIC_EXCH ? ACCESS_EXCHANGE : ACCESS_UPDATE, in->memory.bytes,
               &a);
        NOTIFY(access, w, &a);
        a.changed = 0;
        for (uint32_t rest = a.lanes; rest;)
            for (int lane = pop_lane(&rest), element = 0; element < elements; element++)
                a.changed |= update(w, &a, lane, element) ? lane_bit[lane] : 0;
        NOTIFY(accessed, w, &a);
        if (a.changed)
            w->cluster->progressed = true;
        else if (in->output_count)
            poll_memory(w, &a);
    }
}

enum update_kind update_kind_of(enum atomic_operation which)
{
    if (which == ATOMIC_ADD || which == ATOMIC_INC || which == ATOMIC_DEC || which == ATOMIC_XOR)
        return UPDATE_ACCUMULATES;
    return which == ATOMIC_CAS    ? UPDATE_COMPARES
           : which == ATOMIC_EXCH ? UPDATE_REPLACES
                                  : UPDATE_SETTLES;
}

enum atomic_operation take_atomic_operation(struct decoder *d, enum atomic_operation last)
{
    int which = take_one_of(d, ".add.min.max.inc.dec.and.or.xor.exch.cas");
    if (which < 0 || which > (int)last)
        unsupported(d, NULL);
    return (enum atomic_operation)which;
}

struct instruction *emit_atomic(struct decoder *d, enum atomic_operation which, enum ptx_type type,
                                struct memory_use use, int output_count, int operand_count,
                                const struct operand *operands)
{
    struct instruction *in = emit(d, run_atomic, output_count, operand_count, operands);
    in->flags |= READS_MEMORY | WRITES_MEMORY;
    in->memory = use;
    in->memory.update = (uint8_t)update_kind_of(which);
    in->type = (uint8_t)type;
    in->modifiers = which;
    return in;
}

static void decode_atomic(struct decoder *d)
{
    struct memory_use use = take_memory_use(d, RELAXED, SCOPE_GPU);
    enum atomic_operation which = take_atomic_operation(d, ATOMIC_CAS);
    int count = 1 << (1 + take_one_of(d, ".v2.v4.v8")), outputs = opcode_variant(d) ? count : 0;
    enum ptx_type type = take_type(d, TYPES_INTEGER | TYPES_FLOAT);
    use.bytes = (uint8_t)((unsigned)count * type_bits(type) / 8);
    if (type_bits(type) < 16 || use.bytes > 16 || (count > 1 && which > ATOMIC_MAX))
        unsupported(d, NULL);
    take(d, ".noftz");
    struct operand operands[2 * MAX_ELEMENTS + 1];
    if (outputs)
        read_destinations(d, type, count, operands);
    struct address address = read_address(d);
    int total = outputs;
    operands[total++] = address.base;
    read_sources(d, type, count, &operands[total]);
    total += count;
    if (which == ATOMIC_CAS)
        operands[total++] = read_source(d, type);
    skip_cache_policy(d);
    use.offset = address.offset;
    emit_atomic(d, which, type, use, outputs, total, operands);
}

const struct opcode atomic_opcodes[] = {
    {"atom", decode_atomic, 0, true},
    {"red", decode_atomic, 0, false},
    {0},
};
