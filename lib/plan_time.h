/**
 * @file
 * The cost model of layers 4 and 5: how long a plan would take on an H100.
 *
 * It uses the H100's figures, not the card's own, so that any machine makes one choice.
 */
#pragma once
#include "choice.h"

/** What a policy's main loop reaches. These are fitted to timings of a few hundred problems. */
struct rates {
    int resident;      /**< the blocks that an SM holds */
    double full, lone; /**< TFLOP/s, if every SM has that many; and if it has one */
};

/** An estimate in microseconds, with any repacking that the sizes alone make certain. */
double plan_time(struct plan plan, struct rates rates, struct request request);
