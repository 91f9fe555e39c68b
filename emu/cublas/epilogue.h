/**
 * @file
 * What cuBLASLt does with finished sums. In its manual's terms:
 *
 *     x = alpha * scale_A * scale_B * sum + beta * scale_C * C + bias
 *     y = f(x),    D = scale_D * y,    Aux = scale_Aux * x
 *
 * In a backward pass, y is x times the slope of f at the Aux that the forward pass left.
 */
#pragma once
#include "operands.h"

/** The bits that make up a cublasLtEpilogue_t. */
enum epilogue_part {
    WITH_RELU = 2,
    WITH_BIAS = 4,
    WITH_RELU_SLOPE = 8,
    WITH_ROW_SUMS_OF_D = 16,
    WITH_GELU = 32,
    WITH_GELU_SLOPE = 64,
    WITH_AUX = 128,
    WITH_ROW_SUMS_OF_A = 256,
    WITH_COLUMN_SUMS_OF_B = 512,
    WITH_SLOPE = WITH_RELU_SLOPE | WITH_GELU_SLOPE,
    WITH_MASK = WITH_RELU | WITH_RELU_SLOPE, /**< any Aux is then a bit for each element */
    WITH_FUNCTION = WITH_RELU | WITH_GELU | WITH_SLOPE,
    WITH_SUMS_OF_INPUT = WITH_ROW_SUMS_OF_A | WITH_COLUMN_SUMS_OF_B,
    WITH_BIAS_GRADIENT = WITH_ROW_SUMS_OF_D | WITH_SUMS_OF_INPUT,
};

/** An operand that the call does not use is empty. */
struct epilogue {
    unsigned parts; /**< a cublasLtEpilogue_t; 0 for cuBLAS's own calls, which have none */
    struct factor a_scale, b_scale, c_scale, d_scale, aux_scale, bias;
    struct blas_operand aux, bias_gradient;
    struct blas_operand d_amax, aux_amax; /**< the greatest |y| and |x|, over the whole batch */
};

/** One with no operands yet. A bias of -0 changes no sum. */
static inline struct epilogue empty_epilogue(unsigned parts)
{
    return (struct epilogue){parts, .bias.value = -0.0};
}

/** A member of the batch, on the host. */
struct member {
    struct staged a, b, c, d, alpha, beta;
    struct matrix sums;
};

/** The greatest magnitudes so far. */
struct maxima {
    double d, aux;
};

/** Fills in the member's D, rounding to the type `t` on the way, and writes the other outputs. */
void apply_epilogue(struct staging *s, const struct epilogue *e, enum type t,
                    const struct member *m, struct maxima *greatest);
