/**
 * @file
 * cuBLASLt, opened at run time like cuBLAS, and the choice between them.
 */
#include "peer.h"

#include "../cublas.h"

#include <dlfcn.h>

enum { WORKSPACE_BYTES = 32 << 20 };

/* From cublasLt.h: a compute type, a multiplication's attributes, kinds of scale, a preference. */
enum { SUM_F32 = 68 };
enum { TRANSPOSE_A = 3, TRANSPOSE_B = 4, SCALES_A = 17, SCALES_B = 18, FAST_SUMS = 25 };
enum { SCALE_MODE_A = 31, SCALE_MODE_B = 32 };
enum { VECTORS_OF_128 = 4, BLOCKS_OF_128 = 5 };
enum { MOST_WORKSPACE = 1 };

/** cublasLtMatmulHeuristicResult_t. */
struct heuristic {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    int state;
    float waves;
    int reserved[4];
};

static char *workspace;

static struct {
    void *library, *handle, *preference;
    void *operation, *a, *b,
        *d; /**< the prepared product's descriptors. Few are made, and none freed. */
    struct heuristic choice;
    int (*multiply)(void *, void *, const void *, const void *, void *, const void *, void *,
                    const void *, const void *, void *, void *, void *, const void *, void *,
                    size_t, void *);
} lt;

bool peer_open(const struct device *gpu, struct error *error)
{
    if (!cublas_open(error) || !gpu->allocate(gpu, &workspace, WORKSPACE_BYTES, error) ||
        !cublas_set_workspace(workspace, WORKSPACE_BYTES, error))
        return false;
    if (!(lt.library = open_nvidia_library("cublasLt")))
        return fail(error, "cannot open cuBLASLt (%s): see docs/setup.md", dlerror());
    int (*create)(void **) = dlsym(lt.library, "cublasLtCreate");
    int (*create_preference)(void **) = dlsym(lt.library, "cublasLtMatmulPreferenceCreate");
    int (*prefer)(void *, int, const void *, size_t) =
        dlsym(lt.library, "cublasLtMatmulPreferenceSetAttribute");
    uint64_t bytes = WORKSPACE_BYTES;
    lt.multiply = dlsym(lt.library, "cublasLtMatmul");
    return (create(&lt.handle) == 0 && create_preference(&lt.preference) == 0 &&
            prefer(lt.preference, MOST_WORKSPACE, &bytes, sizeof bytes) == 0) ||
           fail(error, "cuBLASLt did not start");
}

/** Describes a matrix as it is stored, which to a column-major library is its transpose. */
static bool describe(void **layout, struct matrix m)
{
    int (*create)(void **, int, uint64_t, uint64_t, int64_t) =
        dlsym(lt.library, "cublasLtMatrixLayoutCreate");
    struct coord size = stored_size(m);
    return create(layout, cublas_type(m.type), (uint64_t)size.column, (uint64_t)size.row, m.ld) ==
           0;
}

static bool set(int attribute, const void *value, size_t bytes)
{
    int (*set_attribute)(void *, int, const void *, size_t) =
        dlsym(lt.library, "cublasLtMatmulDescSetAttribute");
    return set_attribute(lt.operation, attribute, value, bytes) == 0;
}

static bool set_number(int attribute, int32_t value)
{
    return set(attribute, &value, sizeof value);
}

/* As with cuBLAS, the transpose is asked for. So cuBLASLt's A is our B. */
bool peer_prepare(struct product p, struct problem q, struct error *error)
{
    if (!is_fp8(p.in))
        return true;
    if (p.batch > 1)
        return fail(error, "batches of fp8 are not timed");
    int (*create)(void **, int, int) = dlsym(lt.library, "cublasLtMatmulDescCreate");
    int (*choose)(void *, void *, void *, void *, void *, void *, void *, int, struct heuristic *,
                  int *) = dlsym(lt.library, "cublasLtMatmulAlgoGetHeuristic");
    int8_t fast = (int8_t)(p.fp8 == FAST);
    int found = 0;
    bool ok =
        create(&lt.operation, SUM_F32, cublas_type(F32)) == 0 && describe(&lt.a, q.b) &&
        describe(&lt.b, q.a) && describe(&lt.d, q.d) &&
        set_number(TRANSPOSE_A, q.b.layout == COLUMN_MAJOR) &&
        set_number(TRANSPOSE_B, q.a.layout == COLUMN_MAJOR) &&
        set(SCALES_A, &q.scale_b.data, sizeof(char *)) &&
        set(SCALES_B, &q.scale_a.data, sizeof(char *)) && set(FAST_SUMS, &fast, sizeof fast) &&
        (p.fp8 != BLOCKS ||
         (set_number(SCALE_MODE_A, BLOCKS_OF_128) && set_number(SCALE_MODE_B, VECTORS_OF_128))) &&
        choose(lt.handle, lt.operation, lt.a, lt.b, lt.d, lt.d, lt.preference, 1, &lt.choice,
               &found) == 0;
    return (ok && found > 0) || fail(error, "cuBLASLt has no kernel for the problem");
}

bool peer_multiply(struct product p, struct problem q, struct error *error)
{
    if (!is_fp8(p.in)) {
        enum type sums = is_integer(p.in) ? S32 : p.in == F64 ? F64 : F32;
        struct policy types = {.block.warp = {.in = p.in, .acc = sums}, .epilogue.out = p.out};
        return cublas_multiply(types, q, error);
    }
    float one = 1, zero = 0;
    int status =
        lt.multiply(lt.handle, lt.operation, &one, q.b.data, lt.a, q.a.data, lt.b, &zero, q.d.data,
                    lt.d, q.d.data, lt.d, lt.choice.algorithm, workspace, WORKSPACE_BYTES, NULL);
    return status == 0 || fail(error, "cuBLASLt refused the problem (status %d)", status);
}
