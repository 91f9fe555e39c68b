/**
 * @file
 * What the layers' demo programs share: small f32 matrices that host and GPU can both reach.
 * The demos are for the default policies; `make check-layer` is what runs all the others.
 */
#pragma once
#include "matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/** Ends the program if a CUDA call, or a launch before it, has failed. */
static inline void demo_check(cudaError_t status)
{
    status = status != cudaSuccess ? status : cudaGetLastError();
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

/** A matrix of zeros, which lasts until the program ends. */
static inline struct matrix demo_matrix(enum layout layout, int rows, int columns)
{
    struct matrix m = dense_matrix(NULL, F32, layout, rows, columns);
    size_t bytes = sizeof(float) * rows * columns;
    demo_check(cudaMallocManaged(&m.data, bytes));
    memset(m.data, 0, bytes);
    return m;
}

/** One of its elements. */
static inline float *demo_element(struct matrix m, int row, int column)
{
    return (float *)address_of(m, at(row, column));
}

/** The bits of an f32. */
static inline uint64_t demo_bits(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/** Makes (A * B)(i, j) equal to 1000 * i + j, so that each sum says where it belongs. */
static inline void demo_label_product(struct matrix a, struct matrix b)
{
    int last = a.columns - 1;
    for (int i = 0; i < a.rows; i++)
        *demo_element(a, i, 0) = 1000.0F * (float)i, *demo_element(a, i, last) = 1;
    for (int j = 0; j < b.columns; j++)
        *demo_element(b, 0, j) = 1, *demo_element(b, last, j) = (float)j;
}

/** Prints a row of such sums, so many to a line. */
static inline void demo_print_row(const char *title, struct matrix m, int row, int per_line)
{
    printf("%s, as 1000 * row + column:\n", title);
    for (int j = 0; j < m.columns; j++)
        printf("%7g%s", *demo_element(m, row, j), (j + 1) % per_line ? "" : "\n");
}
