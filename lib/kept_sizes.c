/**
 * @file
 * A direct-mapped cache of sizes, which all threads share.
 */
#include "kept_sizes.h"

#include "../common/formats.h"
#include "../host/random.h"

#include <stdatomic.h>

/** With a hundred sizes in use, few share an entry. Those that do are only rehearsed again. */
enum { ENTRIES = 4096 };

/** No lock is needed: if the two words come from different writes, they match no digest. */
static struct entry {
    _Atomic uint64_t bytes, digest_xor_bytes;
} entries[ENTRIES];

static uint64_t digest_matrix(uint64_t digest, const struct matrix *m, int64_t stride)
{
    uint64_t place = m->data ? 1 + (uintptr_t)m->data % MAX_VECTOR_BYTES : 0;
    digest = mix(digest ^ ((uint64_t)m->rows << 32 | (uint64_t)m->columns));
    digest = mix(digest ^ (uint64_t)m->ld);
    digest = mix(digest ^ (uint64_t)stride);
    return mix(digest ^ (place << 1 | m->layout));
}

uint64_t digest_problem(uint64_t digest, const struct gemm_run *run)
{
    const struct problem *q = &run->q;
    enum type compute = run->p.epilogue.compute;
    uint64_t zeros =
        (value_of(compute, q->alpha.bits) == 0) + 2U * (value_of(compute, q->beta.bits) == 0);
    digest = mix(digest ^ ((uint64_t)q->batch.count << 2 | zeros));
    digest = digest_matrix(digest, &q->a, q->batch.a);
    digest = digest_matrix(digest, &q->b, q->batch.b);
    digest = digest_matrix(digest, &q->c, q->batch.c);
    digest = digest_matrix(digest, &q->d, q->batch.d);
    if (run->p.epilogue.bias)
        digest = digest_matrix(digest, &q->bias, q->batch.bias);
    if (run->p.scales != NO_SCALES)
        digest = digest_matrix(digest_matrix(digest, &q->scale_a, 0), &q->scale_b, 0);
    return digest;
}

bool recall_size(uint64_t digest, size_t *bytes)
{
    struct entry *e = &entries[digest % ENTRIES];
    *bytes = e->bytes;
    return (e->digest_xor_bytes ^ *bytes) == digest;
}

void keep_size(uint64_t digest, size_t bytes)
{
    struct entry *e = &entries[digest % ENTRIES];
    e->bytes = bytes;
    e->digest_xor_bytes = digest ^ bytes;
}
