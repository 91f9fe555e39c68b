/**
 * @file
 * Whether two views share memory.
 */
#include "overlap.h"

/** A view as bytes: `members` groups of `rows` rows, each `length` long. */
struct footprint {
    int64_t begin, length;
    int64_t rows, row_stride;
    int64_t members, member_stride;
};

static struct footprint footprint_of(struct tt_matrix v, int64_t batch)
{
    int64_t size = size_of((enum type)v.type);
    struct coord stored = stored_size(matrix_of(v, 0));
    return (struct footprint){(intptr_t)v.data, stored.column * size,       stored.row,
                              v.ld * size,      v.batch_stride ? batch : 1, v.batch_stride * size};
}

/** From a member's first byte to just past its last. */
static int64_t member_span(struct footprint f) { return (f.rows - 1) * f.row_stride + f.length; }

/** Of pieces `length` long and `stride` apart, the first that ends after `offset`. */
static int64_t first_ending_after(int64_t offset, int64_t length, int64_t stride)
{
    return offset < length ? 0 : stride ? (offset - length) / stride + 1 : INT64_MAX;
}

/** Whether the bytes from `begin` to `end`, counted from f's first, meet any of its rows. */
static bool meets(struct footprint f, int64_t begin, int64_t end)
{
    for (int64_t member = first_ending_after(begin, member_span(f), f.member_stride);
         member < f.members && member * f.member_stride < end; member++) {
        int64_t base = member * f.member_stride;
        if (base + first_ending_after(begin - base, f.length, f.row_stride) * f.row_stride < end)
            return true;
    }
    return false;
}

static bool footprints_overlap(struct footprint x, struct footprint y)
{
    int64_t first = x.begin - y.begin;
    if (!meets(y, first, first + (x.members - 1) * x.member_stride + member_span(x)))
        return false; /* all of x lies in a gap of y */
    for (int64_t member = 0; member < x.members; member++) {
        for (int64_t row = 0; row < x.rows; row++) {
            int64_t begin = first + member * x.member_stride + row * x.row_stride;
            if (meets(y, begin, begin + x.length))
                return true;
        }
    }
    return false;
}

bool rows_overlap(struct tt_matrix x, struct tt_matrix y, int64_t batch)
{
    return footprints_overlap(footprint_of(x, batch), footprint_of(y, batch));
}

bool overlaps_itself(struct tt_matrix v, int64_t batch)
{
    if (batch < 2 || is_empty(v))
        return false;
    /* If members i and j meet, so do 0 and j - i. */
    struct footprint others = footprint_of(v, batch - 1);
    others.begin += others.member_stride;
    return footprints_overlap(footprint_of(v, 1), others);
}
