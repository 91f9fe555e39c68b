/**
 * @file
 * What each suite multiplies.
 */
#include "parts.h"

#include "../../../host/words.h"
#include "../../../os/process.h"

/** A model's weights, as N x K. Q, K and V are one matrix, and so are the gate and the up. */
struct model {
    const char *name;
    int layers[4][2];
};

/** The cost model's constants were fitted to these... */
static const struct model tuned_models[] = {
    {"Llama_3.1_8B", {{6144, 4096}, {4096, 4096}, {28672, 4096}, {4096, 14336}}},
    {"Llama_3.1_70B", {{10240, 8192}, {8192, 8192}, {57344, 8192}, {8192, 28672}}},
    {"Qwen2.5_7B", {{4608, 3584}, {3584, 3584}, {37888, 3584}, {3584, 18944}}},
    {0}};
static const int tuned_tokens[] = {1,   7,   16,  32,  49,   64,   100,  128,  129,  200,
                                   256, 333, 512, 777, 1024, 1500, 2048, 3001, 4096, 0};

/** ...and must never be fitted to these, which show how it does on shapes that it has not seen. */
static const struct model held_out_models[] = {
    {"Mistral_NeMo_12B", {{6144, 5120}, {28672, 5120}, {5120, 14336}}},
    {"DeepSeek-V3", {{2112, 7168}, {24576, 1536}, {7168, 2048}}},
    {"Phi-3_mini", {{9216, 3072}, {16384, 3072}, {3072, 8192}}},
    {"Gemma_2_2B", {{4096, 2304}, {18432, 2304}, {2304, 9216}}},
    {"Qwen2.5_0.5B", {{1152, 896}, {9728, 896}, {896, 4864}}},
    {"GPT-2", {{2304, 768}, {768, 3072}, {50304, 768}}}, /* its vocabulary, padded as is usual */
    {0}};
static const int held_out_tokens[] = {1,   4,   13,   24,   48,   77,   128, 160,
                                      300, 640, 1000, 1777, 2560, 4096, 0};

static void write_layers(FILE *jobs, const struct model *models, const int *tokens,
                         enum method method)
{
    for (const struct model *model = models; model->name; model++) {
        for (int i = 0; i < 4 && model->layers[i][0]; i++) {
            int n = model->layers[i][0], k = model->layers[i][1];
            for (const int *m = tokens; *m; m++)
                fprintf(jobs, "bf16 bf16 rc %dx%dx%d NAME=%s/%dx%d TIMING=%s\n", *m, n, k,
                        model->name, n, k, method_names[method]);
        }
    }
}

static void write_tuned(FILE *jobs)
{
    write_layers(jobs, tuned_models, tuned_tokens, BACK_TO_BACK);
}

static void write_isolated(FILE *jobs) { write_layers(jobs, tuned_models, tuned_tokens, ISOLATED); }

static void write_held_out(FILE *jobs)
{
    write_layers(jobs, held_out_models, held_out_tokens, BACK_TO_BACK);
}

static void write_cubes(FILE *jobs, const char *type, const char *name, const int *sides)
{
    for (const int *s = sides; *s; s++)
        fprintf(jobs, "%s %s rr %dx%dx%d NAME=%s/%s\n", type, type, *s, *s, *s, type, name);
}

/** An odd side leaves rows unaligned, which rules out vector loads and the TMA. */
static void write_squares(FILE *jobs)
{
    static const int round[] = {256,  384,  512,  640,  768,  1000, 1024, 1280, 1536, 1792, 2000,
                                2048, 2304, 2560, 3000, 3072, 3584, 4096, 5000, 6000, 0};
    static const int odd[] = {257, 383, 511, 777, 1023, 1535, 2049, 3001, 4097, 5999, 0};
    for (const char *const *type = LIST("f16", "f32"); *type; type++) {
        write_cubes(jobs, *type, "round", round);
        write_cubes(jobs, *type, "odd", odd);
    }
}

/** A few small products leave most of the GPU idle. Many fill it: as many as fill 4096 x 4096. */
static void write_batches(FILE *jobs)
{
    enum { FEW = 8, ELEMENTS = 4096 * 4096 };
    static const int sides[] = {64, 96, 128, 160, 192, 256, 384, 512, 768, 1024, 0};
    for (const char *const *type = LIST("f16", "f32"); *type; type++)
        for (int many = 0; many < 2; many++)
            for (const int *s = sides; *s; s++)
                fprintf(jobs, "%s %s rr %dx%dx%d BATCH=%d NAME=%s/%s\n", *type, *type, *s, *s, *s,
                        many ? ELEMENTS / (*s * *s) : FEW, *type, many ? "many" : "eight");
}

static void write_types(FILE *jobs)
{
    fputs("tf32 f32 rc 4096x4096x4096 NAME=tf32/K-major\n"
          "tf32 f32 rr 4096x4096x4096 NAME=tf32/row-major\n"
          "s8 s32 rc 4096x4096x4096 NAME=s8/K-major\n"
          "s8 s32 rr 4096x4096x4096 NAME=s8/row-major\n"
          "e4m3 bf16 rc 4096x4096x4096 FP8=fast NAME=fp8/fast\n"
          "e4m3 bf16 rc 4096x4096x4096 FP8=promoted NAME=fp8/promoted\n"
          "e4m3 bf16 rc 4096x4096x4096 FP8=blocks NAME=fp8/block_scales\n"
          "f64 f64 rc 4096x4096x4096 NAME=f64/K-major\n"
          "f64 f64 rr 4096x4096x4096 NAME=f64/row-major\n",
          jobs);
}

static void write_host(FILE *jobs)
{
    fputs("bf16 bf16 rc 2048x2048x2048 TIMING=host SLICES=1 NAME=whole_K/bf16\n"
          "bf16 bf16 rc 128x128x65536 TIMING=host NAME=split_K/bf16\n"
          "bf16 bf16 rc 16x4096x4096 TIMING=host NAME=one_layer/bf16\n"
          "f32 f32 rr 1024x1024x1024 TIMING=host SLICES=1 NAME=whole_K/f32\n"
          "f32 f32 rr 128x128x65536 TIMING=host NAME=split_K/f32\n",
          jobs);
}

const struct part suite_parts[] = {
    {"llm", "Layers of language models, in bf16, by N x K", "M", write_tuned},
    {"llm-isolated", "Layers of language models, each call alone", "M", write_isolated},
    {"llm-held-out", "Layers of models that the cost model was not fitted to", "M", write_held_out},
    {"squares", "Squares", "M = N = K", write_squares},
    {"batches", "Strided batches", "M = N = K", write_batches},
    {"types", "Other types", NULL, write_types},
    {"host", "The host's time for one call", NULL, write_host},
    {0}};

bool add_part_tasks(struct tasks *tasks, const struct part *part, struct error *error)
{
    char *text = NULL;
    size_t bytes;
    FILE *jobs = open_memstream(&text, &bytes);
    if (!jobs)
        return out_of_memory(error);
    part->write(jobs);
    fclose(jobs);
    return parse_tasks(tasks, kept(text), error);
}
