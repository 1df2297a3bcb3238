/* An axis is one way in which cases can differ, such as the number of threads. It is declared once,
 * and its option, its CSV column and its labels all follow from that declaration. */
#ifndef HARNESS_AXIS_H
#define HARNESS_AXIS_H

#include <stdbool.h>

#include "harness/trial/runner.h"
#include "support/text.h"

struct bench_case;

/* The values of an axis are never negative, so these two markers can be stored in their place.
 * case_get returns the axis's default for both. */
enum {
    UNSET = -1,          /* nobody has chosen a value yet */
    NOT_APPLICABLE = -2, /* the case's strategy ignores this axis */
};

struct axis {
    int id;             /* the index of its value in a case; see runner.h */
    const char *option; /* the option's name, without its dashes */
    const char *column; /* the name of its CSV column */
    const char *value;  /* the placeholder for a number in --help, such as "T" */
    const char *help;

    /* An axis takes either one of several names or a number. For names, `choices` lists them and
     * ends with NULL, and a value is an index into it. */
    const char *const *choices;
    int least, most;   /* the range of a number */
    double unit_ns;    /* if the number is a time, the nanoseconds in one unit; otherwise 0 */
    const char *label; /* the text that a figure shows along a numeric axis */

    /* `fallback` is the default value. If the default depends on the case, `fallback_of` returns
     * it. */
    int fallback;
    int (*fallback_of)(const struct bench_case *asked);

    /* Set this if the axis changes how the work is run, and not what the work is. Cases that differ
     * only on such axes share a baseline. */
    bool of_workers;
    /* Set this if --help should list the axis even when no workload is named. */
    bool in_short_help;
    /* Set this if a case's title should show the value even when it is the default. */
    bool always_in_title;
    /* Set this on every new axis. A benchmark's name in the JSON file then leaves out the default
     * value, so that the names which earlier releases wrote stay the same. */
    bool omit_default_from_name;

    /* Optional. Words a value for a title, for example as "9x9" in place of "size=9". */
    struct phrase (*word)(int value);
    /* Optional. Returns why this build cannot offer a choice, or NULL if it can. */
    const char *(*missing)(int value);
};

/* Every workload has these axes, after its own. The default of threads_axis is 0, which means as
 * many threads as there are CPUs. common_axes lists them all, and ends with NULL. */
extern const struct axis threads_axis, pin_axis, schedule_axis, wait_axis, gap_axis, busy_axis;
extern const struct axis *const common_axes[];

/* A workload lists this axis among its own if it can run as a loop over items (work_new_loop). */
extern const struct axis chunk_axis;

/* Returns the value as it is written in an option or a CSV file: "spread" or "10000". */
struct phrase axis_text(const struct axis *axis, int value);

/* Returns the value as it is written in a title or a label: "pin=none" or "grain 2.00 us". */
struct phrase axis_phrase(const struct axis *axis, int value);

#endif
