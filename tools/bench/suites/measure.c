/**
 * @file
 * One task: checked, and then timed.
 */
#include "measure.h"

#include "peer.h"

#include <math.h>

/** How long a burst should last. Its two events add some 2 us, to both sides alike. */
static const double burst_seconds = 1e-3, quick_burst_seconds = 0.4e-3;

/** In a quick run, cuBLAS is timed again after so many tasks, since the card's clock drifts. */
enum { SHARERS = 24 };

/** Computes the expected result, and sees how many calls make a burst. */
static bool start_product(struct meter *meter, const struct task *task, struct error *error)
{
    struct pool *pool = meter->watch.pool;
    struct product p = task->product;
    struct problem q = fixed_problem(pool, p, true);
    if (memcmp(&meter->product, &p, sizeof p) == 0)
        return true;
    meter->product = (struct product){0};
    if (!pool_fill(pool, p.in, error) || !peer_prepare(p, q, error) || !poison_result(q, error) ||
        !queue_call(task, PEER_SIDE, q, error) ||
        !time_burst(&meter->watch, task, PEER_SIDE, 1, &meter->peer, error))
        return false;
    double calls = (meter->rounds ? burst_seconds : quick_burst_seconds) / meter->peer.device;
    meter->calls = p.method == HOST ? MOST_CALLS : (int)fmin(ceil(calls), MOST_CALLS);
    meter->shared_by = meter->calls == 1 ? 0 : SHARERS;
    meter->product = p;
    return true;
}

/** Loads the task's kernels, and makes the call that is checked. That is timed too. */
static bool check(struct meter *meter, const struct task *task, struct measurement *m)
{
    struct pool *pool = meter->watch.pool;
    struct problem q = fixed_problem(pool, task->product, false);
    struct tt_call call = task_call(task, q);
    uint64_t wrong = 0;
    if (task->refusal)
        return fail(&m->why, "%s", task->refusal);
    if (tt_describe(&call, &m->plan) != TT_OK || tt_compile(&call, 0) != TT_OK)
        return fail(&m->why, "%s", tt_message());
    m->plan.policy = task->policy ? task->policy : m->plan.policy; /* with its settings */
    if (!poison_result(q, &m->why) ||
        !time_burst(&meter->watch, task, OUR_SIDE, 0, &m->laps[OUR_SIDE], &m->why) ||
        !count_wrong(pool, task->product, &wrong, &m->why))
        return false;
    if (wrong == 0)
        return true;
    m->verdict = WRONG;
    return fail(&m->why, "%llu elements of D are too far from cuBLAS's", (unsigned long long)wrong);
}

static double ratio_of(const struct task *task, const struct lap laps[SIDES])
{
    return task->product.method == HOST ? laps[PEER_SIDE].host / laps[OUR_SIDE].host
                                        : laps[PEER_SIDE].device / laps[OUR_SIDE].device;
}

static bool time_quickly(struct meter *meter, const struct task *task, struct measurement *m)
{
    if (meter->shared_by++ == SHARERS) {
        meter->shared_by = 1;
        if (!time_burst(&meter->watch, task, PEER_SIDE, meter->calls, &meter->peer, &m->why))
            return false;
    }
    /* A call this long gains little from what the poisoning left in L2, so its time will do. */
    bool timed = task->product.method != HOST && m->laps[OUR_SIDE].device > burst_seconds;
    if (!timed &&
        !time_burst(&meter->watch, task, OUR_SIDE, meter->calls, &m->laps[OUR_SIDE], &m->why))
        return false;
    m->laps[PEER_SIDE] = meter->peer;
    double ratio = ratio_of(task, m->laps);
    m->ratio = (struct spread){ratio, ratio, ratio};
    return true;
}

static bool time_in_rounds(struct meter *meter, const struct task *task, struct measurement *m)
{
    double device[SIDES][MOST_ROUNDS], host[SIDES][MOST_ROUNDS], ratios[MOST_ROUNDS];
    for (int round = 0; round < meter->rounds; round++) {
        struct lap laps[SIDES];
        for (int turn = 0; turn < SIDES; turn++) {
            enum side side = (enum side)((round + turn) % SIDES); /* neither is always first */
            if (!time_burst(&meter->watch, task, side, meter->calls, &laps[side], &m->why))
                return false;
            device[side][round] = laps[side].device;
            host[side][round] = laps[side].host;
        }
        ratios[round] = ratio_of(task, laps);
    }
    for (int side = 0; side < SIDES; side++)
        m->laps[side] = (struct lap){spread_of(device[side], meter->rounds).median,
                                     spread_of(host[side], meter->rounds).median};
    m->ratio = spread_of(ratios, meter->rounds);
    return true;
}

void measure_task(struct meter *meter, const struct task *task, struct measurement *m)
{
    *m = (struct measurement){.verdict = FAILED, .plan.policy = ""};
    if (start_product(meter, task, &m->why) && check(meter, task, m) &&
        (meter->rounds ? time_in_rounds(meter, task, m) : time_quickly(meter, task, m)))
        m->verdict = RIGHT;
}
