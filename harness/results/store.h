/* The three files of a benchmark: NAME.csv, NAME.summary.csv and NAME.json. */
#ifndef HARNESS_STORE_H
#define HARNESS_STORE_H

#include "harness/results/results.h"

#define RESULTS_FOLDER "results"

enum result_file { FILE_RUNS, FILE_SUMMARY, FILE_JSON, FILE_BREAKEVEN, FILE_EXPLAIN };

/* The path of one of the files, given that of either CSV. The caller frees it. */
char *store_path(const char *any_csv, enum result_file file);

/* Whether a name is that of a runs file or a summary. */
bool store_is_result_name(const char *name);

/* A path for a runs file in `folder` that no other invocation will pick. The caller frees it. */
char *store_fresh_path(const char *folder, const char *kind);

/* Finds out whether the three files could be written, and touches none. */
int store_probe(const char *runs_path);

/* Writes all three, or none. */
int store_write(const struct results *results, const char *runs_path);

/* Reads either CSV, and the context beside it if that is there. A runs file is summarised afresh.
 * `results` must have only its schema. On failure this names file and line, and leaves it so. */
int store_load(struct results *results, const char *path);

enum { MOST_SUMMARY_FIGURES = 48 };

struct summary_figure {
    const char *column;
    double *value;
};

/* Lists where each lies in `summary`, with the metrics of `workload`, and returns how many. */
int summary_figures(struct summary *summary, const struct workload *workload,
                    struct summary_figure figures[MOST_SUMMARY_FIGURES]);

#endif
