/**
 * @file
 * A check that cannot fail shows nothing. This plants faults in a copy of the source, one at a
 * time, in each layer's kernel, twin and index maps, and expects `make check-layer` to report each.
 */
#include "../os/files.h"
#include "run/command.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fault {
    const char *file, *right, *wrong; /**< the first `right` in the file becomes `wrong` */
    const char *check;                /**< check-layer's arguments */
    const char *report;               /**< a part of what it must say */
};

/* clang-format off */
static const struct fault faults[] = {
    /* Rounding twice is within the error bound: it takes the twin to see it. */
    {"01_thread/mma_generic.cuh", "multiply_add(p.acc, x, y, sum)", "add(p.acc, multiply(p.acc, x, y), sum)",
     "1 POLICY=f32_crr CASE=ragged", "in register"},
    {"01_thread/mma_dp4a.cuh", "k += 4", "k += 8", "1 POLICY=dp4a CASE=ragged", "registers(0, 0): the twin has"},
    {"01_thread/thread_twin.c", "halves[k % 2] =", "halves[0] =", "1 POLICY=half2_inner CASE=ragged", "float64 reference"},

    {"02_warp/mma.cuh", "t.layout != ROW_MAJOR", "false", "2 POLICY=mma_f16 CASE=ragged", "B's fragments("},
    {"02_warp/kernel.cu", "__syncwarp(); /* read", "/* read", "2 POLICY=simt_f32 CASE=padded", "error: race:"},
    {"02_warp/simt.cuh", "i * vector), 0)", "0), 0)", "2 POLICY=simt_f32 CASE=padded", "should have A("},
    {"02_warp/mma_twin.c", "transpose ? at(", "!transpose ? at(", "2 POLICY=mma_f16 CASE=ragged", "float64 reference"},
    {"02_warp/mma_twin.c", "piece < 2", "piece < 1", "2 POLICY=mma_f16_narrow CASE=padded", "float64 reference"},

    {"03_threadblock/double_buffered.cuh", "__syncthreads();\n", "\n", "3 POLICY=simt_f32 CASE=padded", "from double_buffered.cuh:"},
    {"03_threadblock/multistage.cuh", "cp_async_wait(p.stages - 2);\n", "cp_async_wait(p.stages - 1);\n",
     "3 POLICY=mma_f16_relu_cr CASE=ragged", "error: race:"},
    {"03_threadblock/tile_copy.cuh", "if (inside(from, delta))", "", "3 POLICY=simt_f32_plain CASE=ragged",
     "\n    common/memory.cuh:"},
    {"03_threadblock/mainloop_twin.c", "writing = reading;", "", "3 POLICY=mma_f16_relu_cr CASE=deep", "float64 reference"},
    /* With one stage in place of two, the sums are still right: it takes the kernel to see it. */
    {"03_threadblock/mainloop_twin.c", "stage ^= 1;", "", "3 POLICY=simt_f32 CASE=padded", "shared memory(0, "},

    {"04_epilogue/exchange.cuh", "__syncthreads(); /* write", "/* write", "4 POLICY=mma_half CASE=ragged", "error: race:"},
    {"03_threadblock/repack.cu", "__syncthreads(); /* read", "/* read", "4 POLICY=mma_s8_rc CASE=flipped", "error: race:"},
    {"04_epilogue/epilogue.cuh", "clear_mask(&out.source);", ";", "4 POLICY=simt_f32_plain CASE=aligned", "stores it, in step"},
    {"04_epilogue/output_op_twin.c", "host_max(t, y, params.threshold)", "host_max(t, y, 0)",
     "4 POLICY=simt_f32_relu_rc CASE=skewed", "float64 reference"},

    {"05_reduction/split_k_serial.cu", "wait_for_turn(&semaphores[blockIdx.x], z, thread);", "",
     "5 POLICY=simt_f32_plain CASE=in-place", "error: race:"},
    {"05_reduction/batched_reduction.cu", "in[z * t.thread_shape + e]));", "in[(t.size - 1 - z) * t.thread_shape + e]));",
     "5 POLICY=reduce_f32 CASE=skewed", "sums("},
    {"05_reduction/split_k_twin.c", "if (z > 0)", "if (z > 1)", "5 POLICY=simt_f32_plain CASE=in-place", "float64 reference"},
    {"05_reduction/fixup.cuh", "st.release", "st.relaxed", "5 POLICY=simt_f32_plain CASE=in-place", "error: race:"},
    /* It takes three peers to show: the first two commute. */
    {"05_reduction/fixup_twin.c", "first + peer * step, v", "first + (peers - 1 - peer) * step, v",
     "5 POLICY=simt_f32_plain CASE=in-place SLICES=45", "If each tile had one block"},
    /* Kernel and twin share this map, and D is still right: it takes the recording to see it. */
    {"05_reduction/reduction_traits.h", "? blocks - 1 - block : block", "? block : block",
     "5 POLICY=reduce_f64 CASE=skewed", "not those that the H100 gave"},

    {"06_hopper/thread_copy.cuh", "async_proxy_fence();", "", "6 POLICY=hopper_wgmma CASE=skewed", "error: race:"},
    {"06_hopper/ring.cuh", "work.origin.column));", "work.origin.column) + 16);",
     "6 POLICY=hopper_bf16_cr CASE=skewed", "error: deadlock:"},
    {"06_hopper/producer.cuh", "wgmma_wait(1);", "", "6 POLICY=hopper_bf16_cr CASE=in-place", "error: race:"},
    {"06_hopper/ring.cuh", "clear_missing_rows(p, OPERAND_A, shared, problem, thread);", "",
     "6 POLICY=hopper_f16_thin CASE=one", "error: uninitialized:"},
    {"06_hopper/late_stores.cuh", "hold_boxes(p, job, true,", "hold_boxes(p, job, false,",
     "6 POLICY=hopper_f16_fast CASE=late", "the twin has"},
    {"06_hopper/tma_epilogue.cuh", "job->q.batch.c, z)", "job->q.batch.c, 0)", "6 POLICY=hopper_bf16_cr CASE=batch",
     "the twin has"},
    {"06_hopper/tma_epilogue.cuh", "4], p.swap)", "4], false)", "6 POLICY=hopper_f16_deep WITH=swap=1 CASE=skewed",
     "the twin has"},
    /* Stream-K takes the sums of the cluster's other block. */
    {"06_hopper/producer.cuh", "slot, p.cluster * warps,", "slot, warps,", "6 POLICY=hopper_bf16_relu_rc CASE=in-place",
     "from stream_k.cu:"},
    {"06_hopper/promotion.cuh", "wgmma_wait(0);", "", "6 POLICY=hopper_e4m3_promoted TILE=64x16x128 CASE=skewed", "error: race:"},
    {"06_hopper/block_scales.cuh", "r->a += scale_pitch(OPERAND_A, job->q.scale_a), ", "",
     "6 POLICY=hopper_e4m3_blocks TILE=64x16x128 CASE=in-place", "the twin has"},
    {"06_hopper/producer_twin.c", "m->position.parity ^ 1", "m->position.parity", "6 POLICY=hopper_bf16_cr CASE=skewed",
     "would wait for ever"},
    {"06_hopper/box_map.h", "SWIZZLE_ROWS * b.width / 16", "SWIZZLE_ROWS * b.width / 32",
     "6 POLICY=hopper_bf16_cr CASE=skewed", "float64 reference"},
};
/* clang-format on */

static void plant(const struct fault *f)
{
    const char *source = shell("cat '%s'", f->file).out, *place = strstr(source, f->right);
    cr_assert_not_null(place, "%s no longer has: %s", f->file, f->right);
    const char *planted =
        formatted("%.*s%s%s", (int)(place - source), source, f->wrong, place + strlen(f->right));
    cr_assert(write_file(formatted("%s/%s", getenv("SCRATCH"), f->file), planted, NULL));
}

/** Puts back the file, and what was compiled since it changed, so that this compiles nothing. */
static void undo(const struct fault *f)
{
    expect_status(shell("(cd \"$SCRATCH/build\" && find obj kernels -type f -newer '../%s' "
                        "-exec test -f \"$BUILD/{}\" \\; -exec cp \"$BUILD/{}\" {} \\; -o "
                        "-name '*.o' -newer '../%s' -delete) && cp -p '%s' \"$SCRATCH/%s\"",
                        f->file, f->file, f->file, f->file),
                  0);
}

Test(planted_faults, each_is_caught, .fini = remove_scratch)
{
    require_nvcc();
    /* With the objects and kernels too, so that what a fault does not touch is not compiled again.
     * Another test may be replacing a kernel, which is then just missing from the copy. */
    expect_status(shell("cp -a Makefile 0?_* cli common cpu emu host lib os policies tools tests "
                        "\"$SCRATCH\" && mkdir -p \"$SCRATCH/build/kernels\" && "
                        "{ cp -a \"$BUILD/kernels\" \"$SCRATCH/build\"; "
                        "cp -a \"$BUILD/obj\" \"$SCRATCH/build\"; }"),
                  0);
    for (const struct fault *f = faults; f < faults + sizeof faults / sizeof *faults; f++) {
        plant(f);
        struct result r = shell("cd \"$SCRATCH\" && make check-layer %s DEVICE=emu", f->check);
        cr_expect(r.status != 0 && strstr(r.out, f->report) &&
                      strstr(r.out, "To repeat it: make check-layer"),
                  "%s, with '%s' for '%s':\n%s%s", f->file, f->wrong, f->right, r.out, r.err);
        undo(f);
    }
}
