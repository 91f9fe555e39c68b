/**
 * @file
 * Unpacks the tensor-core records to one element a word.
 */
#include "tensor_records.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

const struct tensor_file tensor_files[TENSOR_FILES] = {
    {"mma_m16n8k16_f16_f32", F16, F32, 16},   {"mma_m16n8k16_f16_f16", F16, F16, 16},
    {"mma_m16n8k16_bf16_f32", BF16, F32, 16}, {"mma_m16n8k8_f16_f32", F16, F32, 8},
    {"mma_m16n8k8_tf32_f32", TF32, F32, 8},   {"wmma_m16n16k16_f16_f32", F16, F32, 16},
    {"wmma_m16n16k16_f16_f16", F16, F16, 16},
};

/** Reads into the low ends of zeroed words. Returns false if the file ends first. */
static bool read_elements(FILE *stream, enum type t, int count, uint32_t *words)
{
    for (int i = 0; i < count; i++)
        if (fread(&words[i], (size_t)size_of(t), 1, stream) != 1)
            return false;
    return true;
}

struct tensor_record *read_tensor_records(const struct tensor_file *file)
{
    char path[128];
    snprintf(path, sizeof path, "tests/data/tensor_core/%s.bin", file->name);
    FILE *stream = fopen(path, "rb");
    cr_assert_not_null(stream, "cannot open %s: run the tests from the repository's root", path);
    struct tensor_record *records = calloc(TENSOR_RECORDS, sizeof *records);
    cr_assert_not_null(records, "out of memory");
    for (int i = 0; i < TENSOR_RECORDS; i++) {
        bool whole = read_elements(stream, file->in, RECORD_M * file->k, records[i].a) &&
                     read_elements(stream, file->in, RECORD_N * file->k, records[i].b) &&
                     read_elements(stream, file->acc, RECORD_M * RECORD_N, records[i].c) &&
                     read_elements(stream, file->acc, RECORD_M * RECORD_N, records[i].d);
        cr_assert(whole, "%s ends in record %d", path, i);
    }
    cr_assert_eq(fgetc(stream), EOF, "%s has more than %d records", path, TENSOR_RECORDS);
    fclose(stream);
    return records;
}
