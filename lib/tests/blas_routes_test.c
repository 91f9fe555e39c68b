/**
 * @file
 * Every route that a BLAS call can take: each gives the bits of tt_gemm(), on a thread with a stack
 * of 64 KiB. This program is linked so that malloc() can be refused.
 */
#include "../blas/blas.h"

#include "../../common/formats.h"
#include "../../cpu/forms.h"
#include "../../host/random.h"
#include "../tiletwin.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

enum route {
    SMALL,       /**< straight from the matrices, unless they have many rows, far apart */
    LARGE,       /**< packed, in several passes, on several threads */
    NANS,        /**< in f64, these go to the plain micro-kernel and the plain output */
    UNDERFLOW,   /**< a sum of -0, which zeros follow */
    NO_PRODUCT,  /**< alpha is 0 */
    OVERLAP,     /**< C is A, so the result waits in a buffer */
    NO_MEMORY,   /**< plain loops, on the data of NANS */
    NO_MEMORY_0, /**< and on that of UNDERFLOW */
    NO_MEMORY_1, /**< and where just one of the threads is refused */
    ILLEGAL,     /**< a message is printed */
    ROUTES
};

/** The system takes a little of the stack, so a call is held to half. The rest is a guard. */
enum { STACK_BYTES = 64 << 10, MOST_USED = STACK_BYTES / 2, PAINT = 0xa5, LD = 300 };

void *__real_malloc(size_t bytes);

static _Thread_local bool refuses;

void *__wrap_malloc(size_t bytes) { return refuses ? NULL : __real_malloc(bytes); }

struct trial {
    enum route route;
    int entry; /**< Fortran's, or C's by columns or by rows */
    int transpose;
    struct tt_call call;
    char *frame; /**< where the thread's own stack began */
};

static void *call_blas(void *argument)
{
    struct trial *t = argument;
    struct tt_call *c = &t->call;
    int m = (int)c->d.rows, n = (int)c->d.columns, k = (int)c->a.columns, ld = LD;
    int layout = t->entry == 2 ? BY_ROWS : BY_COLUMNS, ldc = t->route == ILLEGAL ? 0 : LD;
    const char *letter = t->transpose == TRANSPOSE ? "T" : "N";
    float alpha = (float)c->alpha, beta = (float)c->beta;
    void *a = c->a.data, *b = c->b.data, *d = c->d.data;
    t->frame = __builtin_frame_address(0);
    omp_set_num_threads(2);
    refuses = t->route >= NO_MEMORY && t->route <= NO_MEMORY_1;
    if (t->entry == 0 && c->d.type == TT_F32)
        sgemm_(letter, letter, &m, &n, &k, &alpha, a, &ld, b, &ld, &beta, d, &ldc);
    else if (t->entry == 0)
        dgemm_(letter, letter, &m, &n, &k, &c->alpha, a, &ld, b, &ld, &c->beta, d, &ldc);
    else if (c->d.type == TT_F32)
        cblas_sgemm(layout, t->transpose, t->transpose, m, n, k, alpha, a, ld, b, ld, beta, d, ldc);
    else
        cblas_dgemm(layout, t->transpose, t->transpose, m, n, k, c->alpha, a, ld, b, ld, c->beta, d,
                    ldc);
    refuses = false;
    return NULL;
}

/** Returns the bytes of stack that the call used. Arm's least stack is larger than 64 KiB. */
static long call_on_small_stack(struct trial *t)
{
    long bytes = max_of(STACK_BYTES, (int)PTHREAD_STACK_MIN), guard = 1 << 20;
    char *memory =
        mmap(NULL, (size_t)(guard + bytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *stack = memory + guard;
    cr_assert(memory != MAP_FAILED && mprotect(stack, (size_t)bytes, PROT_READ | PROT_WRITE) == 0);
    memset(stack, PAINT, (size_t)bytes);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    cr_assert_eq(pthread_attr_setstack(&attributes, stack, (size_t)bytes), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, call_blas, t), 0);
    pthread_join(thread, NULL);
    while (*stack == (char)PAINT)
        stack++;
    munmap(memory, (size_t)(guard + bytes));
    return t->frame - stack;
}

static struct tt_matrix filled(const struct trial *t, double *data, enum type type, bool by_rows,
                               struct coord size, double sign)
{
    struct matrix m = {(char *)data, type,        by_rows ? ROW_MAJOR : COLUMN_MAJOR,
                       size.row,     size.column, LD};
    for (int e = 0; e < size.row * size.column; e++) {
        uint64_t noise = mix((uint64_t)(e + size.row)), bits = bits_of(type, (int)noise * 0x1p-31);
        if (t->route == UNDERFLOW || t->route == NO_MEMORY_0)
            bits = bits_of(type, sign * (type == F64 ? 0x1p-600 : 0x1p-100));
        if ((t->route == NANS || t->route == NO_MEMORY) && noise % 16 == 0)
            bits |= bits_of(type, INFINITY) | 1;
        element_set(type, address_of(m, at(e / size.column, e % size.column)), 0, bits);
    }
    return (struct tt_matrix){data, (int)type, (int)m.layout, size.row, size.column, LD, 0};
}

static void try_route(struct trial t, enum type type)
{
    static double a[LD * LD], b[LD * LD], c[LD * LD], expected[LD * LD];
    struct shape s = t.route == LARGE         ? (struct shape){130, 125, 260}
                     : t.route == NO_MEMORY_1 ? (struct shape){260, 250, 2}
                     : t.entry == 1           ? (struct shape){16, 16, 131} /* packed */
                                              : (struct shape){16, 16, 11};
    bool by_rows = t.entry == 2, inputs_by_rows = by_rows == (t.transpose == AS_IT_IS);
    size_t bytes = (size_t)(max_of(s.m, s.n) * LD * size_of(type));
    t.call = tt_default_call();
    t.call.alpha = t.route == NO_PRODUCT ? 0 : 0.75, t.call.beta = 1.5;
    t.call.policy = type == F64 ? "simt_f64_cc" : "cpu_f32";
    t.call.a = filled(&t, a, type, inputs_by_rows, at(s.m, s.k), 1);
    t.call.b = filled(&t, b, type, inputs_by_rows, at(s.k, s.n), -1);
    t.call.c = filled(&t, t.route == OVERLAP ? a : c, type, by_rows, at(s.m, s.n), -0.0);
    t.call.d = t.call.c, t.call.d.data = memcpy(expected, t.call.c.data, bytes);
    cr_assert(t.route == ILLEGAL || tt_gemm(&t.call) == TT_OK, "%s", tt_message());
    t.call.d = t.call.c;
    long used = call_on_small_stack(&t);
    cr_assert(used < MOST_USED && memcmp(t.call.d.data, expected, bytes) == 0,
              "%s form, %s, route %d, entry %d, transpose %d: wrong bits, or %ld bytes of stack",
              current_form()->name, type_name(type), t.route, t.entry, t.transpose, used);
}

Test(blas_routes, each_gives_the_librarys_bits_on_a_small_stack, .init = cr_redirect_stderr)
{
    for (const struct form *const *form = all_forms; *form; form++) {
        if (!(*form)->is_present())
            continue;
        use_form(*form);
        for (int i = 0; i < ROUTES * 12; i++)
            try_route((struct trial){.route = (enum route)(i / 12),
                                     .entry = i % 3,
                                     .transpose = AS_IT_IS + i % 2},
                      i % 12 < 6 ? F32 : F64);
    }
}
