/**
 * @file
 * What a twin has in place of a GPU. Each of OpenMP's threads is an SM with room for one block. A
 * block's threads are a loop, so whatever a thread keeps across a barrier, where that loop ends,
 * goes in an array with an element for each thread.
 */
#pragma once
#include "error.h"
#include "geometry.h"

/** Enough for a repacked A, B, C, D and bias, split-K's semaphores, and a grid. */
enum { MAX_ALLOCATIONS = 8 };

/** What one call of a twin has allocated. Start it as zeros, and end it with free_scratch(). */
struct scratch {
    bool failed; /**< whether memory ran out, after which no block runs */
    int count;
    void *allocations[MAX_ALLOCATIONS];
};

/** Memory that lasts until free_scratch(), or null. */
void *allocate_scratch(struct scratch *scratch, int64_t bytes);

/** Frees it all. Returns false, with a message, if any allocation had failed. */
bool free_scratch(struct scratch *scratch, struct error *error);

/**
 * A block's shared memory lies in a window of this size. A cluster has a window for each block,
 * side by side, and the first starts at a multiple of their total size.
 */
enum { SHARED_WINDOW = 256 * 1024, MAX_CLUSTER = 2 };

/** A launch. */
struct twin_grid {
    int blocks, threads; /**< gridDim and blockDim, as one number each */
    int sms;             /**< OpenMP's threads */
    char *memory;
};

/** A block that is running, or a cluster. */
struct block {
    int index, threads; /**< blockIdx and blockDim, as one number each */
    char *shared;
    char *unused, *end; /**< the registers that each_thread() has yet to hand out */
};

/** A launch of so many blocks. If memory has run out, it has none. */
struct twin_grid launch_grid(struct scratch *scratch, int blocks, int threads);

/** Starts a block on the calling thread's SM. Its shared memory holds anything. */
struct block start_block(struct twin_grid grid, int index);

/**
 * A variable that each thread has: an array of zeros, with `bytes` for each. Functions take their
 * block by value, so such a variable ends with the function, as a local one does.
 */
void *each_thread(struct block *block, size_t bytes);

/** The same with an element for each warp. */
void *each_warp(struct block *block, size_t bytes);
