/**
 * @file
 * Reads the H100's tensor-core records, which tests/data/README.md describes.
 */
#pragma once
#include "../../common/types.h"

enum {
    TENSOR_FILES = 7,
    TENSOR_RECORDS = 256, /**< in each file */
    RECORD_M = 16,
    RECORD_N = 8,
    RECORD_MAX_K = 16,
};

/** One instruction's file. */
struct tensor_file {
    const char *name; /**< such as "mma_m16n8k16_f16_f32" */
    enum type in, acc;
    int k;
};

/** d = c + a * b as the card gave it, laid out for tensor_core_step(), with the file's k. */
struct tensor_record {
    uint32_t a[RECORD_M * RECORD_MAX_K]; /**< indexed [m][k] */
    uint32_t b[RECORD_N * RECORD_MAX_K]; /**< indexed [n][k] */
    uint32_t c[RECORD_M * RECORD_N];     /**< indexed [m][n] */
    uint32_t d[RECORD_M * RECORD_N];     /**< indexed [m][n] */
};

/** Every file: five of mma.sync, then two of WMMA. */
extern const struct tensor_file tensor_files[TENSOR_FILES];

/** A file's TENSOR_RECORDS records, for the caller to free. Fails the test if it cannot. */
struct tensor_record *read_tensor_records(const struct tensor_file *file);
