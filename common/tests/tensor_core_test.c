/**
 * @file
 * Holds the tensor-core arithmetic to the H100's records, and to cases that can be done by hand.
 */
#include "../../tests/support/tensor_records.h"
#include "../formats.h"
#include "../tensor_core.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OUTPUTS = RECORD_M * RECORD_N, FAMILIES = 8 };

Test(tensor_core, replays_every_record_with_no_difference)
{
    for (const struct tensor_file *f = tensor_files; f < tensor_files + TENSOR_FILES; f++) {
        struct tensor_record *records = read_tensor_records(f);
        for (int i = 0; i < TENSOR_RECORDS; i++) {
            struct tensor_record *r = &records[i];
            tensor_core_step(f->in, f->acc, RECORD_M, RECORD_N, f->k, r->a, r->b, r->c);
            for (int e = 0; e < OUTPUTS; e++)
                if (r->c[e] != r->d[e])
                    cr_assert_fail("%s, record %d, element %d: 0x%08x, but the H100 gave 0x%08x",
                                   f->name, i, e, r->c[e], r->d[e]);
        }
        free(records);
    }
}

/* The records would prove little if any sensible arithmetic passed. Family 0 is the tamest. */
Test(tensor_core, a_chain_of_fmaf_is_close_but_often_differs)
{
    const struct tensor_file *f = &tensor_files[0];
    struct tensor_record *records = read_tensor_records(f);
    int differing = 0, total = 0;
    for (int i = 0; i < TENSOR_RECORDS; i += FAMILIES) {
        const struct tensor_record *r = &records[i];
        for (int e = 0; e < OUTPUTS; e++, total++) {
            float sum = (float)value_of(F32, r->c[e]), size = fabsf(sum);
            for (int l = 0; l < f->k; l++) {
                float a = (float)value_of(F16, r->a[e / RECORD_N * f->k + l]);
                float b = (float)value_of(F16, r->b[e % RECORD_N * f->k + l]);
                sum = fmaf(a, b, sum);
                size += fabsf(a * b);
            }
            cr_assert_leq(fabs(sum - value_of(F32, r->d[e])), size * 0x1p-19);
            differing += bits_of(F32, sum) != r->d[e];
        }
    }
    cr_assert_gt(differing, total / 4, "only %d of %d differ", differing, total);
    free(records);
}

/* Record i gives rows 16i up and columns 8i up, so the blocks on the diagonal are known. */
Test(tensor_core, a_larger_tile_gives_each_block_its_recorded_result)
{
    enum { BLOCKS = 4, M = BLOCKS * RECORD_M, N = BLOCKS * RECORD_N, K = RECORD_MAX_K };
    struct tensor_record *records = read_tensor_records(&tensor_files[0]);
    for (const struct tensor_record *r = records; r < records + TENSOR_RECORDS; r += BLOCKS) {
        uint32_t a[M * K], b[N * K], c[M * N] = {0};
        for (int i = 0; i < BLOCKS; i++) {
            memcpy(&a[i * RECORD_M * K], r[i].a, sizeof r->a);
            memcpy(&b[i * RECORD_N * K], r[i].b, sizeof r->b);
        }
        for (int row = 0; row < M; row++)
            memcpy(&c[row * N + row / RECORD_M * RECORD_N],
                   &r[row / RECORD_M].c[row % RECORD_M * RECORD_N], RECORD_N * sizeof *c);
        tensor_core_step(F16, F32, M, N, K, a, b, c);
        for (int row = 0; row < M; row++)
            cr_assert_arr_eq(&c[row * N + row / RECORD_M * RECORD_N],
                             &r[row / RECORD_M].d[row % RECORD_M * RECORD_N], RECORD_N * sizeof *c);
    }
    free(records);
}

/** c + k * a * b: one step with every element of each operand alike. */
static uint32_t uniform_step(enum type in, enum type acc, int k, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t as[32], bs[8 * 32], cs[8];
    for (int i = 0; i < 8 * 32; i++) {
        as[i % 32] = a;
        bs[i] = b;
        cs[i % 8] = c;
    }
    tensor_core_step(in, acc, 1, 8, k, as, bs, cs);
    return cs[7];
}

Test(tensor_core, the_greatest_significands_do_not_overflow_the_sum)
{
    double almost_two = value_of(F16, 0x3fff);
    uint32_t d = uniform_step(F16, F32, 16, 0x3fff, 0x3fff, (uint32_t)bits_of(F32, 1.5));
    cr_assert_eq(value_of(F32, d), 16 * almost_two * almost_two + 1.5);
}

Test(tensor_core, tf32_ignores_the_low_bits_even_of_a_nan)
{
    cr_assert_eq(uniform_step(TF32, F32, 8, 0x3f801fff, 0x3f801fff, 0), bits_of(F32, 8));
    cr_assert_eq(uniform_step(TF32, F32, 8, 0x7f800001, 0x3f800000, 0), bits_of(F32, INFINITY));
}

Test(tensor_core, integers_keep_their_signs_and_wrap)
{
    cr_assert_eq((int32_t)uniform_step(S8, S32, 32, 0x80, 0x7f, 5), 5 - 32 * 128 * 127);
    cr_assert_eq(uniform_step(U8, S32, 32, 0x80, 0xff, 5), 5 + 32 * 128 * 255);
    cr_assert_eq(uniform_step(S8, S32, 16, 1, 1, 0x7fffffff), 0x8000000f);
}

Test(tensor_core, integers_match_three_loops)
{
    enum { M = 16, N = 24, K = 32 };
    uint32_t a[M * K], b[N * K], c[M * N];
    for (uint32_t i = 0; i < N * K; i++) {
        a[i % (M * K)] = i * 2654435761U >> 24;
        b[i] = i * 2246822519U >> 24;
        c[i % (M * N)] = i % (M * N);
    }
    tensor_core_step(S8, S32, M, N, K, a, b, c);
    for (int e = 0; e < M * N; e++) {
        int32_t sum = e;
        for (int l = 0; l < K; l++)
            sum += (int8_t)a[e / N * K + l] * (int8_t)b[e % N * K + l];
        cr_assert_eq((int32_t)c[e], sum, "element %d", e);
    }
}
