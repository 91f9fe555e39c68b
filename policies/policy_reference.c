/**
 * @file
 * What the float64 reference must know of a policy.
 */
#include "policy_reference.h"

#include "../common/host_matrix.h"

#include <math.h>

struct reference_problem product_reference(struct policy p, struct matrix a, struct matrix b)
{
    /* A tensor core rounds an f16 sum once for 16 products. A lone product loses up to 3u there. */
    int steps =
        p.block.warp.op != SIMT && p.block.warp.acc == F16 ? ceil_div(a.columns, 16) : a.columns;
    return (struct reference_problem){.a = a,
                                      .b = b,
                                      .alpha = 1,
                                      .low = -INFINITY,
                                      .high = INFINITY,
                                      .acc = p.block.warp.acc,
                                      .compute = p.block.warp.acc,
                                      .out = p.block.warp.acc,
                                      .roundings = steps + 1 + p.block.tile.k / p.block.warp.tile.k,
                                      .promoted_k = p.promote ? p.block.tile.k : 0};
}

static double scalar_value(enum type t, struct scalar x)
{
    return value_of(t, x.pointer ? element_get(t, x.pointer, 0) : x.bits);
}

static double tensor_scale(struct matrix m) { return m.data ? matrix_value(m, at(0, 0)) : 1; }

struct reference_problem gemm_reference(struct policy p, struct problem q, int slices)
{
    struct reference_problem r = product_reference(p, q.a, q.b);
    r.roundings += slices;
    r.out = p.epilogue.out;
    if (p.scales == BLOCK_SCALES)
        r.scale_a = q.scale_a, r.scale_b = q.scale_b;
    if (p.epilogue.output == CONVERT)
        return r;
    r.compute = p.epilogue.compute;
    r.alpha = scalar_value(p.epilogue.compute, q.alpha);
    if (p.scales == TENSOR_SCALES && r.alpha != 0) {
        r.alpha *= tensor_scale(q.scale_a) * tensor_scale(q.scale_b);
        r.roundings += 2;
    }
    r.beta = scalar_value(p.epilogue.compute, q.beta);
    r.c = q.c;
    if (p.epilogue.bias)
        r.bias = q.bias;
    if (p.epilogue.output == RELU)
        r.low = value_of(p.epilogue.compute, q.threshold);
    if (p.epilogue.output == CLAMP)
        r.low = integer_min(p.epilogue.out), r.high = integer_max(p.epilogue.out);
    return r;
}
