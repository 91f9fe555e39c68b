/**
 * @file
 * From a descriptor to the addresses of an operand's 16-byte chunks.
 *
 * An operand is made of atoms: 8 rows, each as long as the swizzle's span. A row runs along k, or
 * if the operand is transposed, across the lines. The two offsets lead from atom to atom:
 *
 * | Operand    | Swizzle | Leading offset            | Stride offset       |
 * |------------|---------|---------------------------|---------------------|
 * | plain      | none    | to the next 16 bytes of k | to the next 8 lines |
 * | plain      | any     | not used                  | to the next 8 lines |
 * | transposed | none    | to the next 8 of k        | to the next 8 lines |
 * | transposed | any     | to the next span of lines | to the next 8 of k  |
 */
#include "descriptor.h"

#include "../checks/findings.h"
#include "../checks/taint.h"
#include "async_races.h"

#include <string.h>

enum { ATOM_ROWS = 8, FIELD_MASK = 0x3fff, ADDRESS_MASK = 0x3ffff, TRANSPOSED_K = 16 };

struct descriptor {
    uint32_t start, leading, stride; /* in bytes */
    uint32_t base_offset;            /* the line on which the swizzle's pattern starts */
    enum tensor_swizzle swizzle;
};

static struct descriptor unpack(uint64_t bits)
{
    static const enum tensor_swizzle modes[] = {TENSOR_UNSWIZZLED, TENSOR_SWIZZLE_128,
                                                TENSOR_SWIZZLE_64, TENSOR_SWIZZLE_32};
    return (struct descriptor){.start = (uint32_t)(bits & FIELD_MASK) * CHUNK_BYTES,
                               .leading = (uint32_t)(bits >> 16 & FIELD_MASK) * CHUNK_BYTES,
                               .stride = (uint32_t)(bits >> 32 & FIELD_MASK) * CHUNK_BYTES,
                               .base_offset = bits >> 49 & 7,
                               .swizzle = modes[bits >> 62]};
}

/** The offset of the first or the second half of a line. */
static uint32_t plain_offset(const struct descriptor *d, uint32_t line, uint32_t half)
{
    return line / ATOM_ROWS * d->stride + line % ATOM_ROWS * swizzle_span(d->swizzle) +
           half * (d->swizzle ? CHUNK_BYTES : d->leading);
}

/** The offset of element k of the eight lines from 8 * `octet` on. */
static uint32_t transposed_offset(const struct descriptor *d, uint32_t octet, uint32_t k)
{
    uint32_t span = swizzle_span(d->swizzle), across = octet * CHUNK_BYTES;
    uint32_t to_next_lines = d->swizzle ? d->leading : d->stride;
    uint32_t to_next_k = d->swizzle ? d->stride : d->leading;
    return across / span * to_next_lines + across % span + k / ATOM_ROWS * to_next_k +
           k % ATOM_ROWS * span;
}

/** One operand on its way out of shared memory. */
struct reader {
    struct warp *w;
    const struct instruction *in;
    char name;
    struct descriptor d;
    const struct shared_array *array; /* in which it starts, or NULL */
    struct mark mark;
};

static _Noreturn void report_stray(const struct reader *r, uint32_t address)
{
    const struct launch *l = r->w->cluster->launch;
    struct phrase place =
        r->array ? phrase("starts at byte %u of %s, and its offsets (leading %u bytes, stride %u) "
                          "lead outside, to byte %d",
                          r->d.start - r->array->address, array_phrase(l, r->array).text,
                          r->d.leading, r->d.stride, (int)(address - r->array->address))
                 : phrase("starts at shared address %u, which is in no array", r->d.start);
    file_draft(
        r->w->cluster,
        &(struct draft){EMU_OUT_OF_BOUNDS, EMU_ERROR, r->in->site,
                        phrase("%s gives wgmma a descriptor of %c that %s",
                               thread_phrase(l, thread_in(r->w, 0)).text, r->name, place.text),
                        .mend = "a descriptor's three fields count 16 bytes, not bytes, and "
                                "its address is from __cvta_generic_to_shared()"});
    stop(r->w, EMU_ILLEGAL_ADDRESS);
}

/** Checks the read of a chunk, and returns its offset in the cluster's shared memory. */
static uint32_t reach(const struct reader *r, uint32_t offset)
{
    const struct launch *l = r->w->cluster->launch;
    uint32_t address =
        swizzled(r->d.swizzle, (r->d.start + offset) & ADDRESS_MASK, r->d.base_offset);
    if (!r->array || address < r->array->address ||
        address + CHUNK_BYTES > r->array->address + shared_array_bytes(l, r->array))
        report_stray(r, address);
    uint32_t place = r->w->block->rank * l->shared_stride + address;
    check_async_access(r->w, &r->mark, place, false);
    return place;
}

/** Gives each element of a chunk a word. The words are `step` apart. */
INLINED void spread_chunk(const uint8_t *chunk, uint32_t bytes, uint32_t *to, uint32_t step)
{
    for (uint32_t i = 0; i < CHUNK_BYTES / bytes; i++) {
        to[i * step] = 0;
        memcpy(&to[i * step], chunk + i * bytes, bytes);
    }
}

INLINED void read_plain(const struct reader *r, const struct operand_lines *lines, uint32_t bytes,
                        uint32_t *elements, uint32_t *origins)
{
    const struct cluster *c = r->w->cluster;
    for (uint32_t i = 0; i < 2 * lines->count; i++) {
        uint32_t line = i / 2, place = reach(r, plain_offset(&r->d, lines->first + line, i % 2));
        spread_chunk(c->shared + place, bytes, &elements[i * (CHUNK_BYTES / bytes)], 1);
        if (!origins[line])
            origins[line] = shared_origin(c, place, CHUNK_BYTES);
    }
}

/** Only 16-bit operands can be transposed. */
static void read_transposed(const struct reader *r, const struct operand_lines *lines,
                            uint32_t *elements, uint32_t *origins)
{
    const struct cluster *c = r->w->cluster;
    for (uint32_t line = 0; line < lines->count; line += ATOM_ROWS) {
        for (uint32_t k = 0; k < TRANSPOSED_K; k++) {
            uint32_t place =
                reach(r, transposed_offset(&r->d, (lines->first + line) / ATOM_ROWS, k));
            spread_chunk(c->shared + place, 2, &elements[line * TRANSPOSED_K + k], TRANSPOSED_K);
            bool spoilt = shared_origin(c, place, CHUNK_BYTES);
            for (uint32_t i = 0; spoilt && i < ATOM_ROWS; i++)
                if (!origins[line + i])
                    origins[line + i] = shared_origin(c, place + 2 * i, 2);
        }
    }
}

void read_lines(struct warp *w, const struct instruction *in, const struct operand_lines *lines,
                uint32_t *elements, uint32_t *origins)
{
    struct reader r = {w, in, lines->name, unpack(lines->descriptor), .mark = mark_wgmma(w, in)};
    r.array = shared_array_at(w->cluster->launch, r.d.start);
    r.mark.swizzle = (uint8_t)r.d.swizzle;
    r.mark.askew = (r.d.start / LINE_BYTES - r.d.base_offset) % (1U << r.d.swizzle) != 0;
    memset(origins, 0, lines->count * sizeof *origins);
    if (lines->transposed)
        read_transposed(&r, lines, elements, origins);
    else if (lines->element_bytes == 1)
        read_plain(&r, lines, 1, elements, origins);
    else if (lines->element_bytes == 2)
        read_plain(&r, lines, 2, elements, origins);
    else
        read_plain(&r, lines, 4, elements, origins);
}
