/**
 * @file
 * Cuts D into blocks, and deals them to the cores. A block takes all of k, so no two cores share a
 * sum, and the number of threads changes no bit.
 */
#include "gemm.h"

#include "../common/formats.h"
#include "block.h"
#include "direct.h"
#include "output.h"
#include "pack.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

/**
 * For each k, a block packs m + n elements and does m * n multiply-adds. At half these sides,
 * packing takes an eighth of AVX2's time. The rows are a multiple of six. The columns are counted
 * in bytes: with 1024 of f64, B's panels no longer stay in L2 while the sums pass through it.
 */
enum { BLOCK_ROWS = 1026, BLOCK_ROW_BYTES = 4096 };

/** With several sets of sums, a pass moves more of them. Passes this deep then gain some 4%. */
enum { SEVERAL_SETS_DEPTH = 256 };

/** With this many blocks for each thread, an uneven last round no longer matters much. */
enum { ENOUGH_ROUNDS = 8 };

/** Clearing an element's sum and writing it out take about as long as this many multiply-adds. */
enum { OUTPUT_COST = 32 };

/* fork() copies GNU OpenMP's list of threads, but not the threads, and a child that gave them work
 * would wait for ever. So the child of a process that has been here uses one thread. */
static bool is_forked;

static void note_fork(void) { is_forked = true; }

static void watch_for_fork(void) { pthread_atfork(NULL, NULL, note_fork); }

static int threads_for(const struct blocking *b)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct shape s = shape_of(b->q);
    double work = (double)s.m * s.n * ((double)s.k + OUTPUT_COST);
    if (work < 2.0 * b->kernel->grain)
        return 1;
    pthread_once(&once, watch_for_fork);
    return is_forked ? 1 : (int)fmin(omp_get_max_threads(), work / b->kernel->grain);
}

/** Blocks of about one size, no larger than `most`, and as many for one thread as for another. */
static struct shape even_blocks(const struct blocking *b, struct shape most, int threads)
{
    struct shape s = shape_of(b->q), tile = b->kernel->tile;
    struct coord grid = at(ceil_div(s.m, most.m), ceil_div(s.n, most.n));
    for (;;) {
        int64_t blocks = (int64_t)grid.row * grid.column;
        if (blocks >= (int64_t)ENOUGH_ROUNDS * threads || (int)blocks % threads == 0)
            break;
        if (s.m / grid.row >= s.n / grid.column)
            grid.row++;
        else
            grid.column++;
    }
    /* A tensor-core tile is so large that whole ones would leave some threads idle. */
    int step = b->recipe->order.step;
    struct coord unit = step == 1 ? at(tile.m, tile.n) : at(1, b->kernel->unit);
    return (struct shape){(int)round_up(ceil_div(s.m, grid.row), unit.row),
                          (int)round_up(ceil_div(s.n, grid.column), unit.column),
                          (int)round_up(max_of(1, min_of(s.k, most.k)), step)};
}

/** A core's memory, with a line to spare. aligned_alloc() would show in a small product. */
static char *allocate(const struct blocking *b)
{
    return malloc((size_t)(block_memory_bytes(b) + CPU_LINE_BYTES));
}

static char *first_line(char *memory) { return memory + -(uintptr_t)memory % CPU_LINE_BYTES; }

/**
 * Each thread allocates for itself, and the C library keeps that memory for its next call. One
 * allocation for them all would be so large that it came from the system, a page fault at a time.
 */
static bool multiply_blocks(const struct blocking *b, int threads)
{
    int across = ceil_div(b->q.d.columns, b->block.n);
    int64_t blocks = (int64_t)ceil_div(b->q.d.rows, b->block.m) * across;
    bool ok = true;
#pragma omp parallel num_threads(blocks < threads ? (int)blocks : threads)
    {
        char *memory = allocate(b);
        if (!memory) {
#pragma omp atomic write
            ok = false;
        }
        /* No thread writes to D until all have their memory. */
#pragma omp barrier
#pragma omp for schedule(dynamic) nowait
        for (int64_t i = 0; i < (ok ? blocks : 0); i++)
            multiply_block(b, at((int)(i / across) * b->block.m, (int)(i % across) * b->block.n),
                           first_line(memory));
        free(memory);
    }
    return ok;
}

static struct scalar fetched(enum type t, struct scalar x)
{
    return (struct scalar){x.pointer ? element_get(t, x.pointer, 0) : x.bits, NULL};
}

static uint64_t tensor_scale(struct matrix m)
{
    return m.data ? element_get(F32, m.data, 0) : bits_of(F32, 1);
}

/** Makes the scalars bits, and drops the product if alpha is 0. */
static void settle_scalars(const struct cpu_recipe *recipe, struct problem *q)
{
    q->alpha = fetched(recipe->compute, q->alpha);
    q->beta = fetched(recipe->compute, q->beta);
    if (recipe->tensor_scales && value_of(F32, q->alpha.bits) != 0)
        q->alpha.bits =
            host_multiply(F32, q->alpha.bits,
                          host_multiply(F32, tensor_scale(q->scale_a), tensor_scale(q->scale_b)));
    if (value_of(recipe->compute, q->alpha.bits) == 0)
        q->a.columns = q->b.rows = 0;
}

bool cpu_gemm(const struct cpu_recipe *recipe, const struct problem *q)
{
    if (q->d.rows == 0 || q->d.columns == 0)
        return true;
    struct blocking b; /* an initialiser would clear the problem, and then copy it */
    b.recipe = recipe, b.q = *q;
    if (recipe->output != CONVERT)
        settle_scalars(recipe, &b.q);
    b.kernel = choose_micro_kernel(recipe->acc, recipe->order.step);
    b.combine = vector_output(recipe, q->d.type);
    b.reads_c = recipe->output != CONVERT && value_of(recipe->compute, b.q.beta.bits) != 0;
    struct micro_kernel narrowed;
    if (recipe->cuts.early) { /* a tile of sums must not straddle two of the GPU's */
        narrowed = *b.kernel, b.kernel = &narrowed;
        narrowed.tile.n = common_divisor(recipe->cuts.tile.column, narrowed.tile.n);
    }
    struct shape usual = {BLOCK_ROWS, BLOCK_ROW_BYTES / slot_bytes(recipe->acc), b.kernel->tile.k};
    if (recipe->cuts.early || recipe->order.partitions > 1)
        usual.k = max_of(usual.k, SEVERAL_SETS_DEPTH);
    int threads = threads_for(&b);
    if (threads == 1 && recipe->block.m == 0 && !recipe->cuts.early && multiply_directly(&b))
        return true;
    b.block = even_blocks(&b, recipe->block.m > 0 ? recipe->block : usual, threads);
    if (b.block.m < q->d.rows || b.block.n < q->d.columns)
        return multiply_blocks(&b, threads);
    /* A parallel region, even of one thread, would show in a small product. */
    char *memory = allocate(&b);
    if (!memory)
        return false;
    multiply_block(&b, at(0, 0), first_line(memory));
    free(memory);
    return true;
}
