/**
 * @file
 * cublasLtMatmul, and the heuristics that choose an algorithm for it. There is one algorithm,
 * which serves whatever the rules allow.
 */
#include "../runtime/exports.h"
#include "lt_rules.h"

#include <stdio.h>

/** Its mark is any number that memory is unlikely to hold by chance. */
static const struct lt_algorithm THE_ALGORITHM = {.mark = 0x6e697774656c6974, .slices = 1};

enum { WORKSPACE_ALIGNMENT = 256 };

static bool is_ours(struct verdict *v, const cublasLtMatmulAlgo_t *algorithm)
{
    return algorithm->data[0] == THE_ALGORITHM.mark ||
           no_kernel(v,
                     "check how many results cublasLtMatmulAlgoGetHeuristic returned, or pass NULL",
                     "the algorithm did not come from its heuristics");
}

/** The least that any of the library's algorithms needs: for the sums of D's rows, a float each. */
static size_t workspace_for(const struct matmul *call)
{
    return call->epilogue.parts & WITH_ROW_SUMS_OF_D
               ? sizeof(float) * (size_t)call->d.view.rows * (size_t)call->batches
               : 0;
}

static bool fits_workspace(struct verdict *v, const struct matmul *call, size_t bytes)
{
    return bytes >= workspace_for(call) ||
           no_kernel(v, "give the preference and the call a workspace; 32 MiB is usual",
                     "the bias gradient needs a workspace of at least %zu bytes, and has %zu",
                     workspace_for(call), bytes);
}

/** A program may ask what the library can do, so a plain no is not a finding. It gets a note. */
static cublasStatus_t answer_query(const struct verdict *v)
{
    if (v->is_lack || v->status != CUBLAS_STATUS_NOT_SUPPORTED)
        return report_verdict("cuBLASLt", v);
    static _Thread_local char latest[sizeof v->why];
    if (strcmp(latest, v->why) != 0)
        fprintf(stderr, "tiletwin: note: cuBLASLt has no algorithm for a query: %s\n", v->why);
    memcpy(latest, v->why, sizeof latest);
    return v->status;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasHandle_t handle,
                                              const struct lt_operation *operation,
                                              const struct lt_layout *a, const struct lt_layout *b,
                                              const struct lt_layout *c, const struct lt_layout *d,
                                              const struct lt_preference *preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t *results, int *found)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    struct verdict v = {0};
    struct matmul call = {0};
    if (!is_given(&v, "returnAlgoCount", found))
        return answer_query(&v);
    *found = 0;
    if (wanted <= 0)
        invalid(&v, "ask for at least 1", "requestedAlgoCount is %d", wanted);
    if (v.status || !is_given(&v, "the preference", preference) ||
        !is_given(&v, "the array of results", results) ||
        !describe_matmul(&v, (struct lt_descriptors){operation, a, b, c, d}, &call) ||
        !fits_workspace(&v, &call, preference->workspace_bytes))
        return answer_query(&v);
    *results =
        (cublasLtMatmulHeuristicResult_t){.workspaceSize = workspace_for(&call), .wavesCount = 1};
    memcpy(&results->algo, &THE_ALGORITHM, sizeof THE_ALGORITHM);
    *found = 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasHandle_t handle, const struct lt_operation *operation,
                                       const struct lt_layout *a, const struct lt_layout *b,
                                       const struct lt_layout *c, const struct lt_layout *d,
                                       const cublasLtMatmulAlgo_t *algorithm,
                                       cublasLtMatmulHeuristicResult_t *result)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    struct verdict v = {0};
    struct matmul call = {0};
    if (!is_given(&v, "the algorithm", algorithm) || !is_given(&v, "the result", result) ||
        !describe_matmul(&v, (struct lt_descriptors){operation, a, b, c, d}, &call) ||
        !is_ours(&v, algorithm))
        return answer_query(&v);
    *result =
        (cublasLtMatmulHeuristicResult_t){result->algo, workspace_for(&call), .wavesCount = 1};
    return CUBLAS_STATUS_SUCCESS;
}

/** A vector has a number for each row of D. */
static bool take_factors(struct verdict *v, const struct lt_operation *o, const void *alpha,
                         const void *beta, struct matmul *call)
{
    cublasLtPointerMode_t mode = o->pointer_mode;
    bool has_beta = mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO;
    if (!is_given(v, "alpha", alpha) || (has_beta && !is_given(v, "beta", beta)))
        return false;
    call->alpha = scalar_of("cuBLASLt's alpha", alpha, call->recipe->scale,
                            mode != CUBLASLT_POINTER_MODE_HOST);
    if (has_beta)
        call->beta = scalar_of("cuBLASLt's beta", beta, call->recipe->scale,
                               mode == CUBLASLT_POINTER_MODE_DEVICE ||
                                   mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR);
    if (mode >= CUBLASLT_POINTER_MODE_DEVICE_VECTOR)
        call->alpha.on_device.view.rows = call->d.view.rows;
    if (mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR)
        call->beta.on_device.view.rows = call->d.view.rows;
    if (mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
        call->alpha.on_device.stride = o->alpha_stride;
    return true;
}

/** A pointer that the epilogue has no use for is refused too, in most cases. */
static bool has_epilogue_addresses(struct verdict *v, const struct lt_operation *o)
{
    const char *unset = "set it to NULL, or check CUBLASLT_MATMUL_DESC_EPILOGUE";
    bool has_bias = o->epilogue & (WITH_BIAS | WITH_BIAS_GRADIENT);
    if (has_bias && !is_given(v, "CUBLASLT_MATMUL_DESC_BIAS_POINTER", o->bias))
        return false;
    if (!has_bias && o->bias)
        return invalid(v, unset, "a bias's pointer is set, but the epilogue has no bias");
    if (o->epilogue & WITH_AUX)
        return o->aux || no_kernel(v, "set it first",
                                   "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER is a null pointer");
    return !o->aux || !(o->epilogue & WITH_FUNCTION) ||
           no_kernel(v, unset, "Aux's pointer is set, but the epilogue is no AUX form");
}

/** What a query cannot know yet. A beta on the device counts as 0 here, and C is checked later. */
static bool has_addresses(struct verdict *v, const struct lt_operation *o,
                          const struct matmul *call)
{
    struct matrix c = call->c.view, d = call->d.view;
    bool reads_c = call->beta.value != 0;
    if (c.data && c.data == d.data && (c.ld != d.ld || c.type != d.type))
        return invalid(v, "give them one layout, or give D memory of its own",
                       "C and D have the same address, but different layouts");
    return (!call->a.view.columns ||
            (is_given(v, "A", call->a.view.data) && is_given(v, "B", call->b.view.data))) &&
           (!reads_c || is_given(v, "C", c.data)) && is_given(v, "D", d.data) &&
           has_epilogue_addresses(v, o) && has_aligned_matrices(v, call);
}

static bool is_workspace(struct verdict *v, const void *workspace, size_t bytes)
{
    if (bytes && !is_given(v, "the workspace", workspace))
        return false;
    return !bytes || (uintptr_t)workspace % WORKSPACE_ALIGNMENT == 0 ||
           invalid(v, "give it an allocation of its own",
                   "the workspace does not start on a multiple of %d bytes", WORKSPACE_ALIGNMENT);
}

cublasStatus_t cublasLtMatmul(cublasHandle_t handle, const struct lt_operation *operation,
                              const void *alpha, void *a, const struct lt_layout *a_layout, void *b,
                              const struct lt_layout *b_layout, const void *beta, void *c,
                              const struct lt_layout *c_layout, void *d,
                              const struct lt_layout *d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace,
                              size_t workspace_bytes, struct stream *stream)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    struct verdict v = {0};
    struct matmul call = {0};
    struct lt_descriptors given = {operation, a_layout, b_layout, c_layout, d_layout};
    if (!describe_matmul(&v, given, &call) || (algorithm && !is_ours(&v, algorithm)))
        return report_verdict("cuBLASLt", &v);
    if (!call.d.view.rows || !call.d.view.columns || !call.batches)
        return CUBLAS_STATUS_SUCCESS;
    call.a.view.data = a;
    call.b.view.data = b;
    call.c.view.data = c;
    call.d.view.data = d;
    if (!take_factors(&v, operation, alpha, beta, &call) || !has_addresses(&v, operation, &call) ||
        !is_workspace(&v, workspace, workspace_bytes) ||
        !fits_workspace(&v, &call, workspace_bytes))
        return report_verdict("cuBLASLt", &v);
    /* The real library's algorithms may use all of it. */
    if (workspace_bytes &&
        !tiletwin_emu_check_range("cuBLASLt's workspace", workspace, workspace_bytes, NULL))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    return enqueue_matmul(stream, "a cuBLASLt matmul", &call);
}
