/**
 * @file
 * What cuBLASLt's manual allows, but the library has no kernel for. These gaps were found by asking
 * cuBLAS 13.1 on an H100. Another card's are unknown, so there the manual is taken at its word.
 */
#include "lt_rules.h"

#include "../../common/gpu_models.h"

static bool has_epilogue(struct verdict *v, unsigned parts, const struct matmul *call)
{
    const char *own = "do that step in a kernel of your own";
    enum type in = call->a.view.type, out = call->d.view.type;
    if (call->d.view.layout == ROW_MAJOR && parts != WITH_RELU && parts != WITH_GELU)
        return no_kernel(v,
                         "exchange A and B, and describe the transpose of D, which is column-major",
                         "a row-major D can have no epilogue but a plain ReLU or GELU");
    if (parts & WITH_SUMS_OF_INPUT && size_of(in) == 1)
        return no_kernel(v, own, "it cannot sum an A or a B of %s", type_name(in));
    if (parts & WITH_ROW_SUMS_OF_A && call->a.view.layout != COLUMN_MAJOR)
        return no_kernel(v, "store A with m adjacent", "BGRADA needs an A that is not transposed");
    if (parts & WITH_COLUMN_SUMS_OF_B && call->b.view.layout != ROW_MAJOR)
        return no_kernel(v, "store B with n adjacent", "BGRADB needs a B that is transposed");
    bool lacks_for_f32 = parts == CUBLASLT_EPILOGUE_GELU_AUX_BIAS || parts & WITH_ROW_SUMS_OF_D;
    if (is_fp8(in) && (out == F32 ? lacks_for_f32 : is_fp8(out) && parts & WITH_SLOPE))
        return no_kernel(v, "give D the type f16 or bf16", "fp8 into %s cannot have epilogue %u",
                         type_name(out), parts);
    return true;
}

static bool has_pointer_mode(struct verdict *v, cublasLtPointerMode_t mode, enum type out)
{
    return mode < CUBLASLT_POINTER_MODE_DEVICE_VECTOR ||
           (mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST && out == S8) ||
           no_kernel(v, "scale the rows in a kernel of your own, or with fp8's vectors of scales",
                     "alpha can be a vector only with an int8 D, and a beta on the host");
}

static bool has_fp8_compute_type(struct verdict *v, int compute, const struct matmul *call)
{
    bool both_e4m3 = call->a.view.type == E4M3 && call->b.view.type == E4M3;
    return compute == CUBLAS_COMPUTE_32F || (both_e4m3 && compute != CUBLAS_COMPUTE_32F_PEDANTIC) ||
           no_kernel(v, "pass CUBLAS_COMPUTE_32F", "fp8 cannot have compute type %d", compute);
}

bool avoids_gaps(struct verdict *v, const struct lt_operation *o, const struct matmul *call)
{
    if (current_gpu()->capability != HOPPER_CAPABILITY)
        return true;
    if (o->a_scale_mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F && call->batches > 1)
        return no_kernel(v, "make a call for each member", "a batch cannot have vectors of scales");
    return (o->epilogue == CUBLASLT_EPILOGUE_DEFAULT || has_epilogue(v, o->epilogue, call)) &&
           has_pointer_mode(v, o->pointer_mode, call->d.view.type) &&
           (!is_fp8(call->a.view.type) || has_fp8_compute_type(v, o->compute, call));
}
