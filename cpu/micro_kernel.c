/**
 * @file
 * The micro-kernels that are the same in every form, and the choice among them all.
 */
#include "micro_kernel.h"

#include "../common/host_matrix.h"
#include "../common/tensor_core.h"
#include "../common/tensor_core_model.h"
#include "forms.h"
#include "tensor_step.h"

static uint64_t block_scale(const struct micro_product *x, int e)
{
    int row = x->corner.m + e / x->shape.n, column = x->corner.n + e % x->shape.n;
    int k = x->corner.k / SCALE_BLOCK;
    return host_multiply(F32, matrix_get(x->scaled->scale_a, at(row, k)),
                         matrix_get(x->scaled->scale_b, at(k, column / SCALE_BLOCK)));
}

/** The steps that follow the products, for sum number `e`. */
static void finish_sum(const struct micro_product *x, int e, uint64_t sum)
{
    enum type slot = slot_type(x->acc);
    if (x->scaled)
        sum = host_multiply_add(F32, block_scale(x, e), sum,
                                x->group ? element_get(F32, x->group, e) : 0);
    if (x->then_zero)
        sum = host_add(x->acc, 0, sum);
    if (x->group && !x->scaled)
        sum = host_add(x->acc, element_get(slot, x->group, e), sum);
    if (x->all)
        sum = host_add(x->acc, element_get(slot, x->all, e), sum);
    element_set(slot, result_of(x), e, sum);
}

void multiply_plainly(const struct micro_product *x)
{
    enum type t = x->acc;
    for (int i = 0, e = 0; i < x->shape.m; i++) {
        for (int j = 0; j < x->shape.n; j++, e++) {
            uint64_t sum = x->is_first ? 0 : element_get(t, x->sums, e);
            for (int k = 0; k < x->shape.k; k++)
                sum = host_multiply_add(t, element_get(t, x->a + i * x->a_row + k * x->a_k, 0),
                                        element_get(t, x->b + k * x->b_k, j), sum);
            finish_sum(x, e, sum);
        }
    }
}

/** Tensor-core steps, of any type. The step itself has a plain form and vector ones. */
static void multiply_tensor(const struct micro_product *x)
{
    const uint32_t *a = (const uint32_t *)x->a, *b = (const uint32_t *)x->b;
    uint32_t *sums = (uint32_t *)x->sums;
    struct shape s = x->shape;
    if (x->is_first)
        memset(sums, 0, (size_t)(s.m * s.n) * sizeof *sums);
    for (int k = 0; k < s.k; k += x->step)
        if (is_fp8(x->in))
            tensor_core_fp8_step(x->in, x->in, x->acc, s.m, s.n, x->step, &a[k * s.m], &b[k * s.n],
                                 sums);
        else
            cpu_tensor_step(x->in, x->acc, s.m, s.n, x->step, &a[k * s.m], &b[k * s.n], sums);
    if (x->acc == F32 && !x->scaled && !x->then_zero && !x->group != !x->all) { /* worth vectors */
        float *total = (float *)result_of(x);
#pragma omp simd
        for (int e = 0; e < s.m * s.n; e++)
            total[e] += ((const float *)sums)[e];
    } else if (x->scaled || x->then_zero || x->group || x->all) {
        for (int e = 0; e < s.m * s.n; e++)
            finish_sum(x, e, sums[e]);
    }
}

/** A step takes its operands apart before it multiplies them, and a large tile spreads that cost.
 */
static const struct micro_kernel tensor_kernel = {
    .multiply = multiply_tensor, .tile = {MAX_M, 64, 256}, .unit = COLUMNS, .grain = 1 << 16};

const struct micro_kernel *choose_micro_kernel(enum type acc, int step)
{
    return step > 1 ? &tensor_kernel : acc == F64 ? &current_form()->f64 : &current_form()->f32;
}
