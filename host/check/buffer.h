/**
 * @file
 * A matrix with the memory around it. All of that starts as poison, so an element that is never
 * written, a write that misses, and a read from a gap each leave a trace.
 */
#pragma once
#include "../../common/problem.h"
#include "../device.h"

/** One allocation, which a device mirrors byte for byte. */
struct buffer {
    const char *name; /**< null if the slot is not used */
    struct matrix m;
    int members;           /**< if more than one, `m` is the first of a batch's matrices, */
    int64_t stride;        /**< which lie so many elements apart */
    int64_t before, after; /**< bytes on either side of the matrix */
    bool free_gaps;        /**< whether a kernel may write between the rows */
    char *memory;
    int64_t bytes;
};

/** How many matrices a buffer holds. */
static inline int buffer_members(const struct buffer *b) { return max_of(b->members, 1); }

/** One of them. */
static inline struct matrix buffer_member(const struct buffer *b, int member)
{
    return member_matrix(b->m, b->stride, member);
}

/** Allocates and poisons a buffer whose matrix is described, and points the matrix into it. */
bool buffer_allocate(struct buffer *b, struct error *error);

/** Frees it. */
void buffer_free(struct buffer *b);

/** Copies the buffer to its mirror on a device, or back. */
bool buffer_transfer(const struct buffer *b, const struct device *device, char *mirror, bool upload,
                     struct error *error);

/** Whether all but the elements is still poison. If not, `offset` is a byte, from element 0. */
bool buffer_is_intact(const struct buffer *b, int64_t *offset);
