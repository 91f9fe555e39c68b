/**
 * @file
 * Layer 3 on the CPU. Each function NAME_twin() does what the device function NAME() does. A main
 * loop has barriers, so its twin acts for the whole block. A move acts for one thread or one warp.
 */
#pragma once
#include "../02_warp/warp_twin.h"
#include "block_order.h"
#include "copy_map.h"
#include "repack.h"

/** Both operands, as (row, k), from a thread's first vector of the next tile to be loaded. */
struct sources {
    struct matrix a, b;
};

/** A thread's vectors of one tile, between global and shared memory. */
struct in_flight {
    uint32_t a[MAX_WORDS], b[MAX_WORDS];
};

/** Moves a thread on to the next tile. */
void advance_twin(struct block_policy p, struct sources *from);

/** Loads a thread's vectors of the next tile into its registers. */
void fetch_twin(struct block_policy p, struct in_flight *tile, struct sources *from);

/** Puts them in a stage. */
void store_twin(struct block_policy p, char *shared, int stage, const struct in_flight *tile,
                int thread);

/** Makes one share of a thread's copies of the next tile, straight into a stage. */
void copy_async_twin(struct block_policy p, char *shared, int stage, struct sources from,
                     int thread, int share, int shares);

/** Loads a warp's fragments for one of its k-steps. */
void read_fragments_twin(struct block_policy p, struct fragments *f, char *shared, int stage,
                         int step, int warp);

/** Adds a slice of a * b, for the tile whose corner is `origin`, to each warp's accumulators. */
void mainloop_twin(struct block_policy p, struct warp_registers *acc, struct matrix a,
                   struct matrix b, struct coord origin, struct slice k, struct block block);

/** `accumulators` has a row for each thread, and `stages` one for each block's shared memory. */
bool threadblock_gemm_twin(struct block_policy p, struct matrix a, struct matrix b,
                           struct matrix accumulators, struct matrix stages, struct error *error);

/** An output, or room for its packed form if a twin cannot take it `vector` elements at a time. */
struct matrices packed_output(struct scratch *scratch, struct matrices m, int vector);

/** Likewise for an input, whose elements are copied. It is packed if it has another layout, too. */
struct matrices packed_input(struct scratch *scratch, struct matrices m, enum layout layout,
                             int vector);

/** Copies what packed_output() made of an output back to it, if it made anything. */
void unpack_matrices(const struct scratch *scratch, struct matrices packed,
                     struct matrices original);
