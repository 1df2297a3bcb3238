/* Writes and reads the three files of a benchmark: NAME.csv, NAME.summary.csv and NAME.json.
 * docs/results.md describes them. store.c writes them, and load.c reads them. Functions that return
 * int give an exit status, unless they say otherwise. */
#ifndef HARNESS_STORE_H
#define HARNESS_STORE_H

#include "harness/results/results.h"

#define RESULTS_FOLDER "results"

enum result_file { FILE_RUNS, FILE_SUMMARY, FILE_JSON, FILE_BREAKEVEN, FILE_EXPLAIN };

/* Returns the path of one of a benchmark's files, given the path of its runs file or its summary.
 * The caller frees it. */
char *store_path(const char *any_csv, enum result_file file);

/* Returns whether a file's name is that of a runs file or a summary. */
bool store_is_result_name(const char *name);

/* Returns a path for a runs file in `folder`, made unique by the time and a random number. The
 * caller frees it. */
char *store_fresh_path(const char *folder, const char *kind);

/* Checks that the three files could be written, without changing any of them. */
int store_probe(const char *runs_path);

/* Writes all three files. If that fails, it leaves none of them. */
int store_write(const struct results *results, const char *runs_path);

/* Reads a runs file or a summary, and the JSON file beside it if there is one. A runs file is
 * summarised again. `results` must hold nothing but its schema. On failure, this prints a message
 * with the file and the line, and leaves `results` as it was. */
int store_load(struct results *results, const char *path);

enum { MOST_SUMMARY_FIGURES = 48 };

/* Ties a numeric column of the summary file to its field, so that writing and reading share one
 * list. */
struct summary_figure {
    const char *column;
    double *value;
};

/* Lists the numeric columns for a case of `workload`, with pointers into `summary`. Returns how
 * many there are. */
int summary_figures(struct summary *summary, const struct workload *workload,
                    struct summary_figure figures[MOST_SUMMARY_FIGURES]);

#endif
