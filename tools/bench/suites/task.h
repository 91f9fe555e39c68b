/**
 * @file
 * One row of a suite: a call of tt_gemm(), and how to time it. As a line of text it is
 *
 *     IN OUT LAYOUTS MxNxK [BATCH=n] [POLICY=text] [SPLIT=kind] [SLICES=n] [FP8=mode] [TIMING=how]
 *
 * such as `bf16 bf16 rc 16x4096x4096`. LAYOUTS is A's and B's, as r or c; D is row-major.
 */
#pragma once
#include "../../../common/error.h"
#include "../../../common/problem.h"
#include "../../../lib/tiletwin.h"

/** How fp8 is scaled and summed: per tensor, without and with promotion to f32; or per block. */
enum fp8_mode { FAST, PROMOTED, BLOCKS };

/** What is timed. */
enum method {
    BACK_TO_BACK, /**< a burst of calls between two events */
    ISOLATED,     /**< each call between its own two, after L2 has been flushed */
    HOST,         /**< how long the calls of a burst keep the CPU */
};

/** The words for those, and for enum tt_split. Each list ends in a null. */
extern const char *const fp8_names[], *const method_names[];

/** All that cuBLAS is told, and how it is timed. It has no padding, so two compare as bytes. */
struct product {
    enum type in, out;
    enum layout layout_a, layout_b;
    struct shape shape;
    int batch;
    enum fp8_mode fp8;
    enum method method;
};

/** A product, and any plan that is forced on it. */
struct task {
    struct product product;
    const char *policy; /**< as in struct tt_call, like the next two */
    int split, slices;
    const char *name;    /**< NAME=word, which tells it from others in a plot */
    const char *refusal; /**< why its kernel could not be had, or null */
};

/** A growing list. Zeroed, it is empty. */
struct tasks {
    struct task *items;
    int count;
};

/** Adds a task for each line of a text, but for blank ones and what follows a #. */
bool parse_tasks(struct tasks *tasks, const char *text, struct error *error);

/** A product's matrices, with no gaps and as yet no data. */
struct problem product_problem(struct product p);

/** The call that runs a task on these matrices, on the GPU. */
struct tt_call task_call(const struct task *task, struct problem q);

/** Compiles the tasks' kernels side by side, each once. A task that has none gets its refusal. */
void compile_tasks(struct tasks tasks, int capability);
