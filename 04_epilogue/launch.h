/**
 * @file
 * The launcher: runs a whole GEMM of any kind, for any sizes, strides and alignments.
 *
 * Every kind takes the same steps: check the problem, borrow a workspace, repack what vectors
 * cannot reach, queue the kernels, unpack D, and give the memory back. What differs stands in the
 * kind's row, in its own layer: gemm_kind here, and more in layers 5 and 6.
 *
 * A batch is checked and repacked as a whole. Some kinds then take it in one launch, and the others
 * a member at a time.
 */
#pragma once
#include "../03_threadblock/repacking.h"
#include "../common/problem.h"
#include "../policies/policy_needs.h"

/** One GEMM, for a device or for a twin. Whatever is left out is zero. */
struct gemm_run {
    const struct kernel_kind *kind;
    struct policy p;
    int slices; /**< of k; 1 if the kind does not split it */
    struct problem q;
    struct matrix workspace;  /**< give it data to look at it afterwards; else some is borrowed */
    struct matrix records[2]; /**< for the check: with data, they get one product's insides */
    bool legal;               /**< whether the policy is known to obey its kind's rules */
};

/** One row of the table of kernels. */
struct kernel_kind {
    struct kernel_file file;

    /** Why a policy cannot be compiled into this kind, if it cannot. */
    struct refusal (*rules)(struct policy);
    /** Whether a problem is within any limits of the kind's own. May be null. */
    bool (*limits)(const struct gemm_run *, struct error *);

    /** The workspace, with no memory yet. Null if there is none. */
    struct matrix (*workspace)(const struct gemm_run *);
    /** If not 0, C, D and the bias must fit vectors of so many bytes, in place of the policy's. */
    int output_bytes;
    /** Whether one launch takes a whole batch. If not, the launcher queues each member. */
    bool batches;
    /** Whether the kernel asks for borrow_flags(). */
    bool has_flags;
    /** The main kernel's grid, block and shared memory, with no arguments yet. */
    struct launch (*shape)(const struct gemm_run *, int multiprocessors);

    /** Queues the main kernel with its arguments, and any other. The matrices are repacked. */
    bool (*queue)(struct repacking *, struct gemm_run *, struct launch);
    /** Gives the twin the same arguments. It reads single elements, so nothing is repacked. */
    bool (*twin)(const struct gemm_run *, struct error *);
};

/** Layer 4's row: the kernel gemm(). */
extern const struct kernel_kind gemm_kind;

/** A row's shape(): a block for each tile of D, and each slice of k. */
struct launch block_per_tile(const struct gemm_run *run, int multiprocessors);

/** What a kind asks of a GPU, with a legal policy. */
struct needs kind_needs(const struct kernel_kind *kind, struct policy p);

/** Whether the tensor cores take K-major operands alone. The launcher then transposes any others.
 */
static inline bool needs_k_major(struct warp_policy p)
{
    return p.op == MMA && (size_of(p.in) == 1 || size_of(p.in) == 4);
}

/** Whether a kernel may read A and B. It will not if alpha is a zero that the host can see. */
bool reads_operands(struct policy p, struct problem q);

/** Whether the matrices have a legal policy's types, and sizes that agree. */
bool check_problem(const struct gemm_run *run, struct error *error);

/** Whether the policy is legal, and then check_problem(). */
bool check_gemm(const struct gemm_run *run, struct error *error);

/** Checks a GEMM, and queues it on a GPU or the emulator. An empty D queues nothing. */
bool launch_gemm(const struct device *device, const struct kernels *kernels, struct gemm_run run,
                 struct error *error);

/** Checks a GEMM, and runs its twin. */
bool run_twin(struct gemm_run run, struct error *error);
