/**
 * @file
 * A matrix with the memory around it.
 */
#include "buffer.h"

#include "../diff.h"

#include <stdlib.h>
#include <string.h>

/** Rows may lie gigabytes apart. Then nothing is touched but this many bytes beside each. */
enum { NEIGHBOURHOOD = 4096 };

struct span {
    int64_t begin, end;
};

/** The rows of all members, one after another. */
static int row_count(const struct buffer *b)
{
    return stored_size(b->m).column ? stored_size(b->m).row * buffer_members(b) : 0;
}

/** The bytes of the buffer that one row's elements take. */
static struct span row_span(const struct buffer *b, int row)
{
    int member = b->stride ? row / max_of(stored_size(b->m).row, 1) : 0;
    int64_t first = member * b->stride + (row - member * stored_size(b->m).row) * b->m.ld;
    int64_t begin = b->before + first * size_of(b->m.type);
    return (struct span){begin, begin + (int64_t)stored_size(b->m).column * size_of(b->m.type)};
}

static bool is_sparse(const struct buffer *b)
{
    return row_count(b) > 1 && row_span(b, 1).begin - row_span(b, 0).end > 2 * NEIGHBOURHOOD;
}

static int span_count(const struct buffer *b) { return is_sparse(b) ? row_count(b) : 1; }

/** One of the parts of the buffer that are in use. */
static struct span span_of(const struct buffer *b, int index)
{
    struct span row = row_span(b, index);
    return (struct span){index == 0 ? 0 : row.begin - NEIGHBOURHOOD,
                         index == span_count(b) - 1 ? b->bytes : row.end + NEIGHBOURHOOD};
}

bool buffer_allocate(struct buffer *b, struct error *error)
{
    b->bytes = (row_count(b) ? row_span(b, row_count(b) - 1).end : b->before) + b->after;
    if (b->free_gaps)
        b->bytes = row_span(b, row_count(b)).begin + b->after;
    b->memory = malloc((size_t)b->bytes + (b->bytes == 0));
    if (!b->memory)
        return fail_as(error, OUT_OF_MEMORY, "out of memory: %s needs %lld bytes", b->name,
                       (long long)b->bytes);
    b->m.data = b->memory + b->before;
    for (int i = 0; i < span_count(b); i++) {
        struct span s = span_of(b, i);
        memset(b->memory + s.begin, poison_byte(b->m.type), (size_t)(s.end - s.begin));
    }
    return true;
}

void buffer_free(struct buffer *b)
{
    free(b->memory);
    b->memory = b->m.data = NULL;
}

bool buffer_transfer(const struct buffer *b, const struct device *device, char *mirror, bool upload,
                     struct error *error)
{
    char *to = upload ? mirror : b->memory, *from = upload ? b->memory : mirror;
    for (int i = 0; i < span_count(b) && b->bytes > 0; i++) {
        struct span s = span_of(b, i);
        if (!device->copy(device, to + s.begin, from + s.begin, (size_t)(s.end - s.begin), error))
            return false;
    }
    return true;
}

static bool all_poison(const struct buffer *b, int64_t begin, int64_t end, int64_t *offset)
{
    for (int64_t i = begin; i < end; i++) {
        if ((unsigned char)b->memory[i] != poison_byte(b->m.type)) {
            *offset = i - b->before;
            return false;
        }
    }
    return true;
}

bool buffer_is_intact(const struct buffer *b, int64_t *offset)
{
    int64_t from = 0;
    for (int row = 0; row < row_count(b) && !b->free_gaps; row++) {
        if (is_sparse(b) && row > 0) {
            if (!all_poison(b, from, span_of(b, row - 1).end, offset))
                return false;
            from = span_of(b, row).begin;
        }
        if (!all_poison(b, from, row_span(b, row).begin, offset))
            return false;
        from = row_span(b, row).end;
    }
    return b->free_gaps || all_poison(b, from, b->bytes, offset);
}
