/**
 * @file
 * TileTwin's GEMM, for C and C++: D = f(alpha * A * B + beta * C + bias), on a GPU or on the CPU,
 * where it gives the twins' bits, which are an H100's. docs/library.md is the manual.
 *
 * Any thread may call any function at any time. None prints or exits. A call that is refused, or
 * runs out of memory, leaves D as it was.
 */
#ifndef TILETWIN_H
#define TILETWIN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The release that this header belongs to. */
#define TT_VERSION "0.1.0"

/** How a call ended. Anything but TT_OK leaves a sentence in tt_message(). */
enum tt_status {
    TT_OK = 0,
    TT_INVALID_ARGUMENT = 1,
    TT_UNSUPPORTED = 2, /**< the call makes sense, but no kernel computes it */
    TT_OUT_OF_MEMORY = 3,
    TT_NO_GPU = 4,
    TT_NO_COMPILER = 5, /**< the kernel is not in the cache, and there is no nvcc */
    TT_COMPILER_FAILED = 6,
    TT_GPU_FAILED = 7, /**< the driver reported an error */
    TT_DIFFERENT = 8,  /**< from tt_diff() */
};

/** An element type. TT_TF32 is stored as f32, and a tensor core ignores its low 13 bits. */
enum tt_type {
    TT_F32 = 0,
    TT_F64 = 1,
    TT_F16 = 2,
    TT_BF16 = 3,
    TT_TF32 = 4,
    TT_S8 = 5,
    TT_U8 = 6,
    TT_S32 = 7,
    TT_E4M3 = 8, /**< fp8, with 4 bits of exponent and 3 of mantissa, and no infinity */
    TT_E5M2 = 9, /**< fp8, with 5 and 2 */
};

/** Which neighbours are adjacent in memory: those of a row, or those of a column. */
enum tt_layout { TT_ROW_MAJOR = 0, TT_COLUMN_MAJOR = 1 };

/** Where a call runs, and so where its pointers point. */
enum tt_device {
    TT_TWIN = 0, /**< the CPU; the call returns when D is ready */
    TT_GPU = 1,  /**< the calling thread's current GPU; the call returns when its work is queued */
};

/** The output operator, f. Either way, an integer result is clamped to its type's range. */
enum tt_output { TT_LINEAR = 0, TT_RELU = 1 };

/** How K is split. Each way adds the partial sums in a fixed order. */
enum tt_split {
    TT_PARALLEL = 0, /**< a second kernel adds the slices' sums */
    TT_SERIAL = 1,   /**< the slices take turns at one running sum */
    TT_STREAM_K = 2, /**< `slices` blocks, or clusters, share all tiles' work evenly */
};

/** What each scale of an fp8 matrix covers. */
enum tt_scaling {
    TT_PER_TENSOR = 0, /**< all of it: the scales are 1 x 1 */
    /** 1 x 128 of A, and 128 x 128 of B. If D is column-major, 128 x 128 of A, and 128 x 1 of B. */
    TT_PER_BLOCK = 1,
};

/** A view of a matrix, or of a batch of them. It owns nothing. Strides count elements. */
struct tt_matrix {
    void *data;
    int32_t type;   /**< an enum tt_type */
    int32_t layout; /**< an enum tt_layout */
    int64_t rows, columns;
    int64_t ld;           /**< from one row (or column) to the next; 0 if there are no gaps */
    int64_t batch_stride; /**< from one matrix of a batch to the next; 0 if all share one */
};

/**
 * One call. Start from tt_default_call(). Later releases only add fields at the end, whose zeros
 * mean what this release does.
 */
struct tt_call {
    size_t size; /**< sizeof(struct tt_call) */

    struct tt_matrix a;    /**< M x K; not read if alpha is 0 */
    struct tt_matrix b;    /**< K x N, of A's type; not read if alpha is 0 */
    struct tt_matrix c;    /**< M x N, of D's type and layout; ignored if beta is 0 */
    struct tt_matrix d;    /**< M x N; it may be C itself, or overlap any input */
    struct tt_matrix bias; /**< 1 x N, or M x 1 if D is column-major; all zeros for none */
    double alpha, beta;    /**< rounded to f32, unless D or the inputs are f64, or D is s32 */
    double threshold;      /**< the least value that TT_RELU lets through */
    int64_t batch;         /**< how many products; 0 is none if D has a batch stride, or else one */
    int32_t output;        /**< an enum tt_output */

    int32_t device; /**< an enum tt_device */
    void *stream;   /**< a cudaStream_t; null is the legacy default stream */

    const char *policy; /**< as "mma_f16" or "mma_f16,stages=3"; null lets the library choose */
    int32_t split;      /**< an enum tt_split; it counts only if `slices` is given */
    int32_t slices;     /**< 1 is no split; 0 lets the library choose, or is 1 for a named policy */

    void *workspace; /**< device memory for this call alone; null lets the library manage it */
    size_t workspace_bytes;

    /* For fp8 inputs. Scales are f32, lie where A and B do, and are shared by a batch. */
    struct tt_matrix scale_a, scale_b; /**< what A and B are multiplied by; all zeros for a 1 */
    int32_t scaling;                   /**< an enum tt_scaling */
    /** 0 promotes the sums to f32 every 128 k, and 1 never. A named policy keeps its own way. */
    int32_t fast_accumulation;
};

/** What tt_describe() says of a call. */
struct tt_plan {
    /** Its name, and if the library chose it, any settings, as in tt_call's. It is never freed. */
    const char *policy;
    int32_t split, slices;
    size_t workspace_bytes; /**< the least that these pointers and strides need; 0 on the twin */
};

/** What tt_diff() found. The rest is set only if `count` is not 0. */
struct tt_difference {
    int64_t count;                          /**< of elements whose bits differ */
    int64_t batch, row, column;             /**< the first of them */
    int32_t block, warp, lane, accumulator; /**< who holds that element's sum, in the kernel */
};

/** D = A * B on the twin, once its three matrices have been filled in. */
static inline struct tt_call tt_default_call(void)
{
    struct tt_call call;
    memset(&call, 0, sizeof call);
    call.size = sizeof call;
    call.alpha = 1;
    return call;
}

/** Computes D. On a GPU, the first use of a kernel compiles it, unless it is in the cache. */
enum tt_status tt_gemm(const struct tt_call *call);

/** Says how tt_gemm() would run a call. No element is read, and pointers may be null. */
enum tt_status tt_describe(const struct tt_call *call, struct tt_plan *plan);

/**
 * Puts a call's kernels in the cache, for a GPU of this capability (90 is an H100). That needs nvcc
 * and no GPU. With 0 it is for the current GPU, and loads them too. Pointers may be null.
 */
enum tt_status tt_compile(const struct tt_call *call, int capability);

/**
 * Compares `other` with the call's D, bit for bit. Both are in host memory. If they differ, it
 * returns TT_DIFFERENT, and tt_message() says where. `difference` may be null.
 */
enum tt_status tt_diff(const struct tt_call *call, const struct tt_matrix *other,
                       struct tt_difference *difference);

/** Why this thread's latest call failed, or "" if it did not. Its next call overwrites this. */
const char *tt_message(void);

/** The release of the library that is loaded. */
const char *tt_version(void);

#ifdef __cplusplus
}
#endif
#endif
