/**
 * @file
 * cuBLAS, as the peer to be timed beside.
 */
#include "cublas.h"

#include "../../common/formats.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Values of cublasComputeType_t and cublasGemmAlgo_t. */
enum { SUM_F16 = 64, SUM_F32 = 68, SUM_F64 = 70, SUM_S32 = 72, SUM_TF32 = 77, ANY_ALGORITHM = -1 };

static void *handle;
static int version;
static int (*gemm)(void *, int, int, int, int, int, const void *, const void *, int, int,
                   const void *, int, int, const void *, void *, int, int, int, int);
static int (*batched_gemm)(void *, int, int, int, int, int, const void *, const void *, int, int,
                           long long, const void *, int, int, long long, const void *, void *, int,
                           int, long long, int, int, int);
static int (*set_workspace)(void *, void *, size_t);

void *open_nvidia_library(const char *name)
{
    const char *folder = getenv("CUBLAS_FOLDER");
    void *library = NULL;
    for (int major = 13; major >= 12 && !library; major--) {
        char path[4096];
        snprintf(path, sizeof path, "%s%slib%s.so.%d", folder ? folder : "",
                 folder && *folder ? "/" : "", name, major);
        library = dlopen(path, RTLD_NOW);
    }
    return library;
}

bool cublas_open(struct error *error)
{
    void *library = open_nvidia_library("cublas");
    if (!library)
        return fail(error, "cannot open cuBLAS (%s): see docs/setup.md", dlerror());
    int (*create)(void **) = dlsym(library, "cublasCreate_v2");
    int (*get_version)(void *, int *) = dlsym(library, "cublasGetVersion_v2");
    gemm = dlsym(library, "cublasGemmEx");
    batched_gemm = dlsym(library, "cublasGemmStridedBatchedEx");
    set_workspace = dlsym(library, "cublasSetWorkspace_v2");
    return (create && get_version && gemm && batched_gemm && set_workspace &&
            create(&handle) == 0 && get_version(handle, &version) == 0) ||
           fail(error, "cuBLAS did not start");
}

int cublas_version(void) { return version; }

bool cublas_set_workspace(char *memory, size_t bytes, struct error *error)
{
    return set_workspace(handle, memory, bytes) == 0 || fail(error, "cuBLAS refused a workspace");
}

bool cublas_has(struct policy p)
{
    return p.epilogue.out == p.block.warp.acc ||
           (p.epilogue.out == p.block.warp.in && p.block.warp.acc == F32 &&
            size_of(p.block.warp.in) == 2);
}

int cublas_type(enum type t)
{
    static const int codes[] = {[F32] = 0, [F64] = 1, [F16] = 2,  [BF16] = 14, [TF32] = 0,
                                [S8] = 3,  [U8] = 8,  [S32] = 10, [E4M3] = 28, [E5M2] = 29};
    return codes[t];
}

bool cublas_multiply(struct policy p, struct problem q, struct error *error)
{
    static const int sums[] = {[F32] = SUM_F32, [F64] = SUM_F64, [F16] = SUM_F16, [S32] = SUM_S32};
    uint64_t one = bits_of(p.block.warp.acc, 1), zero = 0;
    struct shape s = shape_of(q);
    int in = cublas_type(p.block.warp.in), out = cublas_type(p.epilogue.out);
    int sum = p.block.warp.in == TF32 ? SUM_TF32 : sums[p.block.warp.acc];
    /* cuBLAS is column-major, so it is asked for the transpose: B's times A's. */
    int op_b = q.b.layout == COLUMN_MAJOR, op_a = q.a.layout == COLUMN_MAJOR;
    int status =
        member_count(q) == 1
            ? gemm(handle, op_b, op_a, s.n, s.m, s.k, &one, q.b.data, in, (int)q.b.ld, q.a.data, in,
                   (int)q.a.ld, &zero, q.d.data, out, (int)q.d.ld, sum, ANY_ALGORITHM)
            : batched_gemm(handle, op_b, op_a, s.n, s.m, s.k, &one, q.b.data, in, (int)q.b.ld,
                           q.batch.b, q.a.data, in, (int)q.a.ld, q.batch.a, &zero, q.d.data, out,
                           (int)q.d.ld, q.batch.d, q.batch.count, sum, ANY_ALGORITHM);
    return status == 0 || fail(error, "cuBLAS refused the problem (status %d)", status);
}
