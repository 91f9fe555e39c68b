/**
 * @file
 * When a call's turn comes: fetches each member's operands from the device, has cpu/ multiply
 * them, and returns D.
 */
#include "multiply.h"

#include "../../cpu/gemm.h"
#include "../runtime/exports.h"
#include "fp8_sums.h"
#include "include/cublasLt_types.h"

struct factor scalar_of(const char *name, const void *pointer, enum type type, bool on_device)
{
    if (on_device)
        return (struct factor){.on_device = column_of(name, pointer, type, 1)};
    return (struct factor){.value = value_of(type, element_get(type, pointer, 0))};
}

/** Reads a single number from the device once, so that the whole batch knows whether it is 0. */
static struct factor settled(struct staging *s, struct factor f)
{
    if (!f.on_device.view.data || f.on_device.view.rows > 1 || f.on_device.stride)
        return f;
    struct staged copy = stage_factor(s, f);
    return (struct factor){.value = has_data(s) ? factor_at(&copy, at(0, 0)) : 0};
}

static bool is_zero(struct factor f) { return !f.on_device.view.data && f.value == 0; }

/** A tensor core drops the low 13 bits of a tf32 word, so cuBLAS rounds its operands first. */
static uint64_t rounded_to_tf32(uint64_t bits)
{
    bool finite = (bits & 0x7f800000) != 0x7f800000;
    return finite ? (bits + 0x1000) & 0xffffe000 : bits;
}

/** A or B in the type that the recipe multiplies. Only tf32 loses anything. */
static struct matrix converted(struct staging *s, struct matrix x, enum type type)
{
    if (x.type == type)
        return x;
    struct matrix m = host_matrix_like(s, x, type);
    for (int64_t e = 0; has_data(s) && e < (int64_t)m.rows * m.columns; e++) {
        uint64_t bits = element_get(x.type, x.data, e);
        element_set(type, m.data, e,
                    type == TF32 ? rounded_to_tf32(bits) : bits_of(type, value_of(x.type, bits)));
    }
    return m;
}

/** cpu/ writes rows, so it gives a column-major D = A * B as D' = B' * A'. */
static void multiply(struct staging *s, const struct matmul *call, const struct member *m,
                     enum output_op output, struct matrix d)
{
    const struct recipe *r = call->recipe;
    struct cpu_recipe arithmetic = {.acc = r->acc_type,
                                    .order = {r->step, r->tile, .partitions = 1, .slices = 1},
                                    .output = output,
                                    .compute = scaling_type(r)};
    struct problem q = {.a = transposed(converted(s, m->b.host, r->in_type)),
                        .b = transposed(converted(s, m->a.host, r->in_type)),
                        .c = transposed(d),
                        .d = transposed(d),
                        .alpha.bits = bits_of(arithmetic.compute, call->alpha.value),
                        .beta.bits = bits_of(arithmetic.compute, call->beta.value)};
    if (has_data(s) && !cpu_gemm(&arithmetic, &q))
        s->status = CUBLAS_STATUS_ALLOC_FAILED;
}

static void serve_member(struct staging *s, const struct matmul *call, struct maxima *greatest)
{
    const struct recipe *r = call->recipe;
    bool reads_c = !is_zero(call->beta);
    struct member m = {0};
    m.a = stage(s, call->a, true);
    m.b = stage(s, call->b, true);
    m.d = stage(s, call->d, reads_c && !call->epilogue.parts);
    if (call->epilogue.parts) {
        if (reads_c)
            m.c = stage(s, call->c, true);
        m.alpha = stage_factor(s, call->alpha);
        m.beta = stage_factor(s, call->beta);
        m.sums = host_matrix_like(s, known_as(r->acc_type, COLUMN_MAJOR, m.d.host), r->acc_type);
        if (!is_fp8(r->in))
            multiply(s, call, &m, CONVERT, m.sums);
        else if (has_data(s))
            add_fp8_product(m.a.host, m.b.host, call->fast_sums, m.sums);
        apply_epilogue(s, &call->epilogue, scaling_type(r), &m, greatest);
    } else {
        multiply(s, call, &m, is_integer(r->acc_type) ? CLAMP : LINEAR_COMBINATION, m.d.host);
    }
    write_back(s, m.d);
    release_staging(s);
}

/** What `tiletwin estimate` needs to know. */
static struct library_product product_of(struct staging *s, const struct matmul *call)
{
    const struct recipe *r = call->recipe;
    /* What computing it here costs, in the emulator's units of work, and in round figures. */
    const double flops_for_each_unit = r->step == 1 ? 1000 : is_fp8(r->in) ? 50 : 100;
    const double units_for_each_output = call->epilogue.parts ? 4 : 0;
    double m = call->d.view.rows, n = call->d.view.columns, k = call->a.view.columns;
    double bytes = (m + n) * k * size_of(call->a.view.type) + m * n * size_of(call->d.view.type);
    struct library_product product = {member_address(s, call->a),
                                      member_address(s, call->b),
                                      member_address(s, call->d),
                                      .reads_c = !is_zero(call->beta) &&
                                                 call->c.view.data == call->d.view.data,
                                      .rate = r->in_type == F32                   ? RATE_F32
                                              : r->in_type == F64                 ? RATE_F64
                                              : r->in_type == TF32                ? RATE_TF32
                                              : r->in_type == S8 || is_fp8(r->in) ? RATE_S8
                                                                                  : RATE_F16,
                                      .flops = 2 * m * n * k * call->batches,
                                      .bytes = bytes * call->batches};
    product.work = product.flops / flops_for_each_unit + product.bytes / 16 +
                   m * n * call->batches * units_for_each_output;
    return product;
}

/** Whether the libraries serve it as a GEMV, with other kernels. */
static bool has_vector_result(const struct matmul *call)
{
    return call->d.view.rows == 1 || call->d.view.columns == 1;
}

/**
 * With alpha = 0, BLAS does not look at A and B, which need not even exist. But only cuBLAS's host
 * code and the GEMV kernels know this. The others multiply, so a NaN gets through.
 */
static bool may_skip_product(const struct matmul *call)
{
    return has_vector_result(call) ? !(call->epilogue.parts & WITH_SUMS_OF_INPUT)
                                   : !call->epilogue.parts && is_zero(call->alpha);
}

/** How the latest call that this thread served has ended. */
static _Thread_local cublasStatus_t latest_status;

static void serve(void *data)
{
    struct matmul call = *(const struct matmul *)data; /* a graph keeps the original */
    struct staging s = {0};
    bool may_skip = may_skip_product(&call);
    call.alpha = settled(&s, call.alpha);
    call.beta = settled(&s, call.beta);
    if (may_skip && is_zero(call.alpha))
        call.a.view.columns = call.b.view.rows = 0;
    else if (is_zero(call.alpha) && !call.epilogue.parts)
        call.epilogue = empty_epilogue(CUBLASLT_EPILOGUE_DEFAULT); /* as cpu/'s own would skip */

    struct library_product product = product_of(&s, &call);
    s.checks_only = s.status || !tiletwin_emu_begin_product(&product);
    struct maxima greatest = {0, 0};
    for (; s.member < call.batches && !s.status; s.member++)
        serve_member(&s, &call, &greatest);
    release_staging(&s);
    tiletwin_emu_end_product(s.status != CUBLAS_STATUS_SUCCESS);
    latest_status = s.status;
}

cublasStatus_t enqueue_matmul(struct stream *stream, const char *what, struct matmul *call)
{
    if (call->recipe->in_type == TF32 && (has_vector_result(call) || call->a.view.columns == 1))
        call->recipe = find_recipe(&(struct verdict){0}, F32, F32, F32, CUBLAS_COMPUTE_32F,
                                   CUBLAS_DEFAULT_MATH); /* these use no tensor cores */
    latest_status = CUBLAS_STATUS_SUCCESS;
    return tiletwin_emu_enqueue(stream, what, serve, call, sizeof *call)
               ? CUBLAS_STATUS_EXECUTION_FAILED
               : latest_status;
}
