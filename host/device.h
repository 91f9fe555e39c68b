/**
 * @file
 * Something that runs kernels: a GPU, or the emulator. Launchers are written once, against this.
 */
#pragma once
#include "../common/error.h"
#include "../common/gpu_model.h"

/** What stands between <<< and >>> in CUDA. */
struct launch {
    int blocks[2], threads[2]; /**< x and y */
    int shared_bytes;
    void **arguments; /**< the address of each, in order */
    /** Programmatic dependent launch: it may start before the last kernel ends, and waits for that
     *  itself. A GPU older than Hopper ignores this. */
    bool pdl;
    /** Whether a grid that is too small to fill the GPU must still be dealt evenly to the SMs. */
    bool spread;
};

/** A tensor and its box, in the terms of cuTensorMapEncodeTiled(). Dimension 0 is contiguous. */
struct tensor_layout {
    int type;
    unsigned rank;
    char *address;
    const uint64_t *sizes, *strides; /**< in elements; in bytes, from dimension 1 */
    const uint32_t *box;
    int swizzle, l2_promotion;
};

/** Room for a flag of 4 bytes for each of 16 warps, in 1024 blocks. */
enum { KEPT_FLAG_BYTES = 64 * 1024 };

/** Work is queued in order. A function that returns false has left a message. */
struct device {
    const char *kind;    /**< "GPU" or "emulator", for messages */
    bool emulated;       /**< which of those it is, for decisions */
    char model[96];      /**< what it calls itself */
    int capability;      /**< 90 for an H100 */
    int multiprocessors; /**< its SMs */
    int shared_limit;    /**< the most bytes of shared memory in a block */
    void *stream;        /**< a cudaStream_t, or null */
    void *context;       /**< for whoever supplies the functions */
    /** If not null, KEPT_FLAG_BYTES that are zeros whenever a kernel of this stream starts. */
    char *kept_flags;

    /** Memory, aligned to 256 bytes. */
    bool (*allocate)(const struct device *, char **memory, size_t bytes, struct error *);
    /** Frees memory, once the work that was queued before has finished. */
    void (*release)(const struct device *, char *memory);
    /** Copies in either direction. */
    bool (*copy)(const struct device *, void *to, const void *from, size_t bytes, struct error *);
    /** Sets device memory to zeros. */
    bool (*clear)(const struct device *, char *memory, size_t bytes, struct error *);
    /** Loads PTX text, ending in a NUL, or on a GPU any compiled form. */
    bool (*load)(const struct device *, void **module, const void *image, struct error *);
    /** Frees a module and its kernels. */
    void (*unload)(const struct device *, void *module);
    /** Finds a kernel in a module. */
    bool (*find)(const struct device *, void **kernel, void *module, const char *name,
                 struct error *);
    /** Queues a kernel. */
    bool (*launch)(const struct device *, void *kernel, struct launch, struct error *);
    /** Waits for all that was queued, and reports what went wrong in it. */
    bool (*finish)(const struct device *, struct error *);
    /** Fills a tensor map for the TMA: 128 bytes of the host's, aligned to 64. */
    bool (*describe_tensor)(const struct device *, void *map, struct tensor_layout, struct error *);
};

/** A file of kernels. It is compiled once for each policy, which it knows as POLICY. */
struct kernel_file {
    const char *source;
    const char *kernels[2]; /**< the main one, and any second */
    bool repacks;           /**< whether its launcher needs 03_threadblock/repack.cu too */
    int capability;         /**< the least that it can be compiled for, whatever the policy */
    bool hopper;            /**< whether it is compiled for sm_90a, which no other GPU runs */
};

/** The loaded kernels that a launcher needs. */
struct kernels {
    void *main;
    void *second;        /**< what follows the main one, if anything does */
    void *pack, *unpack; /**< 03_threadblock/repack.cu */
};

/** A one-dimensional launch. */
static inline struct launch launch_of(int blocks, int threads, int shared_bytes, void **arguments)
{
    return (struct launch){{blocks, 1}, {threads, 1}, shared_bytes, arguments, false, false};
}
