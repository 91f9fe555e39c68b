/**
 * @file
 * cuBLASLt's results against its manual's formulas. With `descriptors` or `refusals` it checks
 * those, and with `answers` it prints a table. Most other arguments make a mistake for the emulator
 * to find.
 */
#include "cublaslt_answers.cuh"

#include <string>

static const cublasStatus_t INVALID = CUBLAS_STATUS_INVALID_VALUE,
                            NO_KERNEL = CUBLAS_STATUS_NOT_SUPPORTED;

/** A card's tanh is approximate. */
static const double GELU_TOLERANCE = 0.01;

static bool multiplies(Form form)
{
    Matmul x(form);
    return x.run() && x.gives_plain();
}

static void types_and_layouts()
{
    for (int choice = 0; choice < 8; choice++) {
        Form form;
        form.turn_a = choice & 1, form.turn_b = choice & 2, form.by_rows = choice & 4;
        form.batches = 2;
        CHECK(multiplies(form));
    }
    CHECK(multiplies({F32, F32, F32, F32, CUBLAS_COMPUTE_32F_FAST_TF32}));
    CHECK(multiplies({F64, F64, F64, F64, CUBLAS_COMPUTE_64F, F64}));
    CHECK(multiplies({F16, F16, F16, F16, CUBLAS_COMPUTE_16F, F16}));
    CHECK(multiplies({F16}) && multiplies({F16, F16, F32}));
    CHECK(multiplies({BF16}) && multiplies({BF16, BF16, F32}));
    CHECK(multiplies({S8, S8, S32, S32, CUBLAS_COMPUTE_32I, S32}));
    CHECK(multiplies({S8, S8, F32}));

    Matmul bytes({S8, S8, S8, S8, CUBLAS_COMPUTE_32I});
    bytes.alpha.set(0, 20);
    CHECK(bytes.run() && bytes.gives([&](int, int i, int j) {
        return fmin(fmax(bytes.plain(0, i, j), -128), 127);
    }));
    bytes.alpha.set(0, NAN);
    CHECK(bytes.run() && bytes.gives([](int, int, int) { return -128; }));
}

static void algorithms()
{
    Matmul x;
    cublasLtMatmulHeuristicResult_t results[4], checked;
    int found = 0, slices = 0;
    WORKS(x.query(results, &found, 4, 0));
    CHECK(found >= 1 && found <= 4 && results[0].workspaceSize == 0);
    WORKS(cublasLtMatmulAlgoCheck(handle, x.operation, x.a.layout, x.b.layout, x.c.layout,
                                  x.d.layout, &results[0].algo, &checked));
    CHECK(checked.workspaceSize == 0 && checked.wavesCount > 0);
    WORKS(cublasLtMatmulAlgoConfigGetAttribute(&results[0].algo, CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
                                               &slices, sizeof slices, nullptr));
    CHECK(slices == 1);
}

static void sources()
{
    Matmul in_place, before;
    in_place.c = in_place.d;
    in_place.pointers[2] = in_place.pointers[3];
    CHECK(in_place.run() && in_place.gives([&](int, int i, int j) {
        return 2 * before.sum(0, i, j) - before.d.at(0, i, j);
    }));

    Matmul no_c;
    no_c.beta.set(0, 0);
    no_c.pointers[2] = nullptr;
    CHECK(no_c.run() && no_c.gives_plain());

    Matmul one_column;
    one_column.c.set(CUBLASLT_MATRIX_LAYOUT_LD, int64_t(one_column.c.ld = 0));
    CHECK(one_column.run() && one_column.gives_plain());
}

static void pointers_and_graphs()
{
    Matmul listed(two_of(F16));
    list_members(listed);
    CHECK(listed.run() && listed.gives_plain());

    Form bytes{S8, S8, S8, S8, CUBLAS_COMPUTE_32I};
    bytes.batches = 2;
    Matmul by_row(bytes);
    by_row.alpha = Array(F32, 2 * M, 1);
    by_row.set(CUBLASLT_MATMUL_DESC_POINTER_MODE,
               CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST);
    by_row.set(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, int64_t(M));
    CHECK(by_row.run() && by_row.gives([&](int batch, int i, int j) {
        return by_row.alpha[batch * M + i] * by_row.sum(batch, i, j) - by_row.c.at(batch, i, j);
    }));

    /* The graph outlives the descriptor, and reads alpha each time that it runs. */
    Matmul x;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    x.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
    WORKS(cudaStreamCreate(&x.stream));
    WORKS(cudaStreamBeginCapture(x.stream, cudaStreamCaptureModeGlobal));
    WORKS(x.start());
    WORKS(cudaStreamEndCapture(x.stream, &graph));
    WORKS(cublasLtMatmulDescDestroy(x.operation));
    WORKS(cudaGraphInstantiate(&runnable, graph, 0));
    CHECK(!x.gives_plain());
    for (float alpha : {0.0f, 3.0f}) {
        x.alpha.set(0, alpha);
        WORKS(cudaGraphLaunch(runnable, x.stream));
        CHECK(cudaStreamSynchronize(x.stream) == cudaSuccess && x.gives_plain());
    }
}

static double gelu(double x)
{
    return 0.5 * x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * pow(x, 3))));
}

static void forward(cublasLtEpilogue_t epilogue)
{
    bool biased = epilogue & CUBLASLT_EPILOGUE_BIAS, relu = epilogue & CUBLASLT_EPILOGUE_RELU,
         smooth = epilogue & CUBLASLT_EPILOGUE_GELU, keeps = epilogue >= CUBLASLT_EPILOGUE_RELU_AUX;
    Fused f(epilogue);
    bool kept = true;
    auto formula = [&](int batch, int i, int j) {
        double x = f.plain(batch, i, j) + (biased ? f.bias[batch * M + i] : 0);
        kept &= !keeps || (relu ? f.bit(batch, i, j) == (x > 0) : f.input(batch, i, j) == x);
        return relu ? fmax(x, 0) : smooth ? gelu(x) : x;
    };
    CHECK(f.run() && f.gives(formula, smooth ? GELU_TOLERANCE : 0));
    CHECK(kept);
}

static void backward(cublasLtEpilogue_t epilogue, bool smooth, bool sums)
{
    Fused f(epilogue);
    for (int i = 0; !smooth && i < 2 * Fused::AUX_STRIDE / 8; i++)
        f.aux.data[i] = char(i * 37);
    auto formula = [&](int batch, int i, int j) {
        double x = f.input(batch, i, j), step = 1e-6;
        return f.plain(batch, i, j) *
               (smooth ? (gelu(x + step) - gelu(x - step)) / (2 * step) : f.bit(batch, i, j));
    };
    CHECK(f.run() && f.gives(formula, smooth ? GELU_TOLERANCE : 0));
    CHECK(!sums || f.has_sums(M, N, formula, smooth ? N * GELU_TOLERANCE : 0));
}

static void epilogues()
{
    for (auto epilogue :
         {CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_BIAS,
          CUBLASLT_EPILOGUE_RELU_AUX, CUBLASLT_EPILOGUE_RELU_AUX_BIAS, CUBLASLT_EPILOGUE_GELU,
          CUBLASLT_EPILOGUE_GELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX, CUBLASLT_EPILOGUE_GELU_AUX_BIAS})
        forward(epilogue);
    backward(CUBLASLT_EPILOGUE_DRELU, false, false);
    backward(CUBLASLT_EPILOGUE_DRELU_BGRAD, false, true);
    backward(CUBLASLT_EPILOGUE_DGELU, true, false);
    backward(CUBLASLT_EPILOGUE_DGELU_BGRAD, true, true);

    Fused bytes(CUBLASLT_EPILOGUE_RELU_BIAS, {S8, S8, S8, S8, CUBLAS_COMPUTE_32I});
    CHECK(bytes.run() && bytes.gives([&](int, int i, int j) {
        return rint(fmax(bytes.plain(0, i, j) + bytes.bias[i], 0));
    }));

    bytes.choose(CUBLASLT_EPILOGUE_GELU);
    CHECK(bytes.run() &&
          bytes.gives([&](int, int i, int j) { return rint(gelu(rint(bytes.plain(0, i, j)))); }));

    bytes.alpha.set(0, NAN);
    bytes.choose(CUBLASLT_EPILOGUE_GELU_BIAS);
    CHECK(bytes.run() && bytes.gives([&](int, int i, int) { return rint(gelu(bytes.bias[i])); }));
    bytes.choose(CUBLASLT_EPILOGUE_RELU_BIAS);
    CHECK(bytes.run() && bytes.gives([](int, int, int) { return -128; }));

    Form by_rows;
    by_rows.by_rows = true;
    Fused rows(CUBLASLT_EPILOGUE_RELU, by_rows);
    CHECK(rows.run() &&
          rows.gives([&](int, int i, int j) { return fmax(rows.plain(0, i, j), 0); }));

    /* Neither an alpha of 0 nor a ReLU stops a NaN. */
    Fused spoilt(CUBLASLT_EPILOGUE_RELU);
    spoilt.alpha.set(0, 0), spoilt.a.elements.set(0, NAN);
    CHECK(spoilt.run() && std::isnan(spoilt.d.at(0, 0, 0)));

    Form form = two_of(BF16);
    form.turn_a = false, form.turn_b = true; /* as in a layer's backward pass */
    Fused of_a(CUBLASLT_EPILOGUE_BGRADA, form), of_b(CUBLASLT_EPILOGUE_BGRADB, form);
    CHECK(of_a.run() && of_a.gives_plain());
    CHECK(of_a.has_sums(M, K, [&](int batch, int i, int k) { return of_a.op_a(batch, i, k); }));
    CHECK(of_b.run() && of_b.gives_plain());
    CHECK(of_b.has_sums(N, K, [&](int batch, int j, int k) { return of_b.op_b(batch, k, j); }));
}

/** The sum of 448 * 32, and of 255 terms that are each too small for an fp8 step to add to it. */
static double long_fp8_sum(bool fast)
{
    const int k = 256;
    Matmul x({E4M3, E4M3, F32});
    Array a(E4M3, k * M), b(E4M3, k * N);
    for (int i = 0; i < k; i++)
        a.set(i, i ? 0.5f : 448), b.set(i, i ? 0.5f : 32);
    WORKS(cublasLtMatrixLayoutInit(x.a.layout, E4M3, k, M, k));
    WORKS(cublasLtMatrixLayoutInit(x.b.layout, E4M3, k, N, k));
    x.pointers[0] = a.data, x.pointers[1] = b.data;
    x.alpha.set(0, 1), x.beta.set(0, 0);
    x.set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t(fast));
    return x.run() ? x.d.at(0, 0, 0) : NAN;
}

static void fp8()
{
    CHECK(multiplies({E4M3, E4M3, F32}) && multiplies({E4M3, E5M2, F16}));
    CHECK(multiplies({E5M2, E4M3, BF16, E5M2}));
    CHECK(long_fp8_sum(true) == 448 * 32 && long_fp8_sum(false) > 448 * 32);

    /* D's scale is large enough to saturate it. */
    Matmul x({E4M3, E4M3, BF16, E4M3});
    Array bias(BF16, M, 1), amax = number(0);
    x.set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
    x.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data);
    x.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, number(0.5f).data);
    x.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, number(3).data);
    x.set(CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, number(4).data);
    x.set(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, number(16).data);
    x.set(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, amax.data);
    double greatest = 0;
    CHECK(x.run() && x.gives([&](int, int i, int j) {
        double y = fmax(3 * x.sum(0, i, j) - 4 * x.c.at(0, i, j) + bias[i], 0);
        greatest = fmax(greatest, y);
        return 16 * y;
    }));
    CHECK(amax[0] == greatest && 16 * greatest > 448);

    Fused f(CUBLASLT_EPILOGUE_GELU_AUX, {E4M3, E4M3, F16, E4M3});
    CHECK(f.run() && f.input(0, 1, 1) == f.plain(0, 1, 1)); /* Aux has C's type, and not D's */
    Array aux_amax = number(0);
    f.aux = Array(E4M3, Fused::AUX_STRIDE);
    f.choose(CUBLASLT_EPILOGUE_GELU_AUX);
    f.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, E4M3);
    f.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, number(4).data);
    f.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, aux_amax.data);
    CHECK(f.run());
    bool kept = true;
    greatest = 0;
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            greatest = fmax(greatest, fabs(f.plain(0, i, j)));
            kept &= f.input(0, i, j) == float(__nv_fp8_e4m3(4 * f.plain(0, i, j)));
        }
    CHECK(kept && aux_amax[0] == greatest);

    Matmul outer({E4M3, E4M3, BF16});
    Array by_row(F32, M, 1), by_column(F32, N, 2);
    outer.set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    outer.set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    outer.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, by_row.data);
    outer.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, by_column.data);
    CHECK(outer.run() && outer.gives([&](int, int i, int j) {
        return 2 * by_row[i] * by_column[j] * outer.sum(0, i, j) - outer.c.at(0, i, j);
    }));
}

/** Each attribute's number, size and first value. */
template <class Descriptor, class Attribute>
static std::string listing(cublasStatus_t (*get)(Descriptor, Attribute, void *, size_t, size_t *),
                           Descriptor descriptor)
{
    std::string text;
    for (int attribute = 0; attribute <= 38; attribute++) {
        size_t bytes = 0;
        long long value = 0;
        if (attribute != 16 && /* which the real library has, and its manual has not */
            get(descriptor, Attribute(attribute), nullptr, 0, &bytes) == 0 &&
            get(descriptor, Attribute(attribute), &value, bytes, nullptr) == 0)
            text += std::to_string(attribute) + ":" + std::to_string(bytes) +
                    (value ? "=" + std::to_string(value) : "") + " ";
    }
    return text;
}

static void descriptors()
{
    cublasLtMatrixLayout_t layout;
    cublasLtMatmulDesc_t operation;
    cublasLtMatmulPreference_t preference;
    WORKS(cublasLtMatrixLayoutCreate(&layout, F16, 3, 4, 1));
    WORKS(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_64F, F64));
    WORKS(cublasLtMatmulPreferenceCreate(&preference));
    CHECK(listing(cublasLtMatrixLayoutGetAttribute, layout) ==
          "0:4=2 1:4 2:8=3 3:8=4 4:8=1 5:4=1 6:8 7:8 8:4 ");
    CHECK(listing(cublasLtMatmulDescGetAttribute, operation) ==
          "0:4=70 1:4=1 2:4 3:4 4:4 5:4 6:4=2 7:4=1 8:8 10:8 11:8 12:8 13:8 14:8 15:4 17:8 18:8 "
          "19:8 20:8 21:8 22:4=4294967295 23:8 24:8 25:1 26:4=4294967295 31:4 32:4 33:4 34:4 35:4 "
          "36:8 37:4 38:8 ");
    CHECK(listing(cublasLtMatmulPreferenceGetAttribute, preference) ==
          "0:4 1:8 3:4=7 5:4=256 6:4=256 7:4=256 8:4=256 9:4 12:8=-1 ");

    const auto workspace = CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;
    uint64_t given = 1ULL << 40, got = 0;
    size_t written = 0;
    WORKS(cublasLtMatmulPreferenceSetAttribute(preference, workspace, &given, 8));
    WORKS(cublasLtMatmulPreferenceGetAttribute(preference, workspace, &got, 8, &written));
    CHECK(got == given && written == 8);
    CHECK(cublasLtMatmulPreferenceSetAttribute(preference, workspace, &given, 4) == INVALID);
    CHECK(cublasLtMatmulPreferenceSetAttribute(preference, workspace, nullptr, 8) == INVALID);
    CHECK(cublasLtMatmulPreferenceGetAttribute(preference, workspace, &got, 4, &written) ==
          INVALID);
    CHECK(cublasLtMatmulPreferenceGetAttribute(preference, workspace, &got, 0, nullptr) == INVALID);
    CHECK(cublasLtMatmulDescSetAttribute(nullptr, CUBLASLT_MATMUL_DESC_TRANSA, &got, 4) == INVALID);
    CHECK(cublasLtMatmulDescCreate(nullptr, CUBLAS_COMPUTE_32F, F32) == INVALID);
    WORKS(cublasLtMatrixLayoutDestroy(layout));
    WORKS(cublasLtMatmulDescDestroy(operation));
    WORKS(cublasLtMatmulPreferenceDestroy(preference));
    WORKS(cublasLtMatmulDescDestroy(nullptr));
    CHECK(cublasLtDestroy(nullptr) == INVALID);
    CHECK(strcmp(cublasLtGetStatusName(NO_KERNEL), "CUBLAS_STATUS_NOT_SUPPORTED") == 0);
    CHECK(strcmp(cublasLtGetStatusString(CUBLAS_STATUS_SUCCESS), "success") == 0);
}

/** The status of a matmul that has been spoilt in one way. */
template <class Change> static cublasStatus_t after(Form form, Change change)
{
    Matmul x(form);
    change(x);
    return noted(x.start());
}

template <class T>
static cublasStatus_t with(cublasLtMatmulDescAttributes_t attribute, T value, Form form = {})
{
    return after(form, [&](Matmul &x) { x.set(attribute, value); });
}

template <class T>
static cublasStatus_t with_a(cublasLtMatrixLayoutAttribute_t attribute, T value, Form form = {})
{
    return after(form, [&](Matmul &x) { x.a.set(attribute, value); });
}

static void refusals()
{
    Matmul x;
    cublasLtMatmulHeuristicResult_t result;
    int found;
    CHECK(x.query(&result, &found, 0) == INVALID);
    CHECK(x.start(nullptr, x.c.elements.data + 16, 64) == INVALID);
    CHECK(x.start(nullptr, nullptr, 64) == INVALID);
    cublasLtMatmulAlgo_t unknown = {};
    CHECK(x.start(&unknown) == NO_KERNEL);
    CHECK(after({}, [](Matmul &y) { y.pointers[3] = nullptr; }) == INVALID);
    CHECK(after({}, [](Matmul &y) { y.pointers[2] = y.pointers[3], y.beta.set(0, 0); }) == INVALID);
    CHECK(after({}, [](Matmul &y) { y.c.set(CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW); }) ==
          INVALID);
    CHECK(with_a(CUBLASLT_MATRIX_LAYOUT_LD, int64_t(K - 1)) == INVALID);
    CHECK(with_a(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2) == INVALID);
    CHECK(with(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_N) == INVALID);
    CHECK(with(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS) == INVALID);
    CHECK(with(CUBLASLT_MATMUL_DESC_BIAS_POINTER, x.c.elements.data) == INVALID);
    if (ON_STAND_IN) { /* the library crashes on the one, and makes up an epilogue for the other */
        CHECK(after({}, [](Matmul &y) { y.alpha.data = nullptr; }) == INVALID);
        CHECK(with(CUBLASLT_MATMUL_DESC_EPILOGUE, 0) == INVALID);
    }

    CHECK(with(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_AUX) == NO_KERNEL);
    Fused needless(CUBLASLT_EPILOGUE_GELU_AUX);
    needless.set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU);
    CHECK(needless.start() == NO_KERNEL);
    CHECK(Fused(CUBLASLT_EPILOGUE_DGELU_BGRAD).start() == NO_KERNEL); /* with no workspace */
    CHECK(with_a(CUBLASLT_MATRIX_LAYOUT_ORDER, 9) == NO_KERNEL);
    CHECK(with_a(CUBLASLT_MATRIX_LAYOUT_LD, int64_t(K + 8), {E4M3, E4M3, F16}) == NO_KERNEL);
    CHECK(after({E4M3, E4M3, F16}, [](Matmul &y) { y.pointers[0] = y.a.elements.data + 4; }) ==
          NO_KERNEL);

    cublasLtHandle_t real = handle;
    handle = nullptr;
    CHECK(x.start() == CUBLAS_STATUS_NOT_INITIALIZED);
    handle = real;
}

/** Prints what the card has. */
static void query_types()
{
    cublasLtMatmulHeuristicResult_t result;
    int found = -1;
    cublasStatus_t status = Matmul({E4M3, E4M3, F16}).query(&result, &found);
    printf("fp8: status %d, %d found\n", status, found);
    CHECK(multiplies({BF16}));
    Form by_rows;
    by_rows.by_rows = true;
    Fused biased(CUBLASLT_EPILOGUE_BIAS, by_rows);
    bool served = biased.run();
    printf("a row-major bias: %s\n", served ? "served" : "no kernel");
    CHECK(!served ||
          biased.gives([&](int, int i, int j) { return biased.plain(0, i, j) + biased.bias[i]; }));
    Matmul x({F32, F32, F32, F32, CUBLAS_COMPUTE_32F_FAST_TF32});
    for (int k = 0; k < K; k++)
        x.a.elements.set(k, k ? 0 : 1 + 0x1p-12f);
    x.b.elements.set(0, 1), x.beta.set(0, 0);
    CHECK(x.run());
    printf("tf32: %s\n", x.d.at(0, 0, 0) == 2 ? "rounds" : "exact");
}

static void make_mistake(const std::string &mistake)
{
    Fused f(CUBLASLT_EPILOGUE_GELU_AUX_BIAS);
    Matmul listed(two_of(F32));
    void *on_host[] = {listed.pointers[0], listed.pointers[0]}, *on_device;
    size_t bytes = (mistake == "short_bias" ? M : 2 * M) * sizeof(float);
    cudaMalloc(&on_device, bytes);
    cudaStreamCreateWithFlags(&f.stream, cudaStreamNonBlocking);
    f.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, on_device);
    if (mistake != "unwritten_bias")
        cudaMemsetAsync(on_device, 0, bytes, mistake == "race" ? nullptr : f.stream);
    if (mistake == "block_scales")
        f.set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F);
    if (mistake == "host_list") {
        list_members(listed);
        listed.pointers[0] = on_host;
        listed.start();
    } else {
        f.start();
    }
    cudaDeviceSynchronize();
    CHECK(false);
}

int main(int argc, char **argv)
{
    std::string choice = argc > 1 ? argv[1] : "";
    if (choice == "descriptors") {
        descriptors();
        return report_checks();
    }
    WORKS(cublasLtCreate(&handle));
    WORKS(cudaMalloc(&workspace, WORKSPACE_BYTES));
    if (choice == "answers") {
        print_answers();
    } else if (choice == "refusals") {
        refusals();
    } else if (choice == "types") {
        query_types();
    } else if (!choice.empty()) {
        make_mistake(choice);
    } else {
        types_and_layouts();
        algorithms();
        sources();
        pointers_and_graphs();
        epilogues();
        fp8();
    }
    WORKS(cublasLtDestroy(handle));
    return report_checks();
}
