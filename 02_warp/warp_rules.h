/**
 * @file
 * What a warp operator asks of a policy.
 */
#pragma once
#include "warp_map.h"

/** Far above any side that fits, and low enough that no product of sizes overflows. */
enum { MAX_SIDE = 4096 };

/** The most shared memory that a policy may ask for. A smaller card may still refuse it. */
enum { MAX_SHARED_BYTES = H100_BLOCK_SHARED_BYTES };

/** Whether each side is from 1 to MAX_SIDE. */
TT_MAP bool is_tile(struct shape s)
{
    return min_of(s.m, min_of(s.n, s.k)) >= 1 && max_of(s.m, max_of(s.n, s.k)) <= MAX_SIDE;
}

/** The refusal of a shape that is no tile. */
TT_MAP struct refusal side_refusal(void)
{
    return refuse("each side of a tile must be from 1 to %d", MAX_SIDE, 0, 0);
}

/** Whether the hardware has an instruction for these types and this shape. */
TT_MAP struct refusal instruction_refusal(struct warp_policy p)
{
    struct shape s = p.instruction;
    bool half = p.in == F16 && (p.acc == F16 || p.acc == F32);
    if (p.op == SIMT && !(p.acc == F32 && (p.in == F32 || p.in == F16)) &&
        !(p.acc == F64 && p.in == F64))
        return refuse("SIMT sums f32 or f16 in f32, and f64 in f64", 0, 0, 0);
    if (p.op == WMMA && !half)
        return refuse("WMMA sums f16, in f16 or f32", 0, 0, 0);
    if (p.op == WMMA && !(s.k == 16 && s.m * s.n == 256 && (s.m == 8 || s.m == 16 || s.m == 32)))
        return refuse("WMMA has the shapes 16x16x16, 32x8x16 and 8x32x16, not %dx%dx%d", s.m, s.n,
                      s.k);
    if (p.op == MMA && !half && !(p.acc == F32 && (p.in == BF16 || p.in == TF32)) &&
        !(p.acc == S32 && p.in == S8) && !(p.acc == F64 && p.in == F64))
        return refuse("mma.sync sums f16 in f16 or f32, bf16 and tf32 in f32, s8 in s32, and f64 "
                      "in f64",
                      0, 0, 0);
    return accept_policy();
}

/** Whether the operator can read one operand as it lies in shared memory. */
TT_MAP struct refusal operand_refusal(struct warp_policy p, enum operand x)
{
    struct shared_tile t = lone_tile(p, x);
    int vector = p.op == SIMT ? simt_vector(p, x) : MAX_VECTOR_BYTES / size_of(p.in);
    if (t.pad > BANK_ROW_BYTES || t.pad % vector != 0)
        return refuse("a lane reads %d elements at once, so padding must be a multiple of that "
                      "from 0 to %d, not %d",
                      vector, BANK_ROW_BYTES, t.pad);
    if (t.swizzled && (p.op != MMA || t.pad != 0))
        return refuse("the swizzle is for mma.sync, in place of padding: set swizzle=0, or both "
                      "paddings to 0",
                      0, 0, 0);
    if (uses_ldmatrix(p) && t.layout != ROW_MAJOR && size_of(p.in) != 2)
        return refuse("ldmatrix transposes nothing but 16-bit elements: tf32 and s8 need a "
                      "row-major A and a column-major B",
                      0, 0, 0);
    if (p.op == WMMA && t.layout != ROW_MAJOR && rows_of(x, p.instruction) == 8)
        return refuse("WMMA reads from multiples of 32 bytes, so the operand with 8 rows must have "
                      "k contiguous",
                      0, 0, 0);
    if (fragment_count(p, x) * size_of(p.in) > 4 * MAX_WORDS)
        return refuse("a fragment would not fit in a thread's registers: shrink the warp tile", 0,
                      0, 0);
    return accept_policy();
}

/** Why a warp cannot run this policy, if it cannot. */
TT_MAP struct refusal warp_refusal(struct warp_policy p)
{
    if (!is_tile(p.tile))
        return side_refusal();
    if (instruction_refusal(p).why)
        return instruction_refusal(p);
    struct shape unit = instruction_shape(p);
    if (!divides(unit.m, p.tile.m) || !divides(unit.n, p.tile.n) || !divides(unit.k, p.tile.k))
        return refuse("the warp tile must be a multiple of %dx%dx%d, which this operator "
                      "multiplies at once",
                      unit.m, unit.n, unit.k);
    if (accumulator_count(p) * size_of(p.acc) >= 4 * MAX_WORDS)
        return refuse("the warp tile needs %d registers a thread for its sums, and a thread has "
                      "%d: shrink it",
                      accumulator_count(p) * size_of(p.acc) / 4, MAX_WORDS - 1, 0);
    if (operand_refusal(p, OPERAND_A).why)
        return operand_refusal(p, OPERAND_A);
    if (operand_refusal(p, OPERAND_B).why)
        return operand_refusal(p, OPERAND_B);
    if (lone_warp_bytes(p) > MAX_SHARED_BYTES)
        return refuse("one warp's operands need %d bytes of shared memory, and a block has %d",
                      lone_warp_bytes(p), MAX_SHARED_BYTES, 0);
    return accept_policy();
}
