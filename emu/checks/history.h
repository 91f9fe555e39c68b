/**
 * @file
 * What the race checker remembers. Only its own files include this.
 *
 * Memory is watched in granules as large as the kernel's narrowest store, so that neighbouring
 * 16-bit stores are told apart and a kernel of 16-byte copies pays for no more than it needs. Each
 * granule has a cell, which names its last writer and two of its readers. A name is one word: the
 * number of a record, which a warp's whole access shares, and a lane.
 */
#pragma once
#include "order.h"
#include "races.h"

enum { LANE_BITS = 5 };

/** When and where a warp made an access. */
struct record {
    uint32_t cluster, time, pc, warp;
};

/** One granule's history. */
struct cell {
    uint32_t writer;
    uint32_t reader,
        other_reader; /**< the latest, and the one least likely to be ordered with it */
};

/** Cells, and the records that they name. */
struct ledger {
    struct cell *cells;
    struct record *records;
    uint32_t first; /**< the number of records[0]; a name with a lower number means nobody */
    unsigned shift; /**< from an offset to its granule */
};

/** The cells of an allocation that a launch may write. */
struct global_history {
    struct allocation *allocation;
    struct cell *cells;
    size_t bytes;
    struct global_history *next;
};

enum {
    LOCKS = 256,         /**< for global cells; each serves many pages */
    RECENT_RECORDS = 64, /**< about as many accesses as a loop has */
};

/** A launch's history. */
struct launch_races {
    unsigned shared_shift, global_shift;
    bool watches_everything;
    struct global_history *histories;
    struct record *records;
    _Atomic uint32_t record_count;
    struct {
        _Alignas(64) _Atomic bool held;
    } locks[LOCKS];
};

/** A cluster's history. */
struct cluster_races {
    struct ledger shared;
    uint32_t record_count;
    size_t granules, record_capacity;
    uint32_t *copier; /**< for each granule, the copy that is in flight to it, or 0 */
    uint32_t copies_in_flight;
    bool reported; /**< a shared race, since the last barrier */
    uint32_t next_global_record, last_global_record, recent_global_records[RECENT_RECORDS];
};

/** An earlier access that one lane of the current access may race with. */
struct rival {
    struct thread thread;
    const struct instruction *in;
    bool wrote, in_flight;
    bool same_access; /**< it is another lane of the current one */
};

/** history.c: adds a record of shared memory, and returns the name of its lane 0. */
uint32_t record_shared(struct warp *w, uint32_t pc, uint32_t time);

/** history.c: likewise for global memory, but 0 if there is no room for more. */
uint32_t record_global(struct warp *w, uint32_t pc);

/** history.c: the cells of an access's allocation, or NULL if it need not be watched. */
struct cell *global_cells(struct launch *l, const struct access *a);

/** copies.c: notes an asynchronous write as in flight. */
void start_copy(struct warp *w, const struct access *a);

/** copies.c: the copy that a word of `copier` names. */
struct rival copy_named(const struct warp *w, uint32_t copier);

/** copies.c: forgets the copies of the last cluster, and frees their lists if asked. */
void drop_copies(struct cluster *c, bool free_lists);

/** conflicts.c: judges two accesses that nothing orders, and files a finding if they race. */
void judge_conflict(struct warp *w, const struct access *a, int lane, const struct rival *rival);
