/* A sweep is a family of cases. The suites, `breakeven` and the figures all read it from this one
 * declaration. Every axis that a sweep does not name stays at its default. */
#ifndef HARNESS_SWEEP_H
#define HARNESS_SWEEP_H

#include "harness/workload.h"

enum suite { SUITE_QUICK, SUITE_FULL, SUITE_COUNT };

/* The figure that is read from a case's summary. */
enum measure {
    MEASURE_TIME,       /* the median time of a run, in nanoseconds */
    MEASURE_MEAN,       /* the mean time, in which every stall counts */
    MEASURE_FIRST,      /* the time of a first run, with the start-up */
    MEASURE_SPEEDUP,    /* against the baseline */
    MEASURE_EFFICIENCY, /* the speed-up for each CPU used */
    MEASURE_THROUGHPUT, /* the axis's value, such as the batch size, per second */
};

/* Returns the level above which a strategy counts as paying, or 0 if the measure has none. */
double measure_level(enum measure measure);

/* Makes a list of an axis's values, ended by UNSET. */
#define VALUES(...) ((const int[]){__VA_ARGS__, UNSET})

/* An axis that a sweep varies. */
struct varied {
    const struct axis *axis;
    /* The values in each suite. NULL stands for those of the quick suite. If that is NULL too, the
     * sweep takes all the axis's choices, or for threads, counts up to four times the CPUs. */
    const int *values[SUITE_COUNT];
};

enum form {
    FORM_CURVES, /* a line for each strategy */
    FORM_ROWS,   /* a row for each case */
    FORM_SPREAD, /* a line for each strategy, over the quantiles of its runs */
    FORM_SHARES, /* a stacked bar for each case, which the sweep must have explained */
};

struct figure {
    const char *name; /* the stem of its file names */
    const char *title;
    const char *caption; /* left out for FORM_SHARES, which always has the same */
    enum form form;
    enum measure measure;
    bool notes; /* a row shows its workload's note */
    /* Whether a curve of speed-ups is drawn against the time that seq takes, rather than against
     * the sweep's axis. Its rings are then at the break-even points that the report gives. */
    bool x_is_work;
};

/* The sections of the report. */
enum question {
    QUESTION_COST,
    QUESTION_SIZE,
    QUESTION_SHARING,
    QUESTION_CONDITIONS,
    QUESTION_WHERE,
    QUESTION_SCALING,
    QUESTION_OWN,
    QUESTION_BUILDS, /* only in a report on several builds */
    QUESTION_COUNT
};

/* How much a sweep contributes to its section of the report. */
enum role {
    ROLE_FOLDED,  /* only figures, which are folded away */
    ROLE_DETAIL,  /* also a sentence, which is folded away with them */
    ROLE_ANSWERS, /* a sentence of the section's answer, which is always in sight */
    ROLE_LEADS,   /* also the section's main figure, which is the sweep's first */
};

/* Which of the chosen strategies the suites measure a sweep with. */
enum strategy_subset {
    SUBSET_FEW, /* all, but in the quick suite no more than fit in one figure */
    SUBSET_ALL,
    SUBSET_ONE_POOL, /* seq, and one strategy that keeps its workers */
    SUBSET_BASELINE, /* seq alone, since the sweep compares something other than strategies */
    SUBSET_NO_SUITE, /* none, since only `breakeven` uses the sweep */
};

/* A break-even point: where along a sweep a measure rises above its level. */
struct crossing {
    const char *name; /* in the CSV */
    const char *title;
    enum measure measure;
    /* Optional. It follows the point's value in a sentence. For a count it is a singular noun, such
     * as "grid", and for a time it is a phrase, such as "between updates". */
    const char *unit;
};

/* Two values on a sweep's axis, whose times the report compares in a sentence. */
struct contrast {
    int from, to;
    const char *change; /* the subject of that sentence: "One busy process" */
};

enum { MOST_FIXED = 3, MOST_ACROSS = 2, MOST_FIGURES = 3, MOST_CROSSINGS = 2, MOST_CONTRASTS = 2 };

/* Each array ends at its first entry that is all zero, or when it is full. */
struct sweep {
    const char *name; /* the work, in a sentence: "one valid grid" */
    const struct workload *workload;
    struct setting {
        const struct axis *axis;
        int value;
    } fixed[MOST_FIXED];
    struct varied along;               /* the horizontal axis of its figures, if they have one */
    struct varied across[MOST_ACROSS]; /* each combination makes curves or groups of its own */
    enum strategy_subset subset;
    bool explained; /* the time of its cases is split into shares */

    /* These override the defaults of each suite, unless they are 0. With `runs`, trials do not end
     * by the clock, so that all cases meet the same inputs. */
    int runs[SUITE_COUNT];
    double timeout[SUITE_COUNT];

    /* Whether `breakeven` measures the sweep. A sweep along the gap gives the fixed costs, and one
     * along threads gives the best thread count. Along any other axis, `breakeven` finds the
     * crossings by trying values from `ladder_from` up to at most `ladder_to`. */
    bool for_breakeven;
    int ladder_from, ladder_to;
    struct crossing crossings[MOST_CROSSINGS];

    enum question question;
    enum role role;
    struct contrast contrasts[MOST_CONTRASTS]; /* its answer, unless it has crossings or shares */
    const char *remark; /* optional: a sentence that follows its break-even points */
    bool has_table;     /* the section shows its cases in a table, for which it gets more trials */
    struct figure figures[MOST_FIGURES];
    bool timelines; /* the report traces a run of its first case under each strategy */
};

/* Returns whether the case is one of the sweep's. It may have any value on the axes in `chosen`,
 * which is NULL or ends with NULL; but if the sweep runs along one of those, it has no cases. */
bool sweep_includes(const struct sweep *sweep, const struct bench_case *asked,
                    const struct axis *const *chosen);

/* Returns whether a list that ends with NULL has the axis. */
bool axis_is_among(const struct axis *axis, const struct axis *const *list);

#endif
