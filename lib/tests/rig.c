/**
 * @file
 * Running a public call on the twin, the emulator or a GPU.
 */
#include "rig.h"

#include "../../common/host_matrix.h"
#include "../../host/diff.h"
#include "../../host/gpu.h"
#include "../../host/toolkit.h"
#include "../target.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/** Rows this far apart are a sparse matrix: only the pages that hold one are used. */
enum { SPARSE_BYTES = 1 << 24, MOST_REGIONS = 32 };

/** The pages between two guards, and their copy on the device. */
struct region {
    char *host, *mirror;
    size_t bytes;
    size_t piece_bytes, piece_stride; /**< the parts that are in use */
};

static const struct device *device;
static _Thread_local struct region regions[MOST_REGIONS];
static _Thread_local int region_count;

void require(bool ok, const char *format, ...)
{
    char why[2048];
    if (ok)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    test_failed(why);
}

void cache_in_build_folder(void)
{
    char path[PATH_MAX];
    format_path(path, "%s/library-cache", getenv("BUILD") ? getenv("BUILD") : "build");
    setenv("TILETWIN_CACHE", path, 1);
}

const struct device *used_device(void) { return device; }

bool on_gpu(void) { return device && !device->emulated; }

void use_device(const struct device *chosen)
{
    device = chosen;
    replace_gpu(on_gpu() ? NULL : device);
}

void *new_stream(void)
{
    void *stream = NULL;
    const unsigned non_blocking = 1;
    int (*create)(void **, unsigned) = gpu_function("cuStreamCreate");
    require(!on_gpu() || create(&stream, non_blocking) == 0, "cannot make a stream");
    return stream;
}

static void doze(void *unused)
{
    (void)unused;
    usleep(100000);
}

void delay_stream(void *stream)
{
    int (*call)(void *, void (*)(void *), void *) = gpu_function("cuLaunchHostFunc");
    require(!on_gpu() || call(stream, doze, NULL) == 0, "cannot delay a stream");
}

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static size_t whole_pages(int64_t bytes) { return (size_t)round_up(bytes, (int64_t)page_bytes()); }

struct tt_matrix new_view(struct tt_matrix v, int64_t batch, bool flush_end)
{
    struct coord stored = stored_size(matrix_of(v, 0));
    int64_t size = size_of((enum type)v.type);
    v.ld = v.ld ? v.ld : stored.column;
    int64_t last_row = (batch - 1) * v.batch_stride + (stored.row - 1) * v.ld;
    int64_t used = is_empty(v) ? 0 : (last_row + stored.column) * size;
    bool sparse =
        stored.row > 1 && v.ld * size >= SPARSE_BYTES && v.ld > 2 * (int64_t)stored.column;

    struct region r = {.bytes = whole_pages(used ? used : 1)};
    r.piece_bytes = sparse ? whole_pages(stored.column * size) : r.bytes;
    r.piece_stride = sparse ? (size_t)(v.ld * size) : r.bytes;
    char *mapping = mmap(NULL, r.bytes + 2 * page_bytes(), PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(mapping != MAP_FAILED && region_count < MOST_REGIONS, "no room for a matrix");
    r.host = mapping + page_bytes();
    for (size_t at = 0; at < r.bytes; at += r.piece_stride) {
        require(mprotect(r.host + at, r.piece_bytes, PROT_READ | PROT_WRITE) == 0, "mprotect");
        memset(r.host + at, poison_byte((enum type)v.type), r.piece_bytes);
    }
    regions[region_count++] = r;
    v.data = r.host + (flush_end && !sparse ? r.bytes - (size_t)used : 0);
    return v;
}

void set_at(struct tt_matrix view, int row, int column, double value)
{
    matrix_set(matrix_of(view, 0), at(row, column), bits_of((enum type)view.type, value));
}

void set_all(struct tt_matrix view, double value)
{
    struct matrix m = matrix_of(view, 0);
    uint64_t bits = bits_of(m.type, value);
    for (int i = 0; i < m.rows; i++)
        for (int j = 0; j < m.columns; j++)
            matrix_set(m, at(i, j), bits);
}

struct tt_matrix new_matrix(int type, int rows, int columns, double value)
{
    struct tt_matrix v =
        new_view((struct tt_matrix){.type = type, .rows = rows, .columns = columns}, 1, true);
    if (!isnan(value))
        set_all(v, value);
    return v;
}

void free_views(void)
{
    while (region_count > 0) {
        struct region r = regions[--region_count];
        munmap(r.host - page_bytes(), r.bytes + 2 * page_bytes());
        if (r.mirror)
            device->release(device, r.mirror);
    }
}

struct tt_call ones_call(int type, int m, int n, int k)
{
    struct tt_call call = tt_default_call();
    call.a = new_matrix(type, m, k, 1);
    call.b = new_matrix(type, k, n, 1);
    call.d = new_matrix(type, m, n, NAN);
    return call;
}

static struct region *region_of(struct tt_matrix view)
{
    struct region *r = regions;
    while (r < regions + region_count && (uintptr_t)view.data - (uintptr_t)r->host > r->bytes)
        r++;
    require(r < regions + region_count, "a view's memory is not the rig's");
    return r;
}

static void transfer(const struct region *r, char *to, const char *from, void *stream)
{
    struct device queue = *device;
    struct error error;
    queue.stream = stream;
    for (size_t at = 0; at < r->bytes; at += r->piece_stride)
        require(queue.copy(&queue, to + at, from + at, r->piece_bytes, &error), "%s",
                error.message);
    require(queue.finish(&queue, &error), "%s", error.message);
}

struct tt_matrix upload(struct tt_matrix view)
{
    struct error error;
    if (!device || !view.data)
        return view;
    struct region *r = region_of(view);
    require(r->mirror || device->allocate(device, &r->mirror, r->bytes, &error), "%s",
            error.message);
    transfer(r, r->mirror, r->host, NULL);
    view.data = r->mirror + ((char *)view.data - r->host);
    return view;
}

struct tt_call on_device(struct tt_call call)
{
    struct tt_matrix *views[] = {&call.a,    &call.b,       &call.c,      &call.d,
                                 &call.bias, &call.scale_a, &call.scale_b};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        *views[i] = upload(*views[i]);
    call.device = device ? TT_GPU : TT_TWIN;
    return call;
}

void download(struct tt_matrix view, void *stream)
{
    if (device && view.data)
        transfer(region_of(view), region_of(view)->host, region_of(view)->mirror, stream);
}

enum tt_status run_call(struct tt_call call)
{
    struct tt_call moved = on_device(call);
    enum tt_status status = tt_gemm(&moved);
    download(call.d, call.stream);
    return status;
}

void run(struct tt_call call)
{
    enum tt_status status = run_call(call);
    require(status == TT_OK && !*tt_message(), "status %d: %s", status, tt_message());
}

void require_refusal(enum tt_status status, enum tt_status wanted, const char *part)
{
    require(status == wanted && strstr(tt_message(), part),
            "wanted status %d and \"%s\", not %d and \"%s\"", wanted, part, status, tt_message());
}

void require_at(struct tt_matrix view, int row, int column, double value)
{
    double found = matrix_value(matrix_of(view, 0), at(row, column));
    if (found != value)
        require(false, "(%d, %d) is %g, not %g", row, column, found, value);
}

void require_all(struct tt_matrix view, double value)
{
    for (int i = 0; i < view.rows; i++)
        for (int j = 0; j < view.columns; j++)
            require_at(view, i, j, value);
}

void require_untouched(struct tt_matrix view)
{
    const struct region *r = region_of(view);
    int poison = poison_byte((enum type)view.type);
    for (size_t piece = 0; piece < r->bytes; piece += r->piece_stride)
        for (const char *p = r->host + piece; p < r->host + piece + r->piece_bytes; p++)
            if ((unsigned char)*p != poison)
                require(false, "byte %td of a matrix was written", p - (char *)view.data);
}

void require_no_stray_write(struct tt_matrix view, int64_t batch)
{
    for (int64_t member = 0; member < batch; member++) {
        struct matrix m = matrix_of(view, member);
        for (int row = 0; row < stored_size(m).row; row++)
            memset(m.data + row * m.ld * size_of(m.type), poison_byte(m.type),
                   (size_t)stored_size(m).column * (size_t)size_of(m.type));
    }
    require_untouched(view);
}
