/**
 * @file
 * Launching BatchedReduction.
 */
#include "reduction_launch.h"

#include <limits.h>

bool check_reduction(struct reduction_traits t, struct reduction r, struct error *error)
{
    if (!accepted(reduction_refusal(t), error))
        return false;
    if (!t.wide_index && (int64_t)r.d.rows * r.d.columns > INT_MAX)
        return fail(error, "%d x %d elements are too many for a 32-bit index: set wide_index",
                    r.d.rows, r.d.columns);
    if (reduction_blocks(t, r.d) > INT_MAX)
        return fail(error, "%d x %d is more output tiles than a grid has blocks", r.d.rows,
                    r.d.columns);
    return true;
}

bool launch_reduction(const struct device *device, void *kernel, struct reduction_traits t,
                      struct reduction r, struct matrix record, struct error *error)
{
    if (!check_reduction(t, r, error))
        return false;
    int blocks = (int)reduction_blocks(t, r.d);
    void *arguments[] = {&r, &record};
    return blocks == 0 ||
           device->launch(device, kernel, launch_of(blocks, reduction_threads(t), 0, arguments),
                          error);
}
