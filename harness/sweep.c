#include "harness/sweep.h"

double measure_level(enum measure measure)
{
    return measure == MEASURE_SPEEDUP ? 1 : measure == MEASURE_EFFICIENCY ? 0.5 : 0;
}

static bool allows(const struct sweep *sweep, const struct bench_case *asked,
                   const struct axis *axis)
{
    for (int i = 0; i < MOST_FIXED; i++)
        if (sweep->fixed[i].axis == axis)
            return case_get(asked, axis) == sweep->fixed[i].value;
    for (int i = 0; i < MOST_ACROSS; i++)
        if (sweep->across[i].axis == axis)
            return true;
    return axis == sweep->along.axis || case_has_default(asked, axis);
}

bool axis_is_among(const struct axis *axis, const struct axis *const *list)
{
    while (list && *list && *list != axis)
        list++;
    return list && *list;
}

bool sweep_includes(const struct sweep *sweep, const struct bench_case *asked,
                    const struct axis *const *chosen)
{
    if (axis_is_among(sweep->along.axis, chosen) || asked->workload != sweep->workload ||
        !case_has_usual_input(asked) || asked->workload->needs(asked).racy ||
        (sweep->subset == SUBSET_BASELINE && !case_is_baseline(asked)))
        return false;
    for (int i = 0; case_axis(asked, i); i++)
        if (!allows(sweep, asked, case_axis(asked, i)) &&
            !axis_is_among(case_axis(asked, i), chosen))
            return false;
    return true;
}
