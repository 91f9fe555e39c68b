/**
 * @file
 * st.async, red.async, bulk reductions and changes to tensor maps. Each gives what the PTX manual
 * says, and each mistake with one gets its finding.
 */
#include "../../common/formats.h"
#include "../hopper/tensor_map.h"
#include "kernels/async_mistakes.h"
#include "rig.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static void start(void) { emu_configure(&(struct emu_options){.quiet = true, .profile = true}); }

TestSuite(async, .init = start, .timeout = 60);

static const struct trial swap_words = {"swap_words", 2, 64, .cluster = 2};
static const struct trial gather_sums = {"gather_sums", 4, 64, .cluster = 4};
static const struct trial add_rows = {.kernel = "add_rows", 3, 64};
static const struct trial edit_map = {.kernel = "edit_map", 1, 64};

/** As attempt(), but `out` starts as ones. add_rows gets just its 64 words of it. */
static enum emu_status run(const struct trial *t, enum async_mistake mistake)
{
    int32_t counting[IN_WORDS];
    for (int i = 0; i < IN_WORDS; i++)
        counting[i] = i, out[i] = 1;
    size_t bytes = t == &add_rows ? 64 * sizeof *out : sizeof counting;
    void *in = on_device(counting, sizeof counting);
    void *results =
        mistake == UNSET_TARGET ? emu_allocate(EMU_DEVICE, bytes) : on_device(out, bytes);
    use_kernels("async");
    enum emu_status status = launch(t, (void *[]){&results, &in, &mistake});
    cr_assert(emu_copy(out, results, bytes) && emu_free(results) && emu_free(in));
    return status;
}

static void run_right(const struct trial *t)
{
    cr_assert(run(t, ALL_IS_WELL) == EMU_OK && emu_finding_count() == 0, "%s", findings_text());
}

Test(async, st_async_reaches_the_other_block)
{
    run_right(&swap_words);
    for (int i = 0; i < 128; i++)
        cr_assert_eq(out[i], 127 - i + 1000 * (2 * (i % 64) + 3), "thread %d", i);
}

Test(async, reductions_meet_in_one_block)
{
    run_right(&gather_sums);
    for (int t = 0; t < 64; t++)
        cr_assert(out[t] == 5 + 64 + 128 + 192 + 3 * t && out[64 + t] == 7 + 3 * 63 * 32, "%d", t);
}

Test(async, bulk_reductions_meet_in_global_memory_and_count_as_traffic)
{
    run_right(&add_rows);
    for (int t = 0; t < 64; t++)
        cr_assert_eq(out[t], 1 + 2 * (64 + 128 + 3 * t));
    cr_expect_eq(emu_profile(0)->total.global_bytes, 3 * (256 + 2 * 256));
}

Test(async, a_kernel_builds_a_map_and_then_moves_it)
{
    run_right(&edit_map);
    for (int i = 0; i < 1024; i++) /* the box's second row falls outside the tensor */
        cr_assert_eq(out[i], i >= 15 * 32 && i < 15 * 32 + 8 ? 1 + 3 * 32 + 4 + i % 32 : 1, "%d",
                     i);
}

/** Whether a finding cites a marked line of async.cu. */
static bool cites(const struct emu_finding *f, const char *kernel, const char *mark)
{
    /* The mark ends its statement, which may have begun a few lines before. */
    int last = marked_line("async", kernel, mark);
    for (int i = 0; i < f->location_count; i++)
        if (strstr(f->locations[i].file, "async.cu") && f->locations[i].line <= last &&
            f->locations[i].line > last - 5)
            return true;
    return false;
}

Test(async, each_mistake_gets_its_finding)
{
    static const struct {
        const struct trial *trial;
        enum async_mistake mistake;
        enum emu_kind kind;
        const char *words, *mark;
    } cases[] = {
        {&swap_words, BARRIER_FOR_WAIT, EMU_RACE, "only its mbarrier completes", "read"},
        {&swap_words, GROUP_FOR_WAIT, EMU_RACE, "may still be in flight", "read"},
        {&swap_words, OTHER_MBARRIER, EMU_RACE, "may still be in flight", "store"},
        {&swap_words, OWN_MBARRIER, EMU_OUT_OF_BOUNDS, "an mbarrier in rank", "store"},
        {&swap_words, PAST_THE_ARRAY, EMU_OUT_OF_BOUNDS, "shared", "store"},
        {&swap_words, UNSET_VALUE, EMU_UNINITIALIZED, "never written", "load"},
        {&gather_sums, BARRIER_FOR_WAIT, EMU_RACE, "of block 3 may still be in flight", "add"},
        {&gather_sums, UNSET_TARGET, EMU_UNINITIALIZED, "never written", "row"},
        {&add_rows, UNSET_VALUE, EMU_UNINITIALIZED, "reaches a bulk reduction", "add"},
        {&add_rows, UNSET_TARGET, EMU_UNINITIALIZED, "reaches a bulk reduction", "add"},
        {&add_rows, PAST_THE_ARRAY, EMU_OUT_OF_BOUNDS, "256-byte allocation", "add"},
        {&add_rows, READS_THE_SUM, EMU_RACE, "may still be writing", "read"},
        {&add_rows, PLAIN_STORE, EMU_RACE, "may still be writing", "add"},
        {&add_rows, REUSES_TILE, EMU_RACE, "may still be reading", "reuse"},
        {&add_rows, UNFENCED_TILE, EMU_RACE, "no proxy fence", "write"},
        {&edit_map, NO_RELEASE, EMU_RACE, "no fence has released", "move"},
        {&edit_map, NO_ACQUIRE, EMU_RACE, "has not acquired", "move"},
        {&edit_map, NO_ACQUIRE, EMU_RACE, "fences tensor maps", "add"}, /* among its last events */
        {&edit_map, OTHER_WARP, EMU_RACE, "nothing orders the two", NULL},
        {&edit_map, TWO_EDITORS, EMU_RACE, "'draft'", "fill"},
        {&edit_map, WIDE_BOX, EMU_OUT_OF_BOUNDS, "boxDim[1] is 257", NULL},
        {&edit_map, BYTE_TENSOR, EMU_OUT_OF_BOUNDS, "does not have that operation", "add"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run(cases[i].trial, cases[i].mistake);
        const struct emu_finding *f = emu_finding_count() ? emu_finding(0) : NULL;
        cr_expect(f && f->kind == cases[i].kind && strstr(findings_text(), cases[i].words) &&
                      (!cases[i].mark || cites(f, cases[i].trial->kernel, cases[i].mark)),
                  "case %zu:\n%s", i, findings_text());
    }
}

/** Reduces 16 bytes, all of whose elements are `b`, into 16 whose elements are `a`. */
static uint64_t reduce(const char *form, int tensor_type, size_t bytes, uint64_t a, uint64_t b)
{
    char *ptx;
    cr_assert(
        asprintf(&ptx,
                 ".version 8.0 .target sm_90 .address_size 64 .entry k(.param .u64 p) {"
                 ".reg .b64 %%m, %%x, %%y; .shared .align 128 .b8 s[16]; ld.param.u64 %%m, [p];"
                 "ld.global.v2.b64 {%%x, %%y}, [%%m+144]; st.shared.v2.b64 [s], {%%x, %%y};"
                 "fence.proxy.async; cp.reduce.async.bulk%s.global.shared::cta.bulk_group.%s %s;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; ret; }",
                 tensor_type < 0 ? "" : ".tensor.1d", form,
                 tensor_type < 0 ? "[%m+128], [s], 16" : "[%m, {0}], [s]") > 0);
    use_ptx(ptx);
    free(ptx);
    uint8_t memory[TENSOR_MAP_BYTES + 32] = {0}, *copy = emu_allocate(EMU_DEVICE, sizeof memory);
    for (size_t i = 0; i < 32; i += bytes)
        memcpy(memory + TENSOR_MAP_BYTES + i, i < 16 ? &a : &b, bytes);
    if (tensor_type >= 0)
        cr_assert_null(emu_encode_tensor_map(
            memory, tensor_type, 1, copy + TENSOR_MAP_BYTES, (uint64_t[]){16 / bytes},
            (uint64_t[]){0}, (uint32_t[]){16 / (uint32_t)bytes}, (uint32_t[]){1}, 0, 0, 0, 0));
    cr_assert(emu_copy(copy, memory, sizeof memory));
    cr_assert_eq(launch(&(struct trial){"k", 1, .threads = 1}, (void *[]){&copy}), EMU_OK, "%s",
                 findings_text());
    uint64_t last = 0;
    cr_assert(emu_copy(&last, copy + TENSOR_MAP_BYTES + 16 - bytes, bytes) && emu_free(copy));
    return last;
}

Test(async, each_bulk_reduction_follows_its_type)
{
    const uint64_t minus_1 = UINT64_MAX, high = UINT64_C(1) << 32;
    const struct {
        const char *operation, *type;
        enum tensor_type tensor;
        size_t bytes;
        uint64_t a, b, result;
    } cases[] = {
        {"add", "u32", TENSOR_U32, 4, 0xffffffff, 3, 2},
        {"add", "u64", TENSOR_U64, 8, 0xffffffff, 1, high},
        {"add", "f32", TENSOR_F32, 4, bits_of(F32, 1.5), bits_of(F32, -4), bits_of(F32, -2.5)},
        {"add", "f32", TENSOR_F32, 4, 1, 2, 3}, /* an H100 keeps subnormals, despite the manual */
        {"add", "f64", TENSOR_F64, 8, bits_of(F64, 1), bits_of(F64, 0x1p-52), bits_of(F64, 1) + 1},
        {"add", "noftz.f16", TENSOR_F16, 2, 1, 2, 3},
        {"add", "noftz.bf16", TENSOR_BF16, 2, bits_of(BF16, 256), bits_of(BF16, 3),
         bits_of(BF16, 260)},
        {"min", "s32", TENSOR_S32, 4, 1, 0xffffffff, 0xffffffff},
        {"min", "u32", TENSOR_U32, 4, 1, 0xffffffff, 1},
        {"max", "s64", TENSOR_S64, 8, minus_1, high, high},
        {"max", "u64", TENSOR_U64, 8, minus_1, high, minus_1},
        {"min", "f16", TENSOR_F16, 2, 0xbc00, 0xc000, 0xc000},
        {"max", "bf16", TENSOR_BF16, 2, 0xc000, 0xbf80, 0xbf80},
        {"inc", "u32", TENSOR_U32, 4, 7, 7, 0},
        {"dec", "u32", TENSOR_U32, 4, 0, 7, 7},
        {"and", "b32", TENSOR_U32, 4, 12, 10, 8},
        {"or", "b64", TENSOR_U64, 8, high + 12, 10, high + 14},
        {"xor", "b32", TENSOR_S32, 4, 12, 10, 6},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char form[32];
        snprintf(form, sizeof form, "%s.%s", cases[i].operation, cases[i].type);
        cr_expect_eq(reduce(form, -1, cases[i].bytes, cases[i].a, cases[i].b), cases[i].result,
                     "%s", form);
        cr_expect_eq(reduce(cases[i].operation, (int)cases[i].tensor, cases[i].bytes, cases[i].a,
                            cases[i].b),
                     cases[i].result, "%s on a tensor", form);
    }
    cr_expect_eq(reduce("add", TENSOR_F32_FTZ, 4, 1, 2), 0, "this type of tensor flushes them");
}
