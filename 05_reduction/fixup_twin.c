/**
 * @file
 * The twin of fixup.cuh.
 */
#include "fixup_twin.h"

#include <sched.h>

void leave_sums_twin(struct fixup f, int slot, const struct warp_registers *acc, int words)
{
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int v = 0; v < ceil_div(words, FIXUP_WORDS); v++)
            store_vector_twin(MAX_VECTOR_BYTES, fixup_address(f, words, slot, v, lane),
                              acc->lane[lane], v);
    /* __syncwarp(), read after write: every lane's stores, from the finishing block's loads. */
    __atomic_store_n(&f.flags[slot], 1, __ATOMIC_RELEASE);
}

/** Waits for the flags of `peers` slots, which lie `step` apart, and lowers them again. */
static void wait_for_peers_twin(struct fixup f, int first, int step, int peers)
{
    for (int peer = 0; peer < peers; peer++) {
        int *flag = &f.flags[first + peer * step];
        while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
            sched_yield();
        *flag = 0;
    }
    /* __syncwarp(), read after write: no lane loads sums before their flag has been seen. */
}

/* The kernel's chunks only save registers. Each sum takes its terms in the same order here. */
void add_peers_twin(enum type t, struct fixup f, int slot, int step, int peers,
                    struct warp_registers *acc, int words)
{
    int first = slot - peers * step, elements = words * 4 / size_of(t);
    wait_for_peers_twin(f, first, step, peers);
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t sums[MAX_WORDS] = {0}, theirs[MAX_WORDS];
        for (int peer = 0; peer < peers; peer++) {
            for (int v = 0; v < ceil_div(words, FIXUP_WORDS); v++)
                load_vector_twin(MAX_VECTOR_BYTES, theirs, v,
                                 fixup_address(f, words, first + peer * step, v, lane));
            add_accumulators_twin(t, sums, theirs, elements);
        }
        add_accumulators_twin(t, sums, acc->lane[lane], elements);
        memcpy(acc->lane[lane], sums, (size_t)words * sizeof *sums);
    }
}

/* ---- What a launcher does for the kernels ---- */

struct fixup fixup_in(struct scratch *scratch, char *sums, int slots)
{
    size_t bytes = (size_t)slots * sizeof(int);
    int *flags = allocate_scratch(scratch, (int64_t)bytes);
    return (struct fixup){sums, flags ? memset(flags, 0, bytes) : NULL};
}
