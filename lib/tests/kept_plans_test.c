/**
 * @file
 * A thread keeps its last few plans. A call must never get the plan of one that is nearly the same.
 */
#include "../../host/random.h"
#include "../view.h"

#include <criterion/criterion.h>
#include <pthread.h>

enum { SIDE = 24, DEPTH = 256, VARIANTS = 13 };

struct outcome {
    int variant;
    enum tt_status status;
    double d[SIDE * SIDE];
};

/** One field of the call is changed, unless the variant is 0. */
static void *run_variant(void *argument)
{
    static double a[SIDE * DEPTH], b[DEPTH * SIDE], bias[SIDE];
    struct outcome *o = argument;
    int v = o->variant, in = v == 1 ? TT_F16 : TT_F32, k = v == 2 ? 16 : DEPTH;
    struct tt_call call = tt_default_call();
    call.a = (struct tt_matrix){a, in, v == 3, SIDE, k, 0, 0};
    call.b = (struct tt_matrix){b, in, v == 4, k, SIDE, 0, 0};
    call.d = (struct tt_matrix){o->d, v == 5 ? TT_F16 : TT_F32, TT_ROW_MAJOR, SIDE, SIDE, 0, 0};
    if (v == 6 || v == 7) /* the second is refused */
        call.bias = (struct tt_matrix){bias, v == 6 ? TT_F32 : TT_F64, TT_ROW_MAJOR, 1, SIDE, 0, 0};
    call.output = v == 8 ? TT_RELU : TT_LINEAR;
    call.slices = v == 9 || v == 10 ? 3 : 0, call.split = v == 10 ? TT_SERIAL : TT_PARALLEL;
    call.policy = v == 11 ? "simt_f32" : v == 12 ? "simt_f32_small" : NULL;
    struct matrix left = matrix_of(call.a, 0), right = matrix_of(call.b, 0);
    left.ld = stored_size(left).column, right.ld = stored_size(right).column;
    fill_matrix(left, RANDOM_DATA, 1), fill_matrix(right, RANDOM_DATA, 2);
    bias[0] = 1.1;
    o->status = tt_gemm(&call);
    return NULL;
}

Test(kept_plans, a_call_gives_what_it_does_on_a_new_thread_whatever_came_before)
{
    for (int i = 0; i < 2 * VARIANTS; i++) {
        struct outcome first = {.variant = 0}, used = {.variant = i / 2}, fresh = used;
        pthread_t thread;
        cr_assert_eq(pthread_create(&thread, NULL, run_variant, &fresh), 0);
        pthread_join(thread, NULL);
        run_variant(&first), run_variant(&used);
        cr_expect_eq(fresh.status, used.variant == 7 ? TT_INVALID_ARGUMENT : TT_OK);
        cr_expect_eq(used.status, fresh.status, "variant %d", used.variant);
        cr_expect_arr_eq(used.d, fresh.d, sizeof used.d, "variant %d", used.variant);
    }
}
