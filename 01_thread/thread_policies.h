/**
 * @file
 * This layer's named policies. Three letters give the layouts of A, B and C: r for rows, c for
 * columns. Sides are mostly unequal, since a square hides a swapped index.
 */
#pragma once
#include "thread_policy.h"

/* clang-format off */

/** The first is what a lane of the SIMT operator runs. A policy with no name ends the table. */
TT_CONST struct thread_policy thread_policies[] = {
    {"f32_crr",          {8, 8, 1}, F32, F32, COLUMN_MAJOR, ROW_MAJOR,    ROW_MAJOR,    false},
    {"f32_rrr",          {3, 2, 4}, F32, F32, ROW_MAJOR,    ROW_MAJOR,    ROW_MAJOR,    false},
    {"f32_rrc",          {2, 3, 5}, F32, F32, ROW_MAJOR,    ROW_MAJOR,    COLUMN_MAJOR, false},
    {"f32_rcr",          {4, 5, 2}, F32, F32, ROW_MAJOR,    COLUMN_MAJOR, ROW_MAJOR,    false},
    {"f32_rcc",          {5, 4, 3}, F32, F32, ROW_MAJOR,    COLUMN_MAJOR, COLUMN_MAJOR, false},
    {"f32_crc",          {7, 2, 3}, F32, F32, COLUMN_MAJOR, ROW_MAJOR,    COLUMN_MAJOR, false},
    {"f32_ccr",          {2, 7, 4}, F32, F32, COLUMN_MAJOR, COLUMN_MAJOR, ROW_MAJOR,    false},
    {"f32_ccc",          {6, 3, 2}, F32, F32, COLUMN_MAJOR, COLUMN_MAJOR, COLUMN_MAJOR, false},
    {"f64",              {4, 3, 2}, F64, F64, COLUMN_MAJOR, ROW_MAJOR,    ROW_MAJOR,    false},
    {"f16_in_f32",       {5, 4, 3}, F16, F32, COLUMN_MAJOR, ROW_MAJOR,    ROW_MAJOR,    false},
    {"half2_outer_r",    {3, 4, 2}, F16, F16, COLUMN_MAJOR, ROW_MAJOR,    ROW_MAJOR,    false},
    {"half2_outer_c",    {4, 3, 2}, F16, F16, COLUMN_MAJOR, ROW_MAJOR,    COLUMN_MAJOR, false},
    {"half2_inner",      {2, 3, 8}, F16, F16, ROW_MAJOR,    COLUMN_MAJOR, ROW_MAJOR,    false},
    {"half_generic",     {3, 5, 3}, F16, F16, ROW_MAJOR,    ROW_MAJOR,    ROW_MAJOR,    false},
    {"dp4a",             {3, 4, 8}, S8,  S32, ROW_MAJOR,    COLUMN_MAJOR, ROW_MAJOR,    false},
    {"dp4a_interleaved", {4, 3, 8}, S8,  S32, ROW_MAJOR,    COLUMN_MAJOR, COLUMN_MAJOR, true},
    {NULL,               {0, 0, 0}, F32, F32, ROW_MAJOR,    ROW_MAJOR,    ROW_MAJOR,    false}};

/* clang-format on */
