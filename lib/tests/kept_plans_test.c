/**
 * @file
 * Plans are kept. A call must never get the plan of one that is nearly the same.
 */
#include "../../host/random.h"
#include "../view.h"

#include <criterion/criterion.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 24, DEPTH = 256, VARIANTS = 13 };

struct outcome {
    int variant;
    enum tt_status status;
    double d[SIDE * SIDE];
};

/** One field of the call is changed, unless the variant is 0. */
static void run_variant(struct outcome *o)
{
    static double a[SIDE * DEPTH], b[DEPTH * SIDE], bias[SIDE];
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
}

Test(kept_plans, a_call_gives_what_it_does_in_a_new_process_whatever_came_before)
{
    struct outcome *fresh = mmap(NULL, VARIANTS * sizeof *fresh, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(fresh, MAP_FAILED);
    for (int v = 0; v < VARIANTS; v++) {
        int status = -1;
        fresh[v].variant = v;
        if (fork() == 0)
            run_variant(&fresh[v]), _exit(0);
        cr_assert(wait(&status) > 0 && status == 0);
        cr_expect_eq(fresh[v].status, v == 7 ? TT_INVALID_ARGUMENT : TT_OK);
    }
    for (int i = 0; i < 2 * VARIANTS; i++) {
        int v = i % VARIANTS;
        struct outcome used = {.variant = v};
        run_variant(&used);
        cr_expect_eq(used.status, fresh[v].status, "variant %d", v);
        cr_expect_arr_eq(used.d, fresh[v].d, sizeof used.d, "variant %d", v);
    }
}
