/**
 * @file
 * WMMA and mma.sync on the CPU.
 */
#include "tensor_twin.h"

#include "../common/formats.h"
#include "../common/tensor_core.h"

/** Room for both operands of a k-step. With 255 registers for sums, (m + n) * k is under this. */
enum { MAX_STEP_ELEMENTS = 33 * 1024 };

/** The most rows that tensor_core_step() takes. */
enum { STEP_ROWS = 64 };

static inline void pool_as(enum type type, const struct pooling *t, uint32_t *matrix, int width,
                           const struct warp_registers *registers, int instruction)
{
    int count = t->count, first = instruction * count;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int i = 0; i < count; i++)
            matrix[t->place[lane][i].row * width + t->place[lane][i].column] =
                (uint32_t)element_get(type, registers->lane[lane], first + i);
}

/** Pools one instruction's part of a matrix. Only a type's size matters: make that a constant. */
static void pool(enum type type, const struct pooling *t, uint32_t *matrix, int width,
                 const struct warp_registers *registers, int instruction)
{
    switch (size_of(type)) {
    case 1: pool_as(S8, t, matrix, width, registers, instruction); break;
    case 2: pool_as(F16, t, matrix, width, registers, instruction); break;
    default: pool_as(F32, t, matrix, width, registers, instruction);
    }
}

static inline void deal_as(enum type type, const struct pooling *t, const uint32_t *matrix,
                           int width, struct warp_registers *registers, int instruction)
{
    int count = t->count, first = instruction * count;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int i = 0; i < count; i++)
            element_set(type, registers->lane[lane], first + i,
                        matrix[t->place[lane][i].row * width + t->place[lane][i].column]);
}

/** Where an instruction's sums begin among the pooled ones, or -1 if they are not among them. */
static int first_word(const struct multiply_tables *t, struct coord size, int instruction)
{
    struct coord c = t->corner[instruction];
    return c.row < size.row && c.column < size.column ? dense_index(ROW_MAJOR, size, c) : -1;
}

void pool_sums(const struct multiply_tables *t, struct pooled_sums *sums,
               const struct warp_registers *acc, struct coord needed)
{
    sums->size = at((int)round_up(needed.row, t->instruction.m),
                    (int)round_up(needed.column, t->instruction.n));
    for (int i = 0; i < t->instructions; i++) {
        int first = first_word(t, sums->size, i);
        if (first >= 0)
            pool(t->acc, &t->sums, &sums->word[first], sums->size.column, acc, i);
    }
}

void deal_sums(const struct multiply_tables *t, const struct pooled_sums *sums,
               struct warp_registers *acc)
{
    for (int i = 0; i < t->instructions; i++) {
        int first = first_word(t, sums->size, i);
        if (first >= 0 && t->acc == F16)
            deal_as(F16, &t->sums, &sums->word[first], sums->size.column, acc, i);
        else if (first >= 0)
            deal_as(F32, &t->sums, &sums->word[first], sums->size.column, acc, i);
    }
}

void tensor_multiply_twin(const struct multiply_tables *t, struct pooled_sums *sums,
                          const struct warp_registers *a, const struct warp_registers *b)
{
    struct shape s = t->instruction;
    int m = sums->size.row, n = sums->size.column;
    uint32_t x[MAX_STEP_ELEMENTS], *y = &x[m * s.k];
    for (int i = 0; i < m / s.m; i++)
        pool(t->in, &t->operand[OPERAND_A], &x[i * s.m * s.k], s.k, a, i);
    for (int j = 0; j < n / s.n; j++)
        pool(t->in, &t->operand[OPERAND_B], &y[j * s.n * s.k], s.k, b, j);
    /* A sum depends on its own row and column alone, so instructions side by side act as one. */
    for (int row = 0; row < m; row += STEP_ROWS)
        tensor_core_step(t->in, t->acc, min_of(STEP_ROWS, m - row), n, s.k, &x[row * s.k], y,
                         &sums->word[row * n]);
}
