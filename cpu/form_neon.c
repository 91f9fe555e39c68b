/**
 * @file
 * The NEON form: 32 registers of 16 bytes.
 */
#include "forms.h"

#ifdef __aarch64__

/* gcc moves loads ahead before it allocates registers, and then has too few for the sums. */
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns")
#endif
#include <arm_neon.h>

#define TARGET
enum { VECTOR_BYTES = 16, TILE_VECTORS = 4 };

#include "vector_direct.h"
#include "vector_kernel.h"
#include "vector_output.h"
#include "vector_step.h"

SPECIALISED floats fused_f32(floats a, floats b, floats c) { return vfmaq_f32(c, a, b); }

SPECIALISED doubles fused_f64(doubles a, doubles b, doubles c) { return vfmaq_f64(c, a, b); }

SPECIALISED ints greater(ints a, ints b) { return vmaxq_s32(a, b); }

SPECIALISED floats from_halves(words w) { return vcvt_f32_f16(vreinterpret_f16_u16(vmovn_u32(w))); }

SPECIALISED words to_halves(floats x) { return vmovl_u16(vreinterpret_u16_f16(vcvt_f16_f32(x))); }

/** Every 64-bit Arm processor that runs Linux has it. */
static bool has_neon(void) { return true; }

/* At a depth of 256, a panel of B fills half of a 32 KiB L1. */
const struct form neon_form = {.name = "NEON",
                               .is_present = has_neon,
                               .f32 = {multiply_f32, combine_f32, direct_f32,
                                       .tile = {TILE_ROWS, 16, 256}, .unit = 4, .grain = 1 << 19},
                               .f64 = {multiply_f64, combine_f64, direct_f64,
                                       .tile = {TILE_ROWS, 8, 256}, .unit = 2, .grain = 1 << 18},
                               .tensor_step = step_in_vectors};
#endif
