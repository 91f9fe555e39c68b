/**
 * @file
 * What layer 6's twins share. Each function NAME_twin() does what the device function NAME() does:
 * for one lane, warp or warpgroup if it takes such a number, and otherwise for the block.
 *
 * The TMA and wgmma finish at once here, so their commits, waits and fences have no twins. The
 * mbarriers do: they count as the hardware's do, and decide who may go on.
 */
#pragma once
#include "../04_epilogue/epilogue_twin.h"
#include "../05_reduction/fixup_twin.h"
#include "hopper_twin.h"

/** An mbarrier's 8 bytes. */
struct mbarrier {
    int32_t bytes;     /**< announced in this phase, less those that have landed */
    uint8_t arrivals;  /**< that each phase takes */
    uint8_t remaining; /**< of those, in this phase */
    uint8_t parity;    /**< of this phase */
};

/** What a tensor map says: a matrix, and the size and swizzle of one box. */
struct tma_map {
    struct matrix matrix; /**< the first */
    int64_t stride;       /**< elements from one to the next */
    struct boxes box;
};

/** The maps of a kernel. */
struct tma_maps {
    struct tma_map a, b, d, edge[2];
};

/** A pointer to shared memory as an address in its block's window. */
uint32_t shared_address_twin(const void *pointer);

/** Sets up a barrier whose phases each take so many arrivals. */
void barrier_init_twin(struct mbarrier *barrier, int arrivals);

/** Arrives, and announces bytes that the TMA will bring. */
void barrier_expect_tx_twin(struct mbarrier *barrier, int bytes);

/** Arrives. */
void barrier_arrive_twin(struct mbarrier *barrier);

/** Arrives at the barrier that lies at the same place in another block of the cluster. */
void barrier_arrive_at_twin(struct mbarrier *barrier, int rank);

/** Whether the phase with this parity has ended. It cannot wait, so its caller must give way. */
bool barrier_wait_twin(const struct mbarrier *barrier, int parity);

/** Loads the box whose corner is at this row and column of matrix z, as it is stored. */
void tma_load_twin(char *to, const struct tma_map *map, struct coord corner, int z,
                   struct mbarrier *barrier);

/** The same, to the same place and barrier in each of the cluster's first `blocks` blocks. */
void tma_multicast_twin(char *to, const struct tma_map *map, struct coord corner, int z,
                        struct mbarrier *barrier, int blocks);

/** Stores a box, in matrix z. */
void tma_store_twin(const struct tma_map *map, struct coord corner, int z, const char *from);

/** Lanes 8i to 8i + 7 give the rows of piece i, or of its transpose. Its words are first + i. */
void stmatrix_twin(int pieces, char *const rows[WARP_SIZE], const struct warp_registers *r,
                   int first, bool transpose);

/** d += A * B, or d = A * B, in a warpgroup's four warps. `a` and `b` are descriptors. */
void wgmma_twin(struct policy p, int n, struct warp_registers d[4], const char *shared, uint64_t a,
                uint64_t b, bool accumulate);

/** The same in tf32, with A in each lane's four registers from `first` on. It adds to d. */
void wgmma_from_registers_twin(struct policy p, int n, struct warp_registers d[4],
                               const char *shared, const struct warp_registers a[4], int first,
                               uint64_t b);

/** A warpgroup's descriptors of a stage. */
struct descriptors stage_descriptors_twin(struct policy p, const char *shared, int stage,
                                          int warpgroup);

/** n columns of a stage's product, in a warpgroup. It adds to `sums`, or replaces them. */
void multiply_columns_twin(struct policy p, struct warp_registers sums[4], const char *shared,
                           struct descriptors stage, int column, int n, bool accumulate);

/** Adds a whole stage's product to one warpgroup's part of the block's accumulators. */
void warpgroup_multiply_twin(struct policy p, struct warp_registers *acc, const char *shared,
                             int stage, int warpgroup);

/** For the checks: copies a stage to its row of the record. */
void record_stage_twin(struct policy p, struct hopper_record record, struct work work,
                       const char *shared, int stage);

/** For the checks: each lane copies its accumulators to its row of the record. */
void record_accumulators_twin(struct policy p, struct hopper_record record, struct work work,
                              const struct warp_registers *acc, int warp);

/** A kernel's arguments, one block's shared memory, and its place in the grid. */
struct hopper_job {
    const struct tma_maps *maps;
    struct problem q;
    struct output_params params;
    int slices;
    struct hopper_record record;
    bool multiplies; /**< false if alpha is 0, when A and B must not be read */
    char *shared;
    int block, blocks; /**< blockIdx.x and gridDim.x */
    bool streams;      /**< whether this is Stream-K, which the rest is for */
    struct stream stream;
    struct fixup fixup;
};

/** Reads the scalars. */
void job_read_scalars_twin(struct policy p, struct hopper_job *job);

/** Which of its cluster's blocks this is. They are neighbours in the grid. */
int cluster_rank_twin(struct policy p, const struct hopper_job *job);

/** Where this block's items end. */
int job_items_twin(struct policy p, const struct hopper_job *job);

/** This block's part of an item. */
struct work job_work_twin(struct policy p, const struct hopper_job *job, int item);

/** The K tiles of some work. */
int k_tiles_twin(struct policy p, struct work work);

/** One block: layer 3's single-stage loop, then layer 4's epilogue. */
void thread_copy_block_twin(struct policy p, const struct hopper_job *job, struct block block);

/** A place in the ring. */
struct ring_position {
    int stage, parity;
};

/** Moves on one stage. */
void ring_advance_twin(struct policy p, struct ring_position *position);

/** The barrier that the TMA signals. */
struct mbarrier *full_barrier_twin(struct policy p, char *shared, int stage);

/** The barrier that consumers signal. */
struct mbarrier *empty_barrier_twin(struct policy p, char *shared, int stage);

/** Sets up a block's stages and their barriers. */
void ring_init_twin(struct policy p, char *shared, struct shape problem, int rank);

/** Fills a stage, or this block's share of it. */
void ring_fill_twin(struct policy p, const struct hopper_job *job, int stage, struct work work,
                    int tile);

/** Says that one warp has finished with a stage, to each block whose producer writes to it. */
void release_stage_twin(struct policy p, char *shared, int stage);

/** The same for all its warps and a tile's last stage, which the checks copy first. */
void release_last_stage_twin(struct policy p, const struct hopper_job *job, struct work work,
                             int stage);

/** One block, which takes one tile. Returns false if it would wait for ever. */
bool tma_ring_block_twin(struct policy p, const struct hopper_job *job, struct block block);

/** Stores a warp's rows of a tile. */
void tma_epilogue_twin(struct policy p, const struct hopper_job *job, struct work work,
                       const struct warp_registers *acc, int warp);

/** A warp's finished rows, until they have been stored. */
struct held_rows {
    struct warp_registers results;
    struct coord corner;
    int z;
    int boxes_left;
};

/** In place of tma_epilogue_twin(): keeps the results, and frees the accumulators. */
void hold_rows_twin(struct policy p, const struct hopper_job *job, struct work work,
                    struct held_rows *held, const struct warp_registers *acc, int warp);

/** Stores the next box, if one is left. */
void store_held_box_twin(struct policy p, const struct hopper_job *job, struct held_rows *held,
                         int warp);

/** What one block of the cluster keeps between its turns. */
struct member {
    const struct hopper_job *job;
    int item, tile;                /**< where its producer has got to */
    struct ring_position position; /**< likewise */
    struct work work;              /**< what its consumers are multiplying */
    struct warp_registers *acc;    /**< for each of their warps */
    struct held_rows *held;        /**< likewise */
};

/** The producer's turn. Where the kernel's would wait, it returns, and later goes on from there. */
void produce_twin(struct policy p, struct member *m, int items);

/** One tile's main loop with promotion, in each block. False if a stage would never be full. */
bool promote_tiles_twin(struct policy p, struct member *cluster, struct ring_position *position,
                        int items);

/** A cluster's blocks, with a job for each. Returns false if they would wait for ever. */
bool producer_block_twin(struct policy p, const struct hopper_job *jobs, struct block cluster);
