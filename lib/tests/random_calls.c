/**
 * @file
 * The property test: random shapes, layouts, strides, types, output operators, batches and splits.
 *
 * On small integers, which nothing rounds, a call must give what three plain loops do. On random
 * numbers, it must give the bits that the twin gives for the same matrices without gaps. Either way
 * it must write nothing but D's elements.
 */
#include "cases.h"

#include "../../common/host_matrix.h"
#include "../../host/random.h"

#include <math.h>

/** Types that go together, with a policy for them or none. */
struct kind {
    int in, out, compute;
    const char *policy;
};

static const struct kind kinds[] = {
    {TT_F32, TT_F32, TT_F32, NULL},
    {TT_F16, TT_F16, TT_F32, NULL},
    {TT_F64, TT_F64, TT_F64, NULL},
    {TT_S8, TT_U8, TT_F32, NULL},
    {TT_BF16, TT_F32, TT_F32, NULL},
    {TT_TF32, TT_F32, TT_F32, NULL},
    {TT_S8, TT_S32, TT_F64, NULL},
    {TT_BF16, TT_BF16, TT_F32, NULL},
    {TT_F32, TT_F16, TT_F32, NULL},
    {TT_F16, TT_F32, TT_F32, "wmma_f16"},
    {TT_F16, TT_F16, TT_F16, "wmma_half_cr,compute=f16"},
    {TT_F16, TT_F16, TT_F32, "mma_f16_k4_cc"},
    {TT_F16, TT_F16, TT_F32, "simt_f16"},
    {TT_F32, TT_F32, TT_F32, "simt_f32_k2_cr"},
    {TT_F32, TT_S32, TT_F64, NULL},
    {TT_F16, TT_F64, TT_F64, NULL},
    {TT_F16, TT_S8, TT_F32, NULL},
    {TT_S8, TT_F16, TT_F32, NULL},
    {TT_F64, TT_F32, TT_F64, NULL},
};

static int pick(uint64_t *state, int count)
{
    *state = mix(*state + 1);
    return (int)(*state % (uint64_t)count);
}

/** All that decides which kernel runs. */
static struct tt_call random_kernel(int seed, bool *biased)
{
    uint64_t state = (uint64_t)seed;
    struct kind kind = kinds[(size_t)seed % (sizeof kinds / sizeof *kinds)];
    struct tt_call call = tt_default_call();
    call.a.type = call.b.type = kind.in;
    call.c.type = call.d.type = kind.out;
    call.bias.type = kind.compute;
    call.policy = kind.policy;
    call.a.layout = pick(&state, 2);
    call.b.layout = pick(&state, 2);
    call.c.layout = call.d.layout = call.bias.layout = pick(&state, 2);
    call.output = is_integer((enum type)kind.out) ? TT_LINEAR : pick(&state, 2);
    call.split = pick(&state, 3);
    call.slices = pick(&state, 5);
    *biased = pick(&state, 2);
    return call;
}

/** Often a multiple of every vector, so that both the direct path and repacking are taken. */
static int random_side(uint64_t *state, int most)
{
    int kind = pick(state, 8);
    return kind == 0 ? 1 : kind < 4 ? 16 * (1 + pick(state, most / 16)) : 1 + pick(state, most);
}

static void place(struct tt_matrix *v, int rows, int columns, int64_t batch, bool may_share,
                  uint64_t *state)
{
    v->rows = rows, v->columns = columns;
    struct coord stored = stored_size(matrix_of(*v, 0));
    v->ld = stored.column + (int[]){0, 0, 16, 3}[pick(state, 4)];
    v->batch_stride = stored.row * v->ld + (int[]){0, 5}[pick(state, 2)];
    int arrangement = pick(state, 4);
    if (arrangement == 0) /* interleaved, as a tensor's heads are */
        v->batch_stride = v->ld, v->ld *= batch;
    if (arrangement == 1 && may_share)
        v->batch_stride = 0;
    *v = new_view(*v, batch, pick(state, 2));
}

static struct tt_call random_call(struct tt_call call, bool biased, uint64_t *state)
{
    int m = random_side(state, 140), n = random_side(state, 140);
    int k = pick(state, 16) ? random_side(state, 200) : 0;
    call.batch = (int[]){1, 1, 2, 3}[pick(state, 4)];
    call.alpha = (double[]){1, 1, 2, -0.5, 0}[pick(state, 5)];
    call.beta = (double[]){0, 1, -2}[pick(state, 3)];
    call.threshold = pick(state, 3) - 1;
    place(&call.a, m, k, call.batch, true, state);
    place(&call.b, k, n, call.batch, true, state);
    place(&call.c, m, n, call.batch, true, state);
    place(&call.d, m, n, call.batch, false, state);
    if (biased) {
        bool by_rows = call.d.layout == TT_ROW_MAJOR;
        place(&call.bias, by_rows ? 1 : m, by_rows ? n : 1, call.batch, true, state);
    }
    if (call.beta != 0 && pick(state, 2))
        call.c = call.d;
    return call;
}

static void fill_inputs(struct tt_call call, enum data data, uint64_t seed)
{
    struct tt_matrix inputs[] = {call.a, call.b, call.c, call.bias};
    for (int i = 0; i < 4; i++)
        for (int64_t member = 0; member < call.batch; member++)
            fill_matrix(matrix_of(inputs[i], member), data, seed = mix(seed + 1));
}

/** A copy with no gaps. */
static struct tt_matrix dense_copy(struct tt_matrix v, int64_t batch)
{
    struct tt_matrix copy = v;
    if (!v.data)
        return v;
    copy.ld = 0, copy.batch_stride = v.rows * v.columns;
    copy = new_view(copy, batch, false);
    for (int64_t member = 0; member < batch; member++)
        for (int i = 0; i < v.rows; i++)
            for (int j = 0; j < v.columns; j++)
                matrix_set(matrix_of(copy, member), at(i, j),
                           matrix_get(matrix_of(v, member), at(i, j)));
    return copy;
}

static double plain_element(const struct tt_call *call, int64_t member, int i, int j)
{
    struct matrix a = matrix_of(call->a, member), b = matrix_of(call->b, member);
    double sum = 0;
    for (int k = 0; k < a.columns; k++)
        sum += matrix_value(a, at(i, k)) * matrix_value(b, at(k, j));
    double y = call->alpha * sum + call->beta * matrix_value(matrix_of(call->c, member), at(i, j));
    if (call->bias.data)
        y += matrix_value(matrix_of(call->bias, member),
                          call->d.layout == TT_ROW_MAJOR ? at(0, j) : at(i, 0));
    enum type out = (enum type)call->d.type;
    return value_of(out, bits_of(out, call->output == TT_RELU ? fmax(y, call->threshold) : y));
}

/** The plain loops are slow, so they take one element in seven, and all of the last row and column.
 */
static void require_plain_result(struct tt_call dense, struct tt_matrix d, int seed, int shape)
{
    for (int64_t member = 0; member < dense.batch; member++) {
        for (int i = 0; i < d.rows; i++) {
            for (int j = 0; j < d.columns; j++) {
                if ((3 * i + j) % 7 != 0 && i < d.rows - 1 && j < d.columns - 1)
                    continue;
                double found = matrix_value(matrix_of(d, member), at(i, j));
                double wanted = plain_element(&dense, member, i, j);
                require(found == wanted, "seed %d, shape %d: D(%d, %d) of product %d is %g, not %g",
                        seed, shape, i, j, (int)member, found, wanted);
            }
        }
    }
}

static void check_call(int seed, int shape, enum data data)
{
    bool biased;
    uint64_t state = mix((uint64_t)seed << 32 | (uint64_t)shape);
    struct tt_call call = random_kernel(seed, &biased);
    call = random_call(call, biased, &state);
    fill_inputs(call, data, state);
    struct tt_call dense = call;
    struct tt_matrix *views[] = {&dense.a, &dense.b, &dense.c, &dense.d, &dense.bias};
    for (int i = 0; i < 5; i++)
        *views[i] = dense_copy(*views[i], call.batch);

    require(run_call(call) == TT_OK, "seed %d, shape %d: %s", seed, shape, tt_message());
    if (data == SMALL_INTEGERS)
        require_plain_result(dense, call.d, seed, shape);
    if (!on_gpu() || used_device()->capability == 90)
        require(tt_gemm(&dense) == TT_OK && tt_diff(&dense, &call.d, NULL) == TT_OK,
                "seed %d, shape %d: %s", seed, shape, tt_message());
    require_no_stray_write(call.d, call.batch);
    free_views();
}

void check_random_calls(int first_seed, int count, int shapes)
{
    for (int seed = first_seed; seed < first_seed + count; seed++)
        for (int shape = 0; shape < shapes; shape++)
            check_call(seed, shape, shape % 2 ? RANDOM_DATA : SMALL_INTEGERS);
}
