/**
 * @file
 * Setting up one run, and making it.
 */
#include "trial.h"

#include "../../common/host_matrix.h"

#include <assert.h>
#include <limits.h>
#include <string.h>

/** Poison before and after a padded matrix. It keeps the alignment of any vector. */
enum { MARGIN_BYTES = 256 };

/** No one matrix of a check is larger. A mistyped SHAPE should not take the machine's memory. */
static const int64_t max_elements = 1LL << 28;

struct variant variant_of(const struct driver *driver, const char *name, const void *settings,
                          size_t bytes)
{
    struct variant v = {.driver = driver, .file = driver->file, .name = name};
    assert(bytes <= sizeof v.settings);
    memcpy(v.settings, settings, bytes);
    return v;
}

struct needs variant_needs(const struct variant *v)
{
    return needs_in_file(v->driver->needs ? v->driver->needs(v) : (struct needs){0}, v->file);
}

void trial_operand(struct trial *t, enum slot slot, const char *name, enum type type,
                   enum layout layout, int rows, int columns)
{
    struct matrix m = dense_matrix(NULL, type, layout, rows, columns);
    m.ld = t->c.ld[slot] ? t->c.ld[slot] : m.ld + t->c.gap;
    /* A matrix with no margin ends where its allocation does, and the emulator sees an overrun. */
    int margin = m.ld > stored_size(m).column ? MARGIN_BYTES : 0;
    t->slot[slot] = (struct buffer){
        .name = name, .m = m, .before = margin + t->c.skew * size_of(type), .after = margin};
    bool batched = slot <= SLOT_BIAS || slot == SLOT_D;
    if (batched && t->c.members > 1 && !t->c.shared[slot]) {
        t->slot[slot].members = t->c.members;
        t->slot[slot].stride = stored_size(m).row * m.ld + t->c.member_gap;
    }
}

void trial_inside(struct trial *t, int index, const char *name, enum type type, int64_t rows,
                  int columns)
{
    t->slot[SLOT_INSIDES + index] = (struct buffer){
        .name = name,
        .m = dense_matrix(NULL, type, ROW_MAJOR, rows < INT_MAX ? (int)rows : INT_MAX, columns)};
}

static void fill_inputs(struct trial *t)
{
    struct matrix scalars = t->slot[SLOT_SCALARS].m;
    for (enum slot s = SLOT_A; s < SLOT_SCALARS; s++) {
        bool unread =
            scalars.data && (s == SLOT_C ? t->c.beta == 0 : s != SLOT_BIAS && t->c.alpha == 0);
        const struct buffer *b = &t->slot[s == SLOT_C && t->c.in_place ? SLOT_D : s];
        uint64_t seed = (uint64_t)t->c.seed * SEEDS_PER_CASE + s;
        for (int member = 0; !unread && member < buffer_members(b); member++, seed = mix(seed))
            fill_matrix(buffer_member(b, member), t->c.data, seed);
    }
    matrix_set(scalars, at(0, 0), bits_of(scalars.type, t->c.alpha));
    matrix_set(scalars, at(0, 1), bits_of(scalars.type, t->c.beta));
}

static bool too_large(struct error *error, struct shape s)
{
    return fail(error, "%dx%dx%d is too large to check: no matrix may pass %lld elements", s.m, s.n,
                s.k, (long long)max_elements);
}

bool trial_open(struct trial *t, const struct variant *variant, struct test_case c,
                struct error *error)
{
    int64_t m = max_of(c.shape.m, 1), n = max_of(c.shape.n, 1), k = max_of(c.shape.k, 1);
    *t = (struct trial){.variant = variant, .c = c};
    if (m * n > max_elements || m * k > max_elements || k * n > max_elements)
        return too_large(error, c.shape);
    variant->driver->plan(t);
    for (struct buffer *b = t->slot; b < t->slot + SLOTS; b++) {
        if ((int64_t)b->m.rows * b->m.columns > max_elements / buffer_members(b))
            return too_large(error, c.shape);
        if (b->name && !buffer_allocate(b, error))
            return false;
    }
    fill_inputs(t);
    return true;
}

void trial_close(struct trial *t)
{
    for (int s = 0; s < SLOTS; s++)
        buffer_free(&t->slot[s]);
}

/** The trial's matrices, in its own memory or in `mirrors`. */
static void list_matrices(const struct trial *t, char *const *mirrors, struct matrix m[SLOTS])
{
    for (int s = 0; s < SLOTS; s++) {
        m[s] = t->slot[s].m;
        if (mirrors && mirrors[s])
            m[s].data = mirrors[s] + t->slot[s].before;
    }
    if (t->c.in_place)
        m[SLOT_C] = m[SLOT_D];
}

static void gather(const struct trial *t)
{
    struct matrix m[SLOTS];
    list_matrices(t, NULL, m);
    if (t->variant->driver->gather)
        t->variant->driver->gather(t, m);
}

bool trial_run_twin(struct trial *t, struct error *error)
{
    struct matrix m[SLOTS];
    list_matrices(t, NULL, m);
    if (!t->variant->driver->twin(t, m, error))
        return false;
    gather(t);
    return true;
}

bool trial_run_kernel(struct trial *t, const struct program *program, struct error *error)
{
    const struct device *device = program->device;
    char *mirrors[SLOTS] = {0};
    bool ok = true;
    for (int s = 0; s < SLOTS && ok; s++) {
        const struct buffer *b = &t->slot[s];
        ok = !b->name ||
             (device->allocate(device, &mirrors[s], (size_t)b->bytes + (b->bytes == 0), error) &&
              buffer_transfer(b, device, mirrors[s], true, error));
    }

    struct matrix m[SLOTS];
    list_matrices(t, mirrors, m);
    ok = ok && t->variant->driver->launch(t, m, device, &program->kernels, error) &&
         device->finish(device, error);

    for (int s = 0; s < SLOTS; s++) {
        if (!mirrors[s])
            continue;
        ok = ok && buffer_transfer(&t->slot[s], device, mirrors[s], false, error);
        device->release(device, mirrors[s]);
    }
    if (!ok || !device->finish(device, error))
        return false;
    gather(t);
    return true;
}

bool trial_reference(const struct trial *t, struct reference *reference, struct error *error)
{
    struct matrix m[SLOTS];
    list_matrices(t, NULL, m);
    return t->variant->driver->reference(t, m, reference) || out_of_memory(error);
}

static void copy_values(struct matrix to, struct matrix from)
{
    for (struct coord c = {0, 0}; to.data && c.row < to.rows; c.row++)
        for (c.column = 0; c.column < to.columns; c.column++)
            matrix_set(to, c, bits_of(to.type, from.data ? matrix_value(from, c) : 0));
}

bool run_twin_on(const struct variant *variant, struct given given, struct error *error)
{
    struct test_case c = {.shape = {given.a.rows, given.b.columns, given.a.columns},
                          .alpha = given.alpha,
                          .beta = given.beta,
                          .slices = given.slices,
                          .relu_at_zero = true,
                          .data = SMALL_INTEGERS}; /* with which no driver changes alpha */
    const struct matrix inputs[] = {given.a, given.b, given.c, given.bias};
    struct trial t;
    bool ok = trial_open(&t, variant, c, error);
    for (enum slot s = SLOT_A; ok && s <= SLOT_BIAS; s++)
        copy_values(t.slot[s].m, inputs[s]);
    ok = ok && trial_run_twin(&t, error);
    if (ok)
        copy_values(given.d, t.slot[SLOT_D].m);
    trial_close(&t);
    return ok;
}
