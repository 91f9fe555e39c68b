/**
 * @file
 * What the checker knows of a layer.
 *
 * A *driver* describes one kernel file and its twin. A *variant* is a driver with one policy. A
 * *trial* is a variant with one test case, and all the matrices of one run of it: the twin gets one
 * trial and the kernel another, and then the two are compared.
 */
#pragma once
#include "../../common/refusal.h"
#include "../device.h"
#include "../fields.h"
#include "../needs.h"
#include "../random.h"
#include "../reference.h"
#include "buffer.h"

/** A trial's matrices: its inputs, then its outputs. A driver uses those that it needs. */
enum slot {
    SLOT_A,
    SLOT_B,
    SLOT_C,
    SLOT_BIAS,
    SLOT_SCALE_A,
    SLOT_SCALE_B,
    SLOT_SCALARS,
    SLOT_INSIDES, /**< this and the next two: registers, stages, strips or workspace */
    SLOT_D = SLOT_INSIDES + 3,
    SLOTS
};

/** A slot's data come from this times the case's seed, plus its number. Recordings depend on it. */
enum { SEEDS_PER_CASE = 9 };

/** One problem, and how its matrices lie in memory. */
struct test_case {
    const char *name;
    struct shape shape;
    double alpha, beta;
    int slices;
    int gap;           /**< elements between stored rows. If any, there is poison all round. */
    int skew;          /**< elements by which each matrix misses an aligned address */
    bool by_pointer;   /**< whether alpha and beta are in device memory */
    bool flipped;      /**< whether A and B are stored in the layouts that the policy lacks */
    bool in_place;     /**< whether D is C */
    bool relu_at_zero; /**< whether ReLU has its usual threshold, not one that catches faults */
    int64_t ld[SLOTS]; /**< where it is not zero, it overrides `gap` */
    enum data data;
    int seed;
    int max_blocks;  /**< where it is not zero, a persistent kernel has no more blocks than this */
    bool no_insides; /**< whether the kernel runs as the library's does, with nothing to record */
    int members;     /**< of a batch, for a whole GEMM with no insides; 0 is a single product */
    int member_gap;  /**< elements between one member's last row, with its gap, and the next's */
    bool shared[SLOTS];          /**< the inputs of which a batch has only one */
    const char *const *policies; /**< those that run it unasked, ending in a null; null for all */
};

/** Room for any layer's policy. */
enum { SETTINGS_BYTES = 192 };

/** A kernel: a driver and a policy. */
struct variant {
    const struct driver *driver;
    const struct kernel_file *file; /**< the driver's, unless a benchmark has another */
    const char *name;
    bool on_request; /**< whether it is left out unless POLICY names it */
    bool varied;     /**< whether it differs from the table's policy of that name */
    _Alignas(8) char settings[SETTINGS_BYTES];
};

/** One run's matrices. */
struct trial {
    const struct variant *variant;
    struct test_case c;
    struct buffer slot[SLOTS];
};

/** In these functions, `m` is the trial's matrices by slot: the host's, or the device's copies. */
struct driver {
    const char *label; /**< what tells it from its layer's other drivers, or "" */
    const struct kernel_file *file;
    const struct kernel_kind *kind; /**< of a whole GEMM: its row in the table of kernels */
    const char *header, *type;      /**< where its policy's struct is declared, and its tag */
    const struct field *fields;

    /** Applies a variation, which may be empty, and refuses an illegal result. */
    bool (*vary)(struct variant *, struct variation, struct error *);
    /** What the policy needs. Null if that is no more than its file does. */
    struct needs (*needs)(const struct variant *);
    /** Gives each slot that it uses a name and a size, with trial_operand() or trial_inside(). */
    void (*plan)(struct trial *);
    /** Runs the twin. */
    bool (*twin)(const struct trial *, const struct matrix *m, struct error *);
    /** Queues the kernel. */
    bool (*launch)(const struct trial *, const struct matrix *m, const struct device *,
                   const struct kernels *, struct error *);
    /** Below layer 4, where kernels store no D: puts it together from their accumulators. */
    void (*gather)(const struct trial *, const struct matrix *m);
    /** Computes the reference for D: in a batch, each member's below the last's. */
    bool (*reference)(const struct trial *, const struct matrix *m, struct reference *);
    /** Adds to a message who owns an element of an output. */
    void (*owner)(const struct trial *, enum slot, struct coord, struct error *);
};

/** The most variants in a layer, and the most pairs. */
enum { MAX_VARIANTS = 128, MAX_PAIRS = 16 };

/** A layer's standalone/NAME.cu and NAME_twin.c. A and B are f16 if its policy has tensor cores. */
struct pair {
    const char *name;
    const char *policy;   /**< the one that it spells out, */
    struct variation how; /**< as varied */
    struct shape shape;   /**< on which the two are compared */
    int slices;           /**< of split-K, or 0 */
    bool half_out;        /**< whether D is f16, not f32 */
    bool epilogue;        /**< whether it has alpha, beta, a bias and ReLU, and takes any size */
};

/** One numbered folder. */
struct layer {
    int number;
    const char *folder;
    int (*variants)(struct variant *list); /**< fills a list, and returns its length */
    const struct test_case *cases;         /**< ending in one with no name */
    const struct test_case *own_cases; /**< likewise, for what those miss in this layer; or null */
    const struct pair *pairs;          /**< likewise */
};

/** The layers. Each is in a file of its own, which links to nothing above it. */
extern const struct layer layer1, layer2, layer3, layer4, layer5, layer6;

/** The drivers of the whole GEMMs, for tests and tools: layer 4's, and those of 5 and 6. */
extern const struct driver gemm_driver, parallel_driver, serial_driver, stream_driver;
extern const struct driver hopper_driver, hopper_split_driver, hopper_stream_driver;

/** A variant with a copy of these settings. */
struct variant variant_of(const struct driver *driver, const char *name, const void *settings,
                          size_t bytes);

/** What a variant asks of a GPU. */
struct needs variant_needs(const struct variant *v);

/** The cases of the layers that have no alpha or beta, and of those that have. */
extern const struct test_case product_cases[], gemm_cases[];
