/**
 * @file
 * Checking what the caller gave.
 */
#include "arguments.h"

#include "../05_reduction/split_map.h"
#include "../common/formats.h"
#include "../common/problem.h"
#include "view.h"

#include <inttypes.h>
#include <limits.h>

/** The size of struct tt_call in the first release, and a bound on any later one's. */
enum {
    LEAST_CALL_BYTES = offsetof(struct tt_call, workspace_bytes) + sizeof(size_t),
    MOST_CALL_BYTES = 4096,
};

/** No address space is larger than this, and a few such sizes still add up within 64 bits. */
static const double most_bytes = 0x1p57;

/** Takes a call from a program that was built for any release, older or newer. */
static bool copy_call(struct tt_call *call, const struct tt_call *given, struct error *error)
{
    if (!given)
        return fail(error, "the call is null, and must point to a struct tt_call");
    if (given->size < LEAST_CALL_BYTES || given->size > MOST_CALL_BYTES)
        return fail(error,
                    "size is %zu, and must be sizeof(struct tt_call), which is %zu: start from "
                    "tt_default_call()",
                    given->size, sizeof *call);
    for (size_t i = sizeof *call; i < given->size; i++)
        if (((const char *)given)[i])
            return fail(error,
                        "the call sets a field at byte %zu, and release %s knows only the "
                        "first %zu bytes",
                        i, TT_VERSION, sizeof *call);
    size_t known = given->size < sizeof *call ? given->size : sizeof *call;
    memcpy(call, given, known);
    if (known < sizeof *call)
        memset((char *)call + known, 0, sizeof *call - known);
    return true;
}

static bool in_range(const char *name, const char *field, int64_t value, int64_t high,
                     struct error *error)
{
    return (value >= 0 && value <= high) ||
           fail(error, "%s%s is %" PRId64 ", and must be from 0 to %" PRId64, name, field, value,
                high);
}

static bool is_either(const char *name, const char *field, int value, const char *choices,
                      struct error *error)
{
    return value == 0 || value == 1 ||
           fail(error, "%s%s is %d, and must be %s", name, field, value, choices);
}

static bool read_view(const char *name, struct tt_matrix *v, int64_t batch, struct error *error)
{
    if (v->type < TT_F32 || v->type > TT_E5M2)
        return fail(error, "%s.type is %d, and must be from TT_F32 (0) to TT_E5M2 (9)", name,
                    v->type);
    if (!is_either(name, ".layout", v->layout, "TT_ROW_MAJOR or TT_COLUMN_MAJOR", error) ||
        !in_range(name, ".rows", v->rows, INT_MAX, error) ||
        !in_range(name, ".columns", v->columns, INT_MAX, error))
        return false;
    if (v->batch_stride < 0)
        return fail(error, "%s.batch_stride is %" PRId64 ", and must be at least 0", name,
                    v->batch_stride);

    struct coord stored = as_stored((enum layout)v->layout, at((int)v->rows, (int)v->columns));
    if (v->ld == 0)
        v->ld = stored.column;
    if (v->ld < stored.column)
        return fail(error, "%s.ld is %" PRId64 ", and must be at least %d, the length of a %s",
                    name, v->ld, stored.column, v->layout == TT_ROW_MAJOR ? "row" : "column");
    double elements = (double)v->ld * stored.row + (double)v->batch_stride * (double)batch;
    if (elements * size_of((enum type)v->type) > most_bytes)
        return fail(error,
                    "%s.ld is %" PRId64 " and %s.batch_stride is %" PRId64 ", so %s spans %.3g "
                    "elements, and must fit in 2^57 bytes",
                    name, v->ld, name, v->batch_stride, name, elements);
    return true;
}

static bool has_size(const char *name, struct tt_matrix v, int64_t rows, int64_t columns,
                     const char *why, struct error *error)
{
    return (v.rows == rows && v.columns == columns) ||
           fail(error, "%s is %" PRId64 " x %" PRId64 ", and must be %" PRId64 " x %" PRId64 ": %s",
                name, v.rows, v.columns, rows, columns, why);
}

static bool has_type_of(const char *name, struct tt_matrix v, const char *other, int type,
                        struct error *error)
{
    return v.type == type || fail(error, "%s.type is %s, and must be %s, as %s.type is", name,
                                  type_name((enum type)v.type), type_name((enum type)type), other);
}

bool read_view_like(const char *name, struct tt_matrix *view, struct tt_matrix like, int64_t batch,
                    struct error *error)
{
    return read_view(name, view, batch, error) &&
           has_size(name, *view, like.rows, like.columns, "the size of d", error) &&
           has_type_of(name, *view, "d", like.type, error);
}

static bool read_source(struct tt_call *call, struct error *error)
{
    if (call->beta == 0) {
        call->c = call->d;
        return true;
    }
    if (!read_view_like("c", &call->c, call->d, call->batch, error))
        return fail_more(error, " (beta is %g, so C is read)", call->beta);
    return call->c.layout == call->d.layout ||
           fail(error, "c.layout is %d, and must be %d, as d.layout is", call->c.layout,
                call->d.layout);
}

/** The bias lies along D's stored rows, and a kernel loads it with the same vectors. */
static bool read_bias(struct tt_call *call, struct error *error)
{
    struct tt_matrix *bias = &call->bias, d = call->d;
    if (!is_given(*bias)) {
        *bias = (struct tt_matrix){0};
        return true;
    }
    if (!read_view("bias", bias, call->batch, error))
        return false;
    if (d.layout == TT_ROW_MAJOR
            ? !has_size("bias", *bias, 1, d.columns, "a row, as d is row-major", error)
            : !has_size("bias", *bias, d.rows, 1, "a column, as d is column-major", error))
        return false;
    if (bias->layout != d.layout && bias->ld != 1)
        return fail(error, "bias.ld is %" PRId64 ", and must be 1: its elements must be adjacent",
                    bias->ld);
    bias->layout = d.layout;
    bias->ld = bias->rows * bias->columns;
    return true;
}

/** `blocks` is the size that block scales have. */
static bool read_scale(const char *name, struct tt_matrix *scale, const struct tt_call *call,
                       struct coord blocks, const char *why, struct error *error)
{
    bool per_block = call->scaling == TT_PER_BLOCK;
    if (!per_block && !is_given(*scale)) {
        *scale = (struct tt_matrix){0};
        return true;
    }
    if (!is_fp8((enum type)call->a.type))
        return fail(error,
                    "%s is set, and must be all zeros: a.type is %s, and only fp8 has scales",
                    per_block ? "scaling" : name, type_name((enum type)call->a.type));
    if (!read_view(name, scale, call->batch, error))
        return false;
    if (scale->type != TT_F32)
        return fail(error, "%s.type is %s, and must be f32", name,
                    type_name((enum type)scale->type));
    if (scale->batch_stride != 0 && call->batch > 1)
        return fail(error,
                    "%s.batch_stride is %" PRId64 ", and must be 0: a batch shares its scales",
                    name, scale->batch_stride);
    return per_block ? has_size(name, *scale, blocks.row, blocks.column, why, error)
                     : has_size(name, *scale, 1, 1, "scaling is TT_PER_TENSOR", error);
}

static int scale_blocks(int64_t side) { return (int)(round_up(side, SCALE_BLOCK) / SCALE_BLOCK); }

/** Each stored row of D has block scales of its own, and its columns share theirs. */
static bool read_scales(struct tt_call *call, struct error *error)
{
    bool by_rows = call->d.layout == TT_ROW_MAJOR;
    int m = by_rows ? (int)call->d.rows : scale_blocks(call->d.rows);
    int n = by_rows ? scale_blocks(call->d.columns) : (int)call->d.columns;
    int k = scale_blocks(call->a.columns);
    if (call->scaling == TT_PER_BLOCK && call->fast_accumulation)
        return fail(error, "fast_accumulation is 1, and must be 0 with TT_PER_BLOCK: sums are "
                           "scaled as they are promoted");
    return read_scale("scale_a", &call->scale_a, call, at(m, k),
                      by_rows ? "one for each 1 x 128 of a, as d is row-major"
                              : "one for each 128 x 128 of a, as d is column-major",
                      error) &&
           read_scale("scale_b", &call->scale_b, call, at(k, n),
                      by_rows ? "one for each 128 x 128 of b, as d is row-major"
                              : "one for each 128 x 1 of b, as d is column-major",
                      error);
}

static bool read_options(struct tt_call *call, struct error *error)
{
    if (call->batch == 0 && call->d.batch_stride == 0)
        call->batch = 1;
    return in_range("batch", "", call->batch, INT_MAX, error) &&
           in_range("slices", "", call->slices, MAX_SLICES, error) &&
           is_either("output", "", call->output, "TT_LINEAR or TT_RELU", error) &&
           is_either("device", "", call->device, "TT_TWIN or TT_GPU", error) &&
           is_either("scaling", "", call->scaling, "TT_PER_TENSOR or TT_PER_BLOCK", error) &&
           is_either("fast_accumulation", "", call->fast_accumulation, "0 or 1", error) &&
           ((call->split >= TT_PARALLEL && call->split <= TT_STREAM_K) ||
            fail(error, "split is %d, and must be TT_PARALLEL, TT_SERIAL or TT_STREAM_K",
                 call->split));
}

bool read_call(struct tt_call *call, const struct tt_call *given, struct error *error)
{
    return copy_call(call, given, error) && read_options(call, error) &&
           read_view("a", &call->a, call->batch, error) &&
           read_view("b", &call->b, call->batch, error) &&
           read_view("d", &call->d, call->batch, error) &&
           has_type_of("b", call->b, "a", call->a.type, error) &&
           has_size("b", call->b, call->a.columns, call->b.columns, "a row for each column of a",
                    error) &&
           has_size("d", call->d, call->a.rows, call->b.columns, "the size of a times b", error) &&
           read_source(call, error) && read_bias(call, error) && read_scales(call, error);
}

bool check_pointer(const char *name, struct tt_matrix view, struct error *error)
{
    if (is_empty(view))
        return true;
    int bytes = size_of((enum type)view.type);
    if (!view.data)
        return fail(error, "%s.data is null, and must point to %" PRId64 " x %" PRId64 " elements",
                    name, view.rows, view.columns);
    return ((uintptr_t)view.data & (unsigned)(bytes - 1)) == 0 ||
           fail(error, "%s.data is %p, and must be a multiple of %d, the size of an %s element",
                name, view.data, bytes, type_name((enum type)view.type));
}

bool check_used_views(const struct tt_call *call, view_test *test, struct error *error)
{
    return test("d", call->d, error) && (call->beta == 0 || test("c", call->c, error)) &&
           (call->alpha == 0 ||
            (test("a", call->a, error) && test("b", call->b, error) &&
             test("scale_a", call->scale_a, error) && test("scale_b", call->scale_b, error))) &&
           test("bias", call->bias, error);
}
