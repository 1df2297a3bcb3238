/* A sweep is a family of cases. The suites, `breakeven` and the figures all read it from this one
 * declaration. Every axis that it does not name is at its default. */
#ifndef HARNESS_SWEEP_H
#define HARNESS_SWEEP_H

#include "harness/workload.h"

enum suite { SUITE_QUICK, SUITE_FULL, SUITE_COUNT };

/* What is read off a case. */
enum measure {
    MEASURE_TIME,       /* of a run, in nanoseconds */
    MEASURE_MEAN,       /* the same with every stall counted */
    MEASURE_FIRST,      /* of a first run, with the start-up */
    MEASURE_SPEEDUP,    /* against the baseline */
    MEASURE_EFFICIENCY, /* the speed-up for each CPU used */
    MEASURE_THROUGHPUT, /* the axis's value for each second */
};

/* A list of an axis's values. */
#define VALUES(...) ((const int[]){__VA_ARGS__, UNSET})

struct varied {
    const struct axis *axis;
    /* In each suite. NULL is the quick suite's, and if that is NULL too, all that the axis has: its
     * choices, or for threads, counts up to four times the CPUs. */
    const int *values[SUITE_COUNT];
};

enum form {
    FORM_CURVES, /* a line for each strategy */
    FORM_ROWS,   /* a row for each case */
    FORM_SPREAD, /* a line for each strategy, over the quantiles of its runs */
    FORM_SHARES, /* a stacked bar for each case, which the sweep must have explained */
};

struct figure {
    const char *name; /* of its files */
    const char *title, *caption;
    enum form form;
    enum measure measure;
    bool notes;   /* a row shows its workload's note */
    double level; /* if not 0, mark where each curve rises above this */
};

#define SHARES_CAPTION                                                                             \
    "Work is what seq needs. Contention is tasks taking longer than they do alone, imbalance is "  \
    "waiting for the busiest CPU, and dispatch is making, waking and joining workers."

/* The sections of the report. */
enum question {
    QUESTION_COST,
    QUESTION_SIZE,
    QUESTION_SHARING,
    QUESTION_CONDITIONS,
    QUESTION_WHERE,
    QUESTION_SCALING,
    QUESTION_OWN,
    QUESTION_COUNT
};

/* What a sweep gives to its section. */
enum role {
    ROLE_FOLDED,  /* figures that are folded away */
    ROLE_ANSWERS, /* a sentence of the answer too */
    ROLE_LEADS,   /* and its first figure is the main one */
};

/* Which of the chosen strategies the suites measure. */
enum who {
    WHO_FEW, /* all; but in the quick suite, no more than fit one figure */
    WHO_ALL,
    WHO_ONE_POOL, /* one that keeps its workers, and seq */
    WHO_BASELINE, /* seq alone, since the sweep compares something other than strategies */
    WHO_NO_SUITE,
};

/* A break-even point: where along a sweep a measure rises above a level. */
struct crossing {
    const char *name; /* in the CSV */
    const char *title;
    enum measure measure;
    double level;
    const char *unit; /* follows the number in a sentence: "grids"; NULL for a time */
};

enum { MOST_FIXED = 3, MOST_ACROSS = 2, MOST_FIGURES = 3, MOST_CROSSINGS = 2 };

/* Each array ends at its first entry that is all zero, or when it is full. */
struct sweep {
    const char *name; /* the work, in a sentence: "one valid grid" */
    const struct workload *workload;
    struct setting {
        const struct axis *axis;
        int value;
    } fixed[MOST_FIXED];
    struct varied along;               /* what a figure runs along; may have no axis */
    struct varied across[MOST_ACROSS]; /* each combination makes curves or groups of its own */
    enum who who;
    bool explained; /* the time of its cases is split into shares */

    /* In each suite, if not as usual. With `runs`, trials do not end by the clock, and so all cases
     * meet the same inputs. */
    int runs[SUITE_COUNT];
    double timeout[SUITE_COUNT];

    /* `breakeven` measures it. Along the gap it gives the fixed costs, along threads the best
     * count, and along any other axis its crossings, from a ladder that starts at `ladder_from` and
     * goes up to `ladder_to` at most. */
    bool for_breakeven;
    int ladder_from, ladder_to;
    struct crossing crossings[MOST_CROSSINGS];

    enum question question;
    enum role role;
    const char *remark; /* optional: a sentence that follows its answer */
    bool has_table;     /* the section shows its cases in a table, for which it gets more trials */
    struct figure figures[MOST_FIGURES];
    bool timelines; /* the report traces a run of its first case under each strategy */
};

/* Goes through all sweeps of the schema: pass NULL for the first. Gives NULL after the last. */
const struct sweep *sweep_next(const struct schema *schema, const struct sweep *sweep);

bool sweep_includes(const struct sweep *sweep, const struct bench_case *asked);

#endif
