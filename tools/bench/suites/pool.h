/**
 * @file
 * The device memory that all of a run's matrices are cut from. It is filled on the device, and
 * again only when the type changes.
 *
 * Inputs and results each have a fixed place, for the call that is checked, and behind it a ring,
 * for calls that are timed. Each of those takes the ring's next bytes, and at least four times L2's
 * size goes by before any is taken again, so every call finds L2 cold.
 */
#pragma once
#include "../../../host/device.h"
#include "task.h"

/** A fixed place of `fixed` bytes, and a ring from there to `end`. */
struct region {
    char *memory;
    int64_t fixed, next, end;
};

/** Its fields are pool.c's own. */
struct pool {
    const struct device *gpu;
    int64_t l2_bytes;
    struct region inputs, results;
    char *expected, *scales, *counter;
    int filled; /**< the inputs' enum type, or -1 */
    void *fill, *compare, *flush, *gate;
};

/** Compiles the pool's kernels, or finds them in the cache. The image is to be freed. */
char *compile_pool_kernels(int capability, struct error *error);

/** Makes room for the largest of some tasks. It lasts until the program ends. */
bool pool_open(struct pool *pool, const struct device *gpu, int64_t l2_bytes, struct tasks tasks,
               struct error *error);

/** Fills the inputs with random values of a type, unless they hold such already. */
bool pool_fill(struct pool *pool, enum type type, struct error *error);

/** A product's matrices in the fixed place. Its D is `expected` if that is asked for. */
struct problem fixed_problem(const struct pool *pool, struct product p, bool expected);

/** A product's matrices where nothing has been lately. */
struct problem cold_problem(struct pool *pool, struct product p);

/** Queues a kernel that leaves L2 holding none of what comes next. */
bool flush_l2(struct pool *pool, struct error *error);

/** Queues the filling of a problem's D with NaN, or with -1 if it holds integers. */
bool poison_result(struct problem q, struct error *error);

/** Counts the elements of the fixed D that are further from `expected` than rounding explains. */
bool count_wrong(const struct pool *pool, struct product p, uint64_t *wrong, struct error *error);
