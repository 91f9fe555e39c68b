/**
 * @file
 * Prints what cuBLASLt's heuristics answer to some thousands of queries, a letter for each: `.` for
 * an algorithm, `N` for NOT_SUPPORTED, `I` for INVALID_VALUE. tests/data/cublaslt.recording is what
 * an H100 printed.
 */
#pragma once
#include "cublaslt.cuh"

#include <algorithm>

static const cudaDataType EVERY_TYPE[] = {F64, F32, F16, BF16, S8, S32, E4M3, E5M2};

/** A form for each family of kernels. */
static const Form FAMILIES[] = {{F64, F64, F64, F64, CUBLAS_COMPUTE_64F, F64},
                                {F32},
                                {F16, F16, F16, F16, CUBLAS_COMPUTE_16F, F16},
                                {BF16},
                                {F16, F16, F32},
                                {S8, S8, F32},
                                {S8, S8, S8, S8, CUBLAS_COMPUTE_32I},
                                {S8, S8, S32, S32, CUBLAS_COMPUTE_32I, S32},
                                {E4M3, E4M3, F32},
                                {E4M3, E5M2, BF16},
                                {E4M3, E4M3, F16, E4M3},
                                {E5M2, E4M3, BF16, E5M2}};

/** As the recording spells it. */
inline const char *name_of(cudaDataType type)
{
    const char *names[] = {"f64", "f32", "f16", "bf16", "s8", "s32", "e4m3", "e5m2"};
    return names[std::find(EVERY_TYPE, std::end(EVERY_TYPE), type) - EVERY_TYPE];
}

/** Starts a line. */
inline void print_form(const char *topic, Form f)
{
    printf("\n%s, %s %s %s %s, %c%c by %s: ", topic, name_of(f.a), name_of(f.b), name_of(f.c),
           name_of(f.d), f.turn_a ? 'T' : 'N', f.turn_b ? 'T' : 'N',
           f.by_rows ? "rows" : "columns");
}

/** Prints one letter. */
inline void ask(const Matmul &x, size_t workspace_bytes = WORKSPACE_BYTES)
{
    cublasLtMatmulHeuristicResult_t result;
    int found = 0;
    cublasStatus_t status = x.query(&result, &found, 1, workspace_bytes);
    putchar(status == CUBLAS_STATUS_NOT_SUPPORTED   ? 'N'
            : status == CUBLAS_STATUS_INVALID_VALUE ? 'I'
            : status == 0 && found == 1             ? '.'
                                                    : '?');
}

/** Asks with an attribute set to each value in turn, and then puts it back. */
template <class Values>
void ask_each(Matmul &x, cublasLtMatmulDescAttributes_t attribute, const Values &values)
{
    std::decay_t<decltype(*std::begin(values))> before;
    WORKS(cublasLtMatmulDescGetAttribute(x.operation, attribute, &before, sizeof before, nullptr));
    for (auto value : values) {
        x.set(attribute, value);
        ask(x);
    }
    x.set(attribute, before);
}

/** For each type of D, a letter for each compute type. */
inline void print_types(cudaDataType a, cudaDataType b)
{
    const Form computes[] = {
        {a, b, a, a, CUBLAS_COMPUTE_32F},          {a, b, a, a, CUBLAS_COMPUTE_32F_PEDANTIC},
        {a, b, a, a, CUBLAS_COMPUTE_16F, F16},     {a, b, a, a, CUBLAS_COMPUTE_64F, F64},
        {a, b, a, a, CUBLAS_COMPUTE_32I, S32},     {a, b, a, a, CUBLAS_COMPUTE_32I},
        {a, b, a, a, CUBLAS_COMPUTE_32F_FAST_TF32}};
    printf("\ntypes, %s %s:", name_of(a), name_of(b));
    for (cudaDataType d : EVERY_TYPE) {
        bool narrows = (a == E4M3 || a == E5M2) && (d == E4M3 || d == E5M2);
        Matmul x({a, b, narrows ? BF16 : d, d});
        printf(" %s ", name_of(d));
        for (Form f : computes) {
            /* For these the library takes D to be f32, and writes beyond it. */
            if (a == F32 && d != F32 && f.compute == CUBLAS_COMPUTE_32F_FAST_TF32)
                continue;
            WORKS(cublasLtMatmulDescInit(x.operation, f.compute, f.scale));
            x.set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
            ask(x);
        }
    }
}

/** A letter for each of the 16, in the order of their numbers. */
inline void print_epilogues(const char *topic, Fused &x, size_t workspace_bytes = WORKSPACE_BYTES)
{
    print_form(topic, x.form);
    for (int epilogue : {1, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512}) {
        x.choose(cublasLtEpilogue_t(epilogue));
        ask(x, workspace_bytes);
    }
}

/** In each layout, with no workspace, and in a batch by pointers. */
inline void print_epilogues(Form f)
{
    f.batches = 2;
    Fused x(CUBLASLT_EPILOGUE_DEFAULT, f);
    print_epilogues("no workspace", x, 0);
    list_members(x);
    print_epilogues("by pointers", x);
    for (int layout = 0; layout < 8; layout++) {
        f.turn_a = layout & 1, f.turn_b = layout & 2, f.by_rows = layout & 4;
        /* In other layouts, whether integer sums have a kernel depends on the sizes, by no rule. */
        if (f.compute == CUBLAS_COMPUTE_32I && layout != 1)
            continue;
        Fused y(CUBLASLT_EPILOGUE_DEFAULT, f);
        print_epilogues("epilogues", y);
    }
}

/** Each attribute that can be wrong for a form. */
inline void print_attributes(Form f)
{
    Fused x(CUBLASLT_EPILOGUE_DEFAULT, f);
    const cudaDataType floats[] = {F64, F32, F16, BF16, E4M3, E5M2};
    print_form("attributes", f);
    printf("scale type ");
    ask_each(x, CUBLASLT_MATMUL_DESC_SCALE_TYPE, std::vector{F64, F32, F16, S32});
    printf(", pointer mode ");
    ask_each(x, CUBLASLT_MATMUL_DESC_POINTER_MODE, std::vector{0, 1, 2, 3, 4, 5});
    printf(", one vector of scales ");
    ask_each(x, CUBLASLT_MATMUL_DESC_A_SCALE_MODE,
             std::vector{CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F});
    if (f.d == S32)
        return;
    x.choose(CUBLASLT_EPILOGUE_BIAS);
    printf(", bias type ");
    ask_each(x, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, floats);
    x.choose(CUBLASLT_EPILOGUE_GELU_AUX);
    printf(", Aux type ");
    ask_each(x, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, floats);
    printf(", scales and maxima ");
    for (auto attribute :
         {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
          CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER,
          CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER,
          CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER})
        ask_each(x, attribute, std::vector<void *>{workspace});
}

/** The whole table. */
inline void print_answers()
{
    printf("cuBLASLt %zu", cublasLtGetVersion());
    for (cudaDataType type : EVERY_TYPE)
        print_types(type, type);
    print_types(E4M3, E5M2);
    print_types(E5M2, E4M3);
    print_types(F16, BF16);
    for (Form f : FAMILIES) {
        print_epilogues(f);
        print_attributes(f);
    }
    putchar('\n');
}
