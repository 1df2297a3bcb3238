/* An axis is one way in which cases differ. Its option, its column and its labels follow from this
 * declaration. */
#ifndef HARNESS_AXIS_H
#define HARNESS_AXIS_H

#include <stdbool.h>

#include "harness/base/text.h"

struct bench_case;

/* Values are never negative, so these can stand among them. Both mean the default. */
enum { UNSET = -1, NOT_APPLICABLE = -2 };

struct axis {
    const char *option, *column, *value, *help; /* `value` stands for a number in --help */
    const char *const *choices;                 /* ended by NULL; or NULL for a number */
    int least, most;
    double unit_ns;    /* for a time, the nanoseconds in one; else 0 */
    const char *label; /* for a number: what a figure writes along it */

    int fallback;                                       /* the default */
    int (*fallback_of)(const struct bench_case *asked); /* optional: a default that varies */

    bool of_workers;      /* it changes how the work is run, and not the work */
    bool always_in_title; /* even at its default */
    bool after_release_1; /* a benchmark's name leaves its default out, so that names stay */
    struct phrase (*word)(int value);  /* optional: "9x9", in place of "size=9" */
    const char *(*missing)(int value); /* optional: why this build lacks a choice, or NULL */
};

enum { MOST_BUSY = 256 };

/* Every workload has these, after its own. The default of threads_axis is 0, for all the CPUs. */
extern const struct axis threads_axis, pin_axis, schedule_axis, wait_axis, gap_axis, busy_axis;
extern const struct axis *const common_axes[]; /* ended by NULL */

/* The value as an option or a CSV has it: "spread" or "10000". */
struct phrase axis_text(const struct axis *axis, int value);

/* The value in a title or a label: "pin=none" or "gap 10.0 ms". */
struct phrase axis_phrase(const struct axis *axis, int value);

#endif
