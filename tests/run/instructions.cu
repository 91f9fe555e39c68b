/**
 * @file
 * Prints a digest for each family of inputs to the fp8, f64, 4-bit and sparse products, the bulk
 * reductions, st.async, red.async and tensormap.replace. A card and the emulator must print the
 * same. Given a folder, it also writes there the bytes behind each line (tests/data/README.md).
 */
#include "digest.h"
#include "instructions/inputs.h"
#include "instructions/products.cuh"
#include "instructions/writes.cuh"

#include <cudaTypedefs.h>
#include <stdio.h>

enum { BLOCKS = 3, THREADS = 128, LANES = BLOCKS * THREADS, BUFFER_BYTES = 1 << 16 };

static const char *folder;
static uint32_t *in, *out;

/** Names the next line, and seeds its inputs with that name. */
static const char *begin(const char *instruction, const char *detail, const char *family)
{
    static char name[256];
    snprintf(name, sizeof name, "%s%s, %s", instruction, detail, family);
    seed_with(digest_of(name, strlen(name)));
    memset(in, 0, BUFFER_BYTES);
    memset(out, 0, BUFFER_BYTES);
    return name;
}

/** Prints the line. A failed launch ends the run, since the card's later ones would fail too. */
static void finish(const char *name, size_t in_bytes, size_t out_bytes)
{
    static int lines;
    cudaError_t error = cudaDeviceSynchronize();
    if (error || (error = cudaGetLastError())) {
        fprintf(stderr, "%s: %s\n", name, cudaGetErrorString(error));
        exit(1);
    }
    printf("%s: %016llx\n", name, digest_of(out, out_bytes));
    if (!folder)
        return;
    /* Fifty lines share a file, which keeps the files both few and small. */
    char path[4096];
    snprintf(path, sizeof path, "%s/%02d.bin", folder, lines / 50);
    FILE *file = fopen(path, lines++ % 50 ? "ab" : "wb");
    if (!file || fprintf(file, "%zu %zu %s\n", in_bytes, out_bytes, name) < 0 ||
        fwrite(in, in_bytes, 1, file) != 1 || fwrite(out, out_bytes, 1, file) != 1 ||
        fclose(file)) {
        perror(path);
        exit(1);
    }
}

/** The format of a spelling's last type, or of one that is so many before that. */
static struct format type_from_end(const char *spelling, int back)
{
    char text[256];
    snprintf(text, sizeof text, ".%s", spelling);
    while (back-- > 0)
        *strrchr(text, '.') = '\0';
    return format_named(strrchr(text, '.') + 1);
}

/** Every lane gets valid metadata, and different, so that a wrong selector shows. */
static uint32_t random_metadata(const char *spelling, enum family family)
{
    /* The first two pick neighbours, which can cancel, and are all that tf32 has. */
    static const uint8_t pairs[] = {0x4, 0xe, 0x8, 0x9, 0xc, 0xd, 0x1, 0x2, 0x3, 0x6, 0x7, 0xb};
    int choices = strstr(spelling, "tf32") || family == CANCELLING ? 2
                  : strncmp(spelling, "mma.sp.", 7) == 0           ? 12
                                                                   : 6;
    uint32_t word = 0;
    for (int i = 0; i < 8; i++)
        word = word << 4 | pairs[random_below(choices)];
    return word;
}

template <typename word>
static void fill_lane(const char *spelling, enum family family, lane_operands<word> *x)
{
    int back = strncmp(spelling, "wgmma", 5) != 0; /* which does not name C's type */
    struct format b = type_from_end(spelling, back), a = type_from_end(spelling, back + 1);
    /* The products span what a sum can hold, or as much as they can, and C spans the same. */
    struct format c = type_from_end(spelling, back + 2);
    int a_reach = min(bias_of(a), bias_of(c) / 2), b_reach = min(bias_of(b), bias_of(c) / 2);
    fill(a, family, a_reach, x->a, sizeof x->a);
    fill(b, family, b_reach, x->b, sizeof x->b);
    fill(c, family, a_reach + b_reach + 1, x->c, sizeof x->c);
    x->metadata = random_metadata(spelling, family);
    if (family != CANCELLING)
        return;
    /* A lane's next element in k is beside the last in its register, or else two registers on. */
    for (int i = 0, step = a.bits < 32 ? 1 : 2; i < 8 * (int)sizeof x->a / a.bits; i++)
        if (i & step)
            set_element(a, x->a, i, nearly_opposite(a, element_at(a, x->a, i - step)));
    for (int i = 1; i < 8 * (int)sizeof x->b / b.bits; i += 2)
        set_element(b, x->b, i, element_at(b, x->b, i - 1));
}

template <typename word, size_t count>
static void run_products(const char *const (&spellings)[count],
                         void (*kernel)(const lane_operands<word> *, word *, int))
{
    lane_operands<word> *lanes = (lane_operands<word> *)in;
    static_assert(LANES * sizeof *lanes <= BUFFER_BYTES);
    for (size_t form = 0; form < count; form++) {
        for (int family = 0; family < families_of(type_from_end(spellings[form], 0)); family++) {
            const char *name = begin(spellings[form], "", family_names[family]);
            for (int i = 0; i < LANES; i++)
                fill_lane(spellings[form], (enum family)family, &lanes[i]);
            kernel<<<BLOCKS, THREADS>>>(lanes, (word *)out, form);
            finish(name, LANES * sizeof *lanes, LANES * 4 * sizeof(word));
        }
    }
}

static void run_f64_fragments()
{
    const char *name = begin("wmma.load", ".f64", "places");
    for (int i = 0; i < 128; i++)
        ((double *)in)[i] = i;
    load_f64_fragments<<<1, 32>>>((const double *)in, (double *)out);
    finish(name, 128 * sizeof(double), 32 * 8 * sizeof(double));
}

/** The inputs are the row that is sent, and then what its target holds at first. */
static void fill_rows(struct format f, enum family family)
{
    fill(f, family, bias_of(f), in, 2 * ROW_BYTES);
    for (int i = 0; family == CANCELLING && i < 8 * ROW_BYTES / f.bits; i++)
        set_element(f, in, i, nearly_opposite(f, element_at(f, in + ROW_WORDS, i)));
    memcpy(out, in + ROW_WORDS, ROW_BYTES);
}

#define SPELLING(spelling, ...) spelling,
#define NAME(name) name,

static void run_row_writes()
{
    static const char *const global[] = {EACH_GLOBAL_REDUCTION(NAME)}, *const shared[] = {
                                                                           EACH_SHARED_REDUCTION(
                                                                               NAME)};
    for (size_t form = 0; form < sizeof global / sizeof *global; form++) {
        struct format f = type_from_end(global[form], 0);
        for (int family = 0; family < families_of(f); family++) {
            const char *name =
                begin("cp.reduce.async.bulk.global.", global[form], family_names[family]);
            fill_rows(f, (enum family)family);
            reduce_row<<<1, THREADS>>>(in, out, form);
            finish(name, 2 * ROW_BYTES, ROW_BYTES);
        }
    }
    static const char *const routes[] = {"cp.reduce.async.bulk.shared::cluster.", "red.async.",
                                         "st.async"};
    for (int route = BULK_REDUCTION; route <= ST_ASYNC; route++) {
        for (size_t form = 0; form < (route == ST_ASYNC ? 1 : sizeof shared / sizeof *shared);
             form++) {
            for (int family = EXACT; family <= WIDE; family++) {
                const char *name = begin(routes[route], route == ST_ASYNC ? "" : shared[form],
                                         family_names[family]);
                fill_rows(format_named("b32"), (enum family)family);
                send_row<<<2, ROW_WORDS>>>(in, out, (enum route)route, form);
                finish(name, 2 * ROW_BYTES, ROW_BYTES);
            }
        }
    }
}

/** A map of two dimensions. */
struct tensor {
    CUtensorMapDataType type;
    uint64_t sizes[2], stride;
    uint32_t box[2];
    CUtensorMapSwizzle swizzle;
};

static CUtensorMap map_of(const struct tensor &t, void *address)
{
    PFN_cuTensorMapEncodeTiled_v12000 encode;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, 0, NULL);
    const uint32_t steps[] = {1, 1};
    CUtensorMap map;
    if (encode(&map, t.type, 2, address, t.sizes, &t.stride, t.box, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, t.swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)) {
        fputs("a tensor map is refused\n", stderr);
        exit(1);
    }
    return map;
}

#define TYPE(name) CU_TENSOR_MAP_DATA_TYPE_##name

/** The box is swizzled, and overhangs the tensor by a row, and by 16 bytes or `short_by` more. */
static void run_box_reductions()
{
    static const char *const operations[] = {EACH_TENSOR_REDUCTION(NAME)};
    static const struct {
        CUtensorMapDataType type;
        const char *format, *note;
        unsigned operations; /* a set */
        int short_by;
    } kinds[] = {{TYPE(UINT32), "u32", "", 0xff},
                 {TYPE(INT32), "s32", "", 0x07},
                 {TYPE(UINT64), "u64", "", 0xe7},
                 {TYPE(INT64), "s64", "", 0x06},
                 {TYPE(FLOAT16), "f16", "", 0x07},
                 {TYPE(BFLOAT16), "bf16", "", 0x07},
                 {TYPE(FLOAT32), "f32", "", 1},
                 {TYPE(FLOAT32_FTZ), "f32", ".ftz", 1},
                 {TYPE(UINT32), "u32", " ending inside a chunk", 1, 8},
                 /* The manual does not list these, but a card has them. */
                 {TYPE(FLOAT64), "f64", "", 1},
                 {TYPE(TFLOAT32), "tf32", "", 1}};
    for (const auto &kind : kinds) {
        struct format f = format_named(kind.format);
        uint32_t bytes = f.bits / 8;
        CUtensorMap map = map_of({kind.type,
                                  {(112U - kind.short_by) / bytes, 16},
                                  128,
                                  {128 / bytes, 16},
                                  CU_TENSOR_MAP_SWIZZLE_128B},
                                 out);
        for (int form = 0; form < 8; form++) {
            for (int family = 0; kind.operations >> form & 1 && family < families_of(f); family++) {
                char detail[64];
                snprintf(detail, sizeof detail, "%s on %s%s", operations[form], kind.format,
                         kind.note);
                const char *name =
                    begin("cp.reduce.async.bulk.tensor.", detail, family_names[family]);
                fill_rows(f, (enum family)family);
                reduce_box<<<1, THREADS>>>(in, map, form);
                finish(name, 2 * ROW_BYTES, ROW_BYTES);
            }
        }
    }
}

static void run_edits()
{
    enum { TENSOR_BYTES = 40 * 208 };
    static const char *const edits[] = {EACH_EDIT(SPELLING)};
    CUtensorMap *on_device;
    cudaMalloc(&on_device, sizeof *on_device);
    for (size_t form = 0; form < sizeof edits / sizeof *edits; form++) {
        const char *name = begin("tensormap.replace", "", edits[form]);
        fill(format_named("b32"), WIDE, 0, in, TENSOR_BYTES);
        CUtensorMap map = map_of({TYPE(FLOAT16), {96, 40}, 208, {16, 8}}, in);
        if (strcmp(edits[form], "from zeros") == 0)
            memset(&map, 0, sizeof map);
        cudaMemcpy(on_device, &map, sizeof map, cudaMemcpyHostToDevice);
        load_through_edit<<<1, 32>>>(in, out, on_device, form);
        finish(name, TENSOR_BYTES, ROW_BYTES);
    }
    cudaFree(on_device);
}

int main(int argc, char **argv)
{
    folder = argc > 1 ? argv[1] : NULL;
    if (cudaMallocManaged(&in, BUFFER_BYTES) || cudaMallocManaged(&out, BUFFER_BYTES)) {
        fprintf(stderr, "There is no GPU to use: %s.\n", cudaGetErrorString(cudaGetLastError()));
        return 1;
    }
    static const char *const narrow[] = {EACH_MMA(SPELLING)}, *const wide[] = {EACH_F64(SPELLING)};
    static const char *const by_warpgroup[] = {EACH_WGMMA(SPELLING)};
    run_products(narrow, mma);
    run_products(wide, mma_f64);
    run_products(by_warpgroup, warpgroup_mma);
    run_f64_fragments();
    run_row_writes();
    run_edits();
    run_box_reductions();
    return 0;
}
