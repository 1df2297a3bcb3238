/* What each strategy costs and from where it pays, read from the sweeps of curve.h. */
#ifndef HARNESS_BREAKEVEN_H
#define HARNESS_BREAKEVEN_H

#include "harness/analyse/curve.h"
#include "harness/base/table.h"

enum crossing { CROSSING_BATCH, CROSSING_GRAIN, CROSSING_METG, CROSSING_COUNT };

extern const struct crossing_info {
    const char *name; /* in CSV */
    const struct sweep *sweep;
    double level;
} crossings[CROSSING_COUNT];

/* NAN stands for what was not measured. */
struct breakeven {
    char strategy[MAX_STRATEGY_NAME];
    char name[MAX_STRATEGY_NAME]; /* the same, safe to show */
    struct estimate hot, cold;    /* the time to check one grid; cold is after the longest gap */
    double gap_us;
    struct threshold {
        struct estimate at; /* as from curve_crossing */
        double tried;       /* the largest that was measured */
        double quarter,
            fourfold; /* what the sweep measures at a quarter of it, and at four times */
    } thresholds[CROSSING_COUNT];
    double best_threads;
    struct estimate best_speedup;
};

struct breakevens {
    int count, cpus;
    struct breakeven of[MOST_STRATEGIES];
};

/* The caller frees it. */
struct breakevens *breakevens_find(const struct results *results);

/* Whether the measurements on either side bear the threshold out. */
bool threshold_confirmed(const struct threshold *threshold, enum crossing crossing);

/* "12" or "1,200". */
struct phrase grids_phrase(double count);

void breakevens_print(FILE *out, const struct breakevens *breakevens, enum table_style style);
void breakevens_write_csv(FILE *out, const struct breakevens *breakevens);

/* A few plain sentences, as a list. */
void advice_print(FILE *out, const struct breakevens *breakevens, enum table_style style);

#endif
