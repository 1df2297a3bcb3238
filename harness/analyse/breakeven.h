/* What each strategy costs and from where it pays, read from the sweeps that are `for_breakeven`.
 * NAN stands for what was not measured. */
#ifndef HARNESS_BREAKEVEN_H
#define HARNESS_BREAKEVEN_H

#include "harness/analyse/curve.h"
#include "harness/base/table.h"

/* What was found on one curve. Its sweep's axis says which of the three parts is filled in. */
struct finding {
    const struct sweep *sweep;
    struct bench_case asked; /* any case of the curve */
    int record;              /* the index of that case */

    struct estimate hot,
        cold; /* along the gap: the time of a run, with none and after the longest */
    double gap_ns;

    double best_threads; /* along threads */
    struct estimate best_speedup;

    const struct crossing *crossing; /* along any other axis; else NULL */
    struct estimate at;              /* as from curve_crossing */
    double first_tried;              /* the least value that was measured */
    double tried;                    /* the largest value that was measured */
    /* Those two as they are reported: the same, but for an efficiency. There they are a run's time
     * multiplied by its CPUs and divided by its tasks, which is Task Bench's granularity. */
    struct estimate shown;
    double shown_tried;
    double work_ns;                    /* what the baseline takes at `at` */
    struct estimate quarter, fourfold; /* the measure at a quarter of `at`, and at four times */
};

struct findings {
    int count, cpus;
    struct finding *of; /* by sweep, then by crossing. The caller frees it */
};

struct findings findings_of(const struct results *results);

/* Whether the whole interval is below the level at a quarter of the point, and above it at four
 * times. */
bool finding_confirmed(const struct finding *finding);

/* A value on the finding's axis: "86", "1,200" or "7.00 us". */
struct phrase finding_value(const struct finding *finding, double value);

/* Whether two findings answer the same question about the same work. */
bool findings_alike(const struct finding *a, const struct finding *b);

void findings_print(FILE *out, const struct findings *findings, enum table_style style);
void findings_write_csv(FILE *out, const struct findings *findings, const struct schema *schema);

/* From where each strategy pays, for all the findings that are like `first`. NULL if an earlier one
 * is, or it is no speed-up's. With `brief`, it names only the first to pay, plug-ins and the
 * course's. The caller frees it. */
char *advice_on_size(const struct findings *findings, const struct finding *first, bool brief);

/* A few plain sentences, as a list. */
void advice_print(FILE *out, const struct findings *findings, enum table_style style);

#endif
