/**
 * @file
 * Comparing a job's result with another.
 */
#include "difference.h"

#include "../06_hopper/hopper_owner.h"
#include "../common/host_matrix.h"
#include "../host/diff.h"

#include <inttypes.h>

/** The block whose share holds a tile's last K tile. */
static int finishing_block(struct stream s, int tile)
{
    return tile < s.whole_tiles ? tile % s.blocks
                                : ((tile - s.whole_tiles + 1) * s.k_tiles - 1) / s.share;
}

/** Blocks are numbered by their tiles, but for Stream-K's: there it is the one that stores D. */
static struct owner planned_owner(struct plan plan, struct shape problem, struct coord element)
{
    struct policy p = plan.policy;
    bool hopper = p.load_path != NO_LOAD_PATH;
    struct owner o =
        hopper ? hopper_owner_of(p, problem, element) : owner_of(p.block, problem, element);
    if (plan.split.kind != STREAM_K || plan.split.slices == 1)
        return o;
    int cluster = hopper ? p.cluster : 1, blocks = plan.split.slices;
    struct stream s =
        hopper ? hopper_stream(p, problem, blocks) : stream_over(p.block, problem, blocks);
    if (hopper) /* its blocks are persistent */
        o.block = finishing_block(s, o.block / cluster) * cluster + o.block % cluster;
    else if (o.block >= s.whole_tiles)
        o.block = s.whole_tiles + finishing_block(s, o.block);
    return o;
}

/** `first` is a position in the product that the kernel computes, which may be the transpose. */
static void locate(const struct job *job, int64_t member, struct coord first,
                   struct tt_difference *found)
{
    struct owner owner = planned_owner(job->plan, shape_of(job_problem(job)), first);
    struct coord c = as_stored((enum layout)job->call.d.layout, first);
    *found = (struct tt_difference){0,           member,     c.row,      c.column,
                                    owner.block, owner.warp, owner.lane, owner.index};
}

static bool explain(const struct job *job, struct tt_matrix other, struct tt_difference found,
                    struct error *error)
{
    struct matrix d = matrix_of(job->call.d, found.batch);
    struct coord c = at((int)found.row, (int)found.column);
    char ours[ELEMENT_TEXT_BYTES], theirs[ELEMENT_TEXT_BYTES];
    const char *policy = policy_text_of(job, error);
    fail(error, "D(%d, %d)", c.row, c.column);
    if (job->call.batch > 1)
        fail_more(error, " of product %" PRId64, found.batch);
    return fail_more(
        error,
        " is %s, and the other has %s. %" PRId64 " of %" PRId64 " elements differ. In %s, that one "
        "belongs to block %d, warp %d, lane %d, accumulator %d.",
        describe_element(ours, d.type, matrix_get(d, c)),
        describe_element(theirs, d.type, matrix_get(matrix_of(other, found.batch), c)), found.count,
        job->call.batch * d.rows * d.columns, policy ? policy : job->plan.policy.name, found.block,
        found.warp, found.lane, found.accumulator);
}

bool same_as_result(const struct job *job, struct tt_matrix other, struct tt_difference *found,
                    struct error *error)
{
    *found = (struct tt_difference){0};
    for (int64_t member = 0; member < job->call.batch; member++) {
        struct difference d =
            diff_matrices(as_planned(job, job->call.d, member), as_planned(job, other, member));
        if (d.count > 0 && found->count == 0)
            locate(job, member, d.first, found);
        found->count += d.count;
    }
    return found->count == 0 || explain(job, other, *found, error);
}
