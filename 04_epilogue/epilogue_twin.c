/**
 * @file
 * Layer 4 on the CPU.
 *
 * The twin has no iterator over C and D. It asks output_coord() where each access lies, so the two
 * agree only if the kernel's increments and masks are right.
 */
#include "epilogue_twin.h"

#include "../common/host_matrix.h"
#include "launch.h"
#include "output_map.h"

#include <math.h>

static uint64_t scalar_twin(enum type t, struct scalar x)
{
    return x.pointer ? element_get(t, x.pointer, 0) : x.bits;
}

struct slice needed_slice_twin(struct policy p, struct problem q, struct slice k)
{
    if (p.output != CONVERT && value_of(p.compute, scalar_twin(p.compute, q.alpha)) == 0)
        k.end = k.begin;
    return k;
}

void output_element_twin(const struct policy *p, const void *problem, struct coord element,
                         uint64_t sum)
{
    const struct problem *q = problem;
    enum type t = p->compute;
    if (p->output == CONVERT) {
        matrix_set(q->d, element, host_convert(p->out, p->acc, sum));
        return;
    }
    uint64_t alpha = scalar_twin(t, q->alpha), beta = scalar_twin(t, q->beta);
    uint64_t source = value_of(t, beta) == 0 ? 0 : matrix_get(q->c, element);
    uint64_t y = host_multiply(t, beta, host_convert(t, p->out, source));
    y = host_multiply_add(t, alpha, host_convert(t, p->acc, sum), y);
    if (p->bias)
        y = host_add(t, y, matrix_get(q->bias, at(0, element.column)));
    if (p->output == RELU)
        y = host_max(t, y, q->threshold);
    if (p->output == CLAMP)
        y = bits_of(t, fmin(fmax(value_of(t, y), integer_min(p->out)), integer_max(p->out)));
    matrix_set(q->d, element, host_convert(p->out, t, y));
}

static void write_strips_twin(struct policy p, struct matrix buffer, const struct block *block,
                              int step)
{
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int i = 0; i < strip_values(p); i++) {
            struct coord place = strip_coord(p, lane, i);
            int index = strip_accumulator(p, step, i);
            for (int warp = 0; warp < warp_count(p); warp++)
                matrix_set(buffer, plus(strip_origin(p, warp), place),
                           element_get(p.acc, block->acc[warp].lane[lane], index));
        }
    }
}

/** One element of the buffer, summed over the partitions in order. */
static uint64_t read_strips_twin(struct matrix buffer, int partition_rows, struct coord c)
{
    uint64_t sum = matrix_get(buffer, c);
    for (c.row += partition_rows; c.row < buffer.rows; c.row += partition_rows)
        sum = host_add(buffer.type, sum, matrix_get(buffer, c));
    return sum;
}

static void record_strips_twin(struct matrix record, int first_row, struct matrix buffer)
{
    for (int row = 0; row < buffer.rows; row++)
        for (int column = 0; column < buffer.columns; column++)
            matrix_set(record, at(first_row + row, column), matrix_get(buffer, at(row, column)));
}

void epilogue_twin(struct policy p, struct block *block, struct coord origin, struct coord extent,
                   sum_function *finish, const void *context, struct matrix record)
{
    struct matrix buffer = strip_buffer(p, block->shared);
    struct output_map map = output_map_of(p), compact = compacted(map);
    int rows = partition_rows(p), threads = thread_count(p);
    for (int step = 0; step < strip_count(p); step++) {
        write_strips_twin(p, buffer, block, step);
        if (record.data)
            record_strips_twin(record, recorded_strip_row(p, 0, step), buffer);
        for (int thread = 0; thread < threads; thread++) {
            for (int access = 0; access < access_count(map); access++) {
                struct coord from = output_coord(compact, thread, 0, access);
                struct coord to = plus(origin, output_coord(map, thread, step, access));
                int count = to.row < extent.row ? min_of(map.vector, extent.column - to.column) : 0;
                for (int e = 0; e < count; e++)
                    finish(&p, context, plus(to, at(0, e)),
                           read_strips_twin(buffer, rows, plus(from, at(0, e))));
            }
        }
    }
}

struct arguments {
    struct problem q;
    struct matrix strips;
};

static void gemm_block(struct policy p, struct block *block, int index, const void *context)
{
    const struct arguments *arguments = context;
    struct problem q = arguments->q;
    struct matrix record = arguments->strips;
    if (record.data)
        record = matrix_from(record, at(recorded_strip_row(p, index, 0), 0));
    struct coord origin = block_origin(p, shape_of(q), index);
    mainloop_twin(p, block, q.a, q.b, origin, needed_slice_twin(p, q, whole_k(shape_of(q).k)));
    epilogue_twin(p, block, origin, lines_of(q.d), output_element_twin, &q, record);
}

bool gemm_twin(struct policy p, struct problem q, struct matrix strips, struct error *error)
{
    struct arguments arguments = {q, strips};
    return check_problem(p, q, error) && (launch_twin(p, (int)block_count(p, shape_of(q)),
                                                      shared_bytes(p), gemm_block, &arguments) ||
                                          fail(error, "out of memory"));
}
