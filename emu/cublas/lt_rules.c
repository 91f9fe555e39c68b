/**
 * @file
 * cuBLASLt's rules for the four matrices: their layouts, sizes and types.
 */
#include "lt_rules.h"

#include "../../common/gpu_models.h"

/** Describes op(X). Only C may have a leading dimension of 0, which repeats a column. */
static bool describe(struct verdict *v, const char *name, const struct lt_layout *l,
                     cublasOperation_t op, bool may_repeat, struct blas_operand *x)
{
    if (l->order > CUBLASLT_ORDER_COL32_2R_4R4 || l->batch_mode > CUBLASLT_BATCH_MODE_POINTER_ARRAY)
        return no_kernel(v, "set them from cublasLtOrder_t and cublasLtBatchMode_t",
                         "%s has order %d and batch mode %d", name, (int)l->order,
                         (int)l->batch_mode);
    if (l->order > CUBLASLT_ORDER_ROW || l->plane_offset)
        return lacks(v, "%s", l->plane_offset ? "complex matrices" : "COL32 and COL4 orders");
    if (l->rows > INT32_MAX || l->columns > INT32_MAX)
        return no_kernel(v, "check the order of the layout's arguments, and that none is negative",
                         "%s is %llu x %llu", name, (unsigned long long)l->rows,
                         (unsigned long long)l->columns);
    bool by_rows = l->order == CUBLASLT_ORDER_ROW;
    *x = operand_of(name, NULL, type_of(l->type), by_rows ? ROW_MAJOR : COLUMN_MAJOR, (int)l->rows,
                    (int)l->columns, l->ld);
    x->stride = l->batches > 1 ? l->stride : 0;
    x->listed = l->batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
    if (l->ld < stored_size(x->view).column && !(may_repeat && l->ld == 0))
        return invalid(v,
                       "a layout is column-major unless its order is set, and has the size of the "
                       "matrix as it is stored, before any transpose",
                       "%s has a leading dimension of %lld, but its %s have %d elements", name,
                       (long long)l->ld, by_rows ? "rows" : "columns", stored_size(x->view).column);
    if (op != CUBLAS_OP_N)
        x->view = transposed(x->view);
    return true;
}

static bool have_one_shape(struct verdict *v, const struct matmul *call)
{
    struct matrix a = call->a.view, b = call->b.view, c = call->c.view, d = call->d.view;
    if (a.columns != b.rows || a.rows != d.rows || b.columns != d.columns || c.rows != d.rows ||
        c.columns != d.columns)
        return invalid(v, "give each layout the size of its matrix as stored, before any transpose",
                       "op(A) is %d x %d and op(B) is %d x %d, but C is %d x %d and D is %d x %d",
                       a.rows, a.columns, b.rows, b.columns, c.rows, c.columns, d.rows, d.columns);
    return c.layout == d.layout ||
           invalid(v, "set CUBLASLT_MATRIX_LAYOUT_ORDER on both", "C and D differ in their order");
}

static bool are_one_batch(struct verdict *v, struct lt_descriptors given)
{
    const struct lt_layout *a = given.a, *b = given.b, *c = given.c, *d = given.d;
    if (a->batches != d->batches || b->batches != d->batches || c->batches != d->batches)
        return invalid(v, "give all four the same count; with a stride of 0, one matrix serves all",
                       "the batch counts of A, B, C and D are %d, %d, %d and %d", a->batches,
                       b->batches, c->batches, d->batches);
    if (a->batch_mode != d->batch_mode || b->batch_mode != d->batch_mode ||
        c->batch_mode != d->batch_mode)
        return invalid(v, "set CUBLASLT_MATRIX_LAYOUT_BATCH_MODE on all four",
                       "A, B, C and D differ in their batch mode");
    return is_size(v, "the batch count", d->batches);
}

/** The library looks for a kernel by A's type and D's, and then holds the others to that. */
static bool have_types(struct verdict *v, const struct lt_operation *o, struct matmul *call)
{
    enum type a = call->a.view.type, b = call->b.view.type, c = call->c.view.type,
              d = call->d.view.type;
    bool narrows = is_fp8(a) && is_fp8(d);
    call->recipe =
        find_recipe(v, a, is_fp8(a) ? b : a, narrows ? c : d, o->compute, CUBLAS_DEFAULT_MATH);
    if (!call->recipe)
        return false;
    if (type_of(o->scale_type) != call->recipe->scale)
        return invalid(v,
                       "pass that to cublasLtMatmulDescCreate, and give alpha and beta that type",
                       "with these matrices and this compute type, the scale type must be %s",
                       type_name(call->recipe->scale));
    if (!is_fp8(a) && a != b)
        return invalid(v, "give them one type", "A and B differ in their type");
    if (!narrows)
        return c == d || invalid(v, "give them one type", "C and D differ in their type");
    return (c != F32 && (d == E4M3 || a != b)) ||
           no_kernel(v, "an fp8 D needs an f16 or bf16 C, and an e5m2 D needs an e5m2 A or B",
                     "it cannot multiply %s by %s into %s, with a C of %s", type_name(a),
                     type_name(b), type_name(d), type_name(c));
}

static bool suits_fp8(struct verdict *v, const struct matmul *call)
{
    if (!current_gpu()->tensor_core.fp8_products)
        return no_kernel(v, "use f16, or choose a newer card with --gpu", "%s has no fp8",
                         current_gpu()->a_name);
    if (call->a.view.layout != ROW_MAJOR || call->b.view.layout != COLUMN_MAJOR)
        return no_kernel(v, "store both with k adjacent: column-major, with A transposed and B not",
                         "fp8 needs A and B to be K-major");
    int k = call->a.view.columns, adjacent = stored_size(call->c.view).column;
    int multiple = MAX_VECTOR_BYTES / size_of(call->c.view.type);
    return (k && adjacent && k % MAX_VECTOR_BYTES == 0 && adjacent % multiple == 0) ||
           no_kernel(
               v, "pad the matrices with zeros",
               "fp8 needs k to be a positive multiple of 16, and C's adjacent elements one of %d; "
               "they are %d and %d",
               multiple, k, adjacent);
}

bool has_aligned_matrices(struct verdict *v, const struct matmul *call)
{
    const struct blas_operand all[] = {call->a, call->b, call->c, call->d};
    for (int i = 0; i < 4 && is_fp8(call->a.view.type); i++)
        if (!is_aligned(v, all[i], MAX_VECTOR_BYTES, "fp8"))
            return false;
    return has_aligned_integers(v, call);
}

static bool is_plain_product(struct verdict *v, const struct lt_operation *o)
{
    if (!is_operation(v, "TRANSA", o->op_a) || !is_operation(v, "TRANSB", o->op_b) ||
        !is_operation(v, "TRANSC", o->op_c))
        return false;
    if (o->op_c != CUBLAS_OP_N)
        return no_kernel(v, "set the order of C and D instead", "C cannot be transposed");
    if (o->pointer_mode > CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
        return invalid(v, "set it from cublasLtPointerMode_t", "the pointer mode is %d",
                       (int)o->pointer_mode);
    return o->fill_mode == CUBLAS_FILL_MODE_FULL || lacks(v, "fill modes");
}

bool describe_matmul(struct verdict *v, struct lt_descriptors given, struct matmul *call)
{
    const struct lt_operation *o = given.operation;
    if (!is_given(v, "the operation's descriptor", o) || !is_given(v, "A's layout", given.a) ||
        !is_given(v, "B's layout", given.b) || !is_given(v, "D's layout", given.d))
        return false;
    given.c = given.c ? given.c : given.d;
    call->batches = given.d->batches;
    call->fast_sums = o->fast_sums;
    return is_plain_product(v, o) &&
           describe(v, "cuBLASLt's matrix A", given.a, o->op_a, false, &call->a) &&
           describe(v, "cuBLASLt's matrix B", given.b, o->op_b, false, &call->b) &&
           describe(v, "cuBLASLt's matrix C", given.c, CUBLAS_OP_N, true, &call->c) &&
           describe(v, "cuBLASLt's matrix D", given.d, CUBLAS_OP_N, false, &call->d) &&
           have_one_shape(v, call) && are_one_batch(v, given) && have_types(v, o, call) &&
           (!is_fp8(call->a.view.type) || suits_fp8(v, call)) && has_aligned_matrices(v, call) &&
           describe_epilogue(v, o, call);
}
