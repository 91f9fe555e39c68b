/**
 * @file
 * cuBLASLt's rules for an epilogue's operands: the bias, Aux, and fp8's scales and maxima.
 */
#include "lt_rules.h"

static bool is_epilogue(unsigned parts)
{
    const unsigned forward = parts & ~(unsigned)(WITH_BIAS | WITH_AUX);
    const unsigned backward = parts & ~(unsigned)WITH_ROW_SUMS_OF_D;
    return parts == CUBLASLT_EPILOGUE_DEFAULT || parts == CUBLASLT_EPILOGUE_BIAS ||
           forward == CUBLASLT_EPILOGUE_RELU || forward == CUBLASLT_EPILOGUE_GELU ||
           backward == CUBLASLT_EPILOGUE_DRELU || backward == CUBLASLT_EPILOGUE_DGELU ||
           parts == CUBLASLT_EPILOGUE_BGRADA || parts == CUBLASLT_EPILOGUE_BGRADB;
}

static bool suits_matrices(struct verdict *v, const struct lt_operation *o,
                           const struct matmul *call)
{
    unsigned parts = o->epilogue;
    const char *fix = "do that step in a kernel of your own";
    if (!is_epilogue(parts))
        return invalid(v, "set it from cublasLtEpilogue_t", "%u is no epilogue", parts);
    if (!avoids_gaps(v, o, call))
        return false;
    if (parts == CUBLASLT_EPILOGUE_DEFAULT)
        return true;
    if (call->d.view.type == S32 || call->d.listed)
        return no_kernel(v, fix, "%s can have no epilogue",
                         call->d.listed ? "a batch by pointers" : "an int32 D");
    if (call->d.view.layout == COLUMN_MAJOR)
        return true;
    if (parts & WITH_FUNCTION && parts & (WITH_BIAS | WITH_BIAS_GRADIENT))
        return no_kernel(v,
                         "exchange A and B, and describe the transpose of D, which is column-major",
                         "a row-major D cannot have both a bias and ReLU or GELU");
    return !(parts & WITH_AUX) || lacks(v, "AUX epilogues for a row-major D");
}

static enum type bias_type_for(const struct matmul *call)
{
    enum type c = call->c.view.type;
    return c == S8 ? F32 : c == F32 && is_fp8(call->a.view.type) ? BF16 : c;
}

/** Except with fp8, the type must be right even if there is no bias. */
static bool has_bias_type(struct verdict *v, const struct lt_operation *o,
                          const struct matmul *call)
{
    bool for_fp8 = is_fp8(call->a.view.type);
    if (o->bias_type == USUAL_TYPE ||
        type_of((enum data_type)o->bias_type) == bias_type_for(call) ||
        (for_fp8 && !(o->epilogue & (WITH_BIAS | WITH_BIAS_GRADIENT))))
        return true;
    return (for_fp8 ? no_kernel : invalid)(v, "convert the bias",
                                           "with these matrices, the bias's type must be %s",
                                           type_name(bias_type_for(call)));
}

static void describe_bias(const struct lt_operation *o, struct matmul *call)
{
    struct epilogue *e = &call->epilogue;
    enum type type = bias_type_for(call);
    struct matrix d = call->d.view;
    struct blas_operand *bias = e->parts & WITH_BIAS ? &e->bias.on_device : &e->bias_gradient;
    *bias = column_of(e->parts & WITH_BIAS ? "cuBLASLt's bias" : "cuBLASLt's bias gradient",
                      o->bias, type, e->parts & WITH_COLUMN_SUMS_OF_B ? d.columns : d.rows);
    bias->stride = o->bias_stride;
}

static bool describe_aux(struct verdict *v, const struct lt_operation *o, struct matmul *call)
{
    struct matrix d = call->d.view;
    bool is_mask = o->epilogue & WITH_MASK;
    int multiple = is_mask ? 128 : 8, in_element = is_mask ? 8 : 1;
    /* A query may come before Aux has its memory. */
    if (o->aux && (o->aux_ld < d.rows || o->aux_ld % multiple || o->aux_stride % multiple))
        return invalid(v, "set CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD; a ReLU's counts bits",
                       "Aux's leading dimension is %lld and its stride %lld, but both must be "
                       "multiples of %d, and the first at least D's %d rows",
                       (long long)o->aux_ld, (long long)o->aux_stride, multiple, d.rows);
    enum type type =
        o->aux_type == USUAL_TYPE ? call->c.view.type : type_of((enum data_type)o->aux_type);
    bool is_allowed = type == call->c.view.type || (type == E4M3 && call->d.view.type == E4M3);
    if (!is_mask && o->aux_type != USUAL_TYPE && (!is_allowed || type == S8))
        return invalid(v, "leave CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE unset",
                       "Aux can be given only the float type of C, or e4m3 if D has that");
    call->epilogue.aux =
        operand_of("cuBLASLt's Aux", o->aux, is_mask ? U8 : type, COLUMN_MAJOR,
                   ceil_div(d.rows, in_element), d.columns, o->aux_ld / in_element);
    call->epilogue.aux.stride = o->aux_stride / in_element;
    return true;
}

static bool has_scale_modes(struct verdict *v, const struct lt_operation *o,
                            const struct matmul *call)
{
    bool a_by_vector = o->a_scale_mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F;
    bool b_by_vector = o->b_scale_mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F;
    bool by_vectors = a_by_vector && b_by_vector;
    if ((a_by_vector && !o->b_scale_mode) || (b_by_vector && !o->a_scale_mode))
        return invalid(v, "give both a vector", "only one of A and B has a vector of scales");
    if ((!by_vectors && (o->a_scale_mode || o->b_scale_mode)) || o->c_scale_mode ||
        o->d_scale_mode || o->aux_scale_mode || o->d_out_scale_mode || o->d_out_scale)
        return lacks(v, "scale modes, but for scalars, and outer vectors on both A and B");
    return !by_vectors || (!is_fp8(call->d.view.type) && !call->d.listed) ||
           invalid(v, "give each matrix one scale",
                   "vectors of scales allow neither an fp8 D nor a batch by pointers");
}

/** A scale or a maximum: f32 in device memory, and absent if the pointer is NULL. */
static struct blas_operand optional(const char *name, const void *pointer, int rows, int columns)
{
    return operand_of(name, pointer, F32, COLUMN_MAJOR, pointer ? rows : 0, columns, rows);
}

static struct factor scale_of(const char *name, const void *pointer, int rows, int columns)
{
    return (struct factor){1, optional(name, pointer, rows, columns)};
}

static bool describe_scales(struct verdict *v, const struct lt_operation *o, struct matmul *call)
{
    struct epilogue *e = &call->epilogue;
    const char *fix = "leave it unset; alpha can scale the product";
    if (!is_fp8(call->a.view.type) && (o->a_scale || o->b_scale || o->c_scale))
        return invalid(v, fix, "a scale is set, but A and B are not fp8");
    if ((o->d_scale || o->d_amax) && !is_fp8(call->d.view.type))
        return invalid(v, fix, "D has a scale or an amax, but is not fp8");
    if ((o->aux_scale || o->aux_amax) && !is_fp8(e->aux.view.type))
        return invalid(v, "set CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE",
                       "Aux has a scale or an amax, but has not been given the type e4m3");
    bool by_vectors = o->a_scale_mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F;
    struct coord size = by_vectors ? at(call->d.view.rows, call->d.view.columns) : at(1, 1);
    e->a_scale = scale_of("cuBLASLt's scale of A", o->a_scale, size.row, 1);
    e->b_scale = scale_of("cuBLASLt's scale of B", o->b_scale, 1, size.column);
    e->c_scale = scale_of("cuBLASLt's scale of C", o->c_scale, 1, 1);
    e->d_scale = scale_of("cuBLASLt's scale of D", o->d_scale, 1, 1);
    e->aux_scale = scale_of("cuBLASLt's scale of Aux", o->aux_scale, 1, 1);
    e->d_amax = optional("cuBLASLt's amax of D", o->d_amax, 1, 1);
    e->aux_amax = optional("cuBLASLt's amax of Aux", o->aux_amax, 1, 1);
    return !by_vectors || call->batches <= 1 || lacks(v, "vectors of scales in a batch");
}

bool describe_epilogue(struct verdict *v, const struct lt_operation *o, struct matmul *call)
{
    unsigned parts = o->epilogue;
    call->epilogue = empty_epilogue(parts);
    if (parts & (WITH_BIAS | WITH_BIAS_GRADIENT))
        describe_bias(o, call);
    return suits_matrices(v, o, call) && has_bias_type(v, o, call) &&
           (!(parts & WITH_AUX) || describe_aux(v, o, call)) && has_scale_modes(v, o, call) &&
           describe_scales(v, o, call);
}
