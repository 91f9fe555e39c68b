/**
 * @file
 * Stream-K's fix-up: how the sums of one tile's segments meet. A whole warp calls each function.
 *
 * A warp waits for warps of earlier blocks, so those must have started. GPUs start blocks in order;
 * CUDA does not promise it.
 */
#pragma once
#include "../04_epilogue/exchange.cuh"
#include "stream_map.h"

/** Leaves this warp's `words` of sums a lane in its slot, and raises its flag. */
TT_DEVICE void leave_sums(struct fixup f, int slot, const uint32_t *acc, int words, int lane)
{
    TT_UNROLL
    for (int v = 0; v < ceil_div(words, FIXUP_WORDS); v++)
        store_vector(MAX_VECTOR_BYTES, fixup_address(f, words, slot, v, lane), acc, v);
    __syncwarp();  /* read after write: every lane's stores, from the finishing block's loads */
    if (lane == 0) /* "release": whoever sees the flag sees what was stored before it */
        asm volatile("st.release.gpu.global.b32 [%0], 1;" : : "l"(&f.flags[slot]) : "memory");
}

/**
 * Waits for the flags of `peers` slots, which lie `step` apart, and lowers them again. The lanes
 * leave each loop together. If they could part, ptxas would keep the main loop's counters and
 * descriptors in each lane's registers, and no longer in the warp's uniform ones.
 */
TT_DEVICE void wait_for_peers(struct fixup f, int first, int step, int peers, int lane)
{
    TT_NO_UNROLL
    for (int done = 0; done < peers; done += WARP_SIZE) {
        bool has_peer = done + lane < peers;
        int *flag = &f.flags[has_peer ? first + (done + lane) * step : first], raised = 1;
        do { // NOLINT(bugprone-infinite-loop): the analyser does not see what asm writes
            if (has_peer)
                asm volatile("ld.acquire.gpu.global.b32 %0, [%1];"
                             : "=r"(raised)
                             : "l"(flag)
                             : "memory");
        } while (!__all_sync(~0U, raised));
        if (has_peer)
            *flag = 0;
    }
    __syncwarp(); /* read after write: no lane loads sums before their flag has been seen */
}

/** The words that a lane has on their way from L2 at once. Twice as many spill beside 128 sums. */
enum { WORDS_IN_FLIGHT = 32 };

/**
 * Puts the sums of the `peers` slots before this one, `step` apart, ahead of the warp's own. It
 * goes through its registers a chunk at a time. If they are few, it loads several peers' at once.
 */
TT_DEVICE void add_peers(enum type t, struct fixup f, int slot, int step, int peers, uint32_t *acc,
                         int words, int lane)
{
    int first = slot - peers * step, chunk = min_of(words, WORDS_IN_FLIGHT);
    int room = (int)round_up(chunk, FIXUP_WORDS), together = WORDS_IN_FLIGHT / room;
    int elements = chunk * 4 / size_of(t); /* the last chunk may end in registers that are unused */
    wait_for_peers(f, first, step, peers, lane);
    TT_UNROLL
    for (int word = 0; word < words; word += chunk) {
        uint32_t sums[WORDS_IN_FLIGHT] = {0};
        TT_NO_UNROLL
        for (int peer = 0; peer < peers; peer += together) {
            uint32_t theirs[WORDS_IN_FLIGHT] = {0};
            TT_UNROLL
            for (int i = 0; i < together; i++) {
                TT_UNROLL
                for (int v = 0; v < room / FIXUP_WORDS; v++)
                    if (word + v * FIXUP_WORDS < words && (i == 0 || peer + i < peers))
                        load_vector(MAX_VECTOR_BYTES, &theirs[i * room], v,
                                    fixup_address(f, words, first + (peer + i) * step,
                                                  word / FIXUP_WORDS + v, lane));
            }
            TT_UNROLL
            for (int i = 0; i < together; i++) /* zeros change no sum */
                add_accumulators(t, sums, &theirs[i * room], elements);
        }
        add_accumulators(t, sums, &acc[word], elements);
        TT_UNROLL
        for (int i = 0; i < chunk; i++)
            acc[word + i] = sums[i];
    }
}
