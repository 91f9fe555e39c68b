/**
 * @file
 * How BatchedReduction is checked. Its traits fix the number of slices, so a case's K is unused.
 */
#include "reduction_driver.h"

#include "../common/host_matrix.h"
#include "reduction_twin.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static const char *const swizzle_choices[] = {"IDENTITY", "REVERSED", NULL};
static const char *const functor_choices[] = {"LINEAR_SCALING", "LINEAR_SCALING_RELU", NULL};

static const struct field fields[] = {
    FIELD("a", reduction_traits, a, CHOICE_FIELD, type_choices),
    FIELD("c", reduction_traits, c, CHOICE_FIELD, type_choices),
    FIELD("d", reduction_traits, d, CHOICE_FIELD, type_choices),
    FIELD("scaling", reduction_traits, scaling, CHOICE_FIELD, type_choices),
    FIELD("sum", reduction_traits, sum, CHOICE_FIELD, type_choices),
    FIELD("size", reduction_traits, size, NUMBER_FIELD, NULL),
    FIELD("output_tile", reduction_traits, output_tile, NUMBER_FIELD, NULL),
    FIELD("sub_tile", reduction_traits, sub_tile, NUMBER_FIELD, NULL),
    FIELD("thread_shape", reduction_traits, thread_shape, NUMBER_FIELD, NULL),
    FIELD("max_in_reg", reduction_traits, max_in_reg, NUMBER_FIELD, NULL),
    FIELD("max_out_reg", reduction_traits, max_out_reg, NUMBER_FIELD, NULL),
    FIELD("wide_index", reduction_traits, wide_index, FLAG_FIELD, NULL),
    FIELD("block_swizzle", reduction_traits, block_swizzle, CHOICE_FIELD, swizzle_choices),
    FIELD("functor", reduction_traits, functor, CHOICE_FIELD, functor_choices),
    {0},
};

static struct reduction_traits traits_of(const struct variant *v)
{
    struct reduction_traits traits;
    memcpy(&traits, v->settings, sizeof traits);
    return traits;
}

static bool vary(struct variant *v, struct variation how, struct error *error)
{
    struct reduction_traits traits = traits_of(v);
    if (how.tile || how.warp || how.stages)
        return fail(error, "a reduction has no TILE, WARP or STAGES: try WITH=size=8,sub_tile=128");
    if (how.with && !set_fields(fields, &traits, how.with, error))
        return false;
    memcpy(v->settings, &traits, sizeof traits);
    return accepted(reduction_refusal(traits), error);
}

static void plan(struct trial *t)
{
    struct reduction_traits traits = traits_of(t->variant);
    struct shape s = t->c.shape;
    /* Unlike a GEMM, it reads A whatever alpha is. In place, C has the type of D. */
    t->c.alpha = t->c.alpha == 0 ? 0.5 : t->c.alpha;
    t->c.in_place = t->c.in_place && traits.c == traits.d;
    t->c.members = 0; /* its batch is of slices: there is one D */
    /* A spare row lies between the slices, so their stride is not simply M rows. */
    int64_t rows = (int64_t)traits.size * (s.m + 1);
    trial_operand(t, SLOT_A, "A", traits.a, ROW_MAJOR, rows < INT32_MAX ? (int)rows : INT32_MAX,
                  s.n);
    trial_operand(t, SLOT_C, "C", traits.c, ROW_MAJOR, s.m, s.n);
    trial_operand(t, SLOT_D, "D", traits.d, ROW_MAJOR, s.m, s.n);
    trial_operand(t, SLOT_SCALARS, "alpha and beta", traits.scaling, ROW_MAJOR, 1, 2);
    trial_inside(t, 0, "sums", traits.sum,
                 reduction_blocks(traits, t->slot[SLOT_D].m) * reduction_threads(traits),
                 reduction_passes(traits) * traits.thread_shape);
}

static struct reduction reduction_of(const struct trial *t, const struct matrix *m)
{
    enum type scaling = traits_of(t->variant).scaling;
    struct reduction r = {m[SLOT_A],
                          m[SLOT_C],
                          m[SLOT_D],
                          (t->c.shape.m + 1) * m[SLOT_A].ld,
                          bits_of(scaling, t->c.alpha),
                          bits_of(scaling, t->c.beta)};
    r.a.rows = t->c.shape.m;
    return r;
}

bool check_reduction(struct reduction_traits t, struct reduction r, struct error *error)
{
    if (!accepted(reduction_refusal(t), error))
        return false;
    if (!t.wide_index && (int64_t)r.d.rows * r.d.columns > INT_MAX)
        return fail(error, "%d x %d elements are too many for a 32-bit index: set wide_index",
                    r.d.rows, r.d.columns);
    if (reduction_blocks(t, r.d) > INT_MAX)
        return fail(error, "%d x %d is more output tiles than a grid has blocks", r.d.rows,
                    r.d.columns);
    return true;
}

static bool twin(const struct trial *t, const struct matrix *m, struct error *error)
{
    if (!check_reduction(traits_of(t->variant), reduction_of(t, m), error))
        return false;
    batched_reduction_twin(traits_of(t->variant), reduction_of(t, m), m[SLOT_INSIDES]);
    return true;
}

static bool launch(const struct trial *t, const struct matrix *m, const struct device *device,
                   const struct kernels *kernels, struct error *error)
{
    struct reduction_traits traits = traits_of(t->variant);
    struct reduction r = reduction_of(t, m);
    struct matrix sums = m[SLOT_INSIDES];
    void *arguments[] = {&r, &sums};
    struct launch l =
        launch_of((int)reduction_blocks(traits, r.d), reduction_threads(traits), 0, arguments);
    return check_reduction(traits, r, error) &&
           (l.blocks[0] == 0 || device->launch(device, kernels->main, l, error));
}

static bool reference(const struct trial *t, const struct matrix *m, struct reference *result)
{
    struct reduction_traits traits = traits_of(t->variant);
    struct reduction r = reduction_of(t, m);
    double alpha = value_of(traits.scaling, r.alpha), beta = value_of(traits.scaling, r.beta);
    if (!reference_allocate(result, r.d.rows, r.d.columns))
        return false;
    for (int64_t e = 0; e < (int64_t)r.d.rows * r.d.columns; e++) {
        struct coord c = at((int)(e / r.d.columns), (int)(e % r.d.columns));
        double y = beta == 0 ? 0 : beta * matrix_value(r.c, c), magnitude = fabs(y);
        for (int z = 0; z < traits.size; z++) {
            double term = alpha * matrix_value(m[SLOT_A], plus(c, at(z * (r.d.rows + 1), 0)));
            y += term;
            magnitude += fabs(term);
        }
        result->value[e] = traits.functor == LINEAR_SCALING_RELU ? fmax(y, 0) : y;
        result->bound[e] = rounding_bound(traits.sum, traits.size + 2, magnitude) +
                           rounding_bound(traits.scaling, 3, magnitude) +
                           rounding_bound(traits.d, 1, magnitude);
    }
    return true;
}

static void owner(const struct trial *t, enum slot slot, struct coord c, struct error *text)
{
    struct reduction_traits traits = traits_of(t->variant);
    struct matrix sums = t->slot[SLOT_INSIDES].m, d = t->slot[SLOT_D].m;
    int threads = reduction_threads(traits), blocks = (int)reduction_blocks(traits, d);
    for (struct coord each = {0, 0}; each.row < sums.rows; each.row++) {
        for (each.column = 0; each.column < sums.columns; each.column++) {
            int block = each.row / threads, thread = each.row % threads;
            int pass = each.column / traits.thread_shape, e = each.column % traits.thread_shape;
            struct coord element = reduction_coord(
                traits, d, reduction_element(traits, blocks, block, thread, pass) + e);
            struct coord key = slot == SLOT_D ? element : each;
            if (key.row != c.row || key.column != c.column)
                continue;
            fail_more(text,
                      "Block %d, warp %d, lane %d holds D(%d, %d), in register %d in pass %d.",
                      block, thread / WARP_SIZE, thread % WARP_SIZE, element.row, element.column, e,
                      pass);
            return;
        }
    }
    fail_more(text, "No thread holds it: reduction_element() has a hole.");
}

/** f16 arithmetic came with Pascal. */
static const struct kernel_file file = {.source = "05_reduction/batched_reduction.cu",
                                        .kernels = {"batched_reduction"},
                                        .capability = PASCAL_CAPABILITY};

static const struct driver driver = {.label = "",
                                     .file = &file,
                                     .header = "05_reduction/reduction_traits.h",
                                     .type = "reduction_traits",
                                     .fields = fields,
                                     .vary = vary,
                                     .plan = plan,
                                     .twin = twin,
                                     .launch = launch,
                                     .reference = reference,
                                     .owner = owner};

int reduction_variants(struct variant *list)
{
    int count = 0;
    for (const struct reduction_traits *t = all_reductions; t->name; t++)
        list[count++] = variant_of(&driver, t->name, t, sizeof *t);
    return count;
}
