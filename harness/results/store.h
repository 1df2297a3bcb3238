/* Writes and reads the three files of a benchmark: NAME.csv, NAME.summary.csv and NAME.json.
 * docs/results.md describes them. store.c writes them, and load.c reads them. Functions that return
 * int give an exit status, unless they say otherwise. */
#ifndef HARNESS_STORE_H
#define HARNESS_STORE_H

#include "harness/results/results.h"

#define RESULTS_FOLDER "results"

/* The files that make up a set of results. Every set has the first three. */
enum result_file {
    FILE_RUNS,
    FILE_SUMMARY,
    FILE_JSON,
    FILE_BREAKEVEN,
    FILE_EXPLAIN,
    FILE_EXPLAIN_SVG,
    FILE_EXPLAIN_PNG,
    RESULT_FILE_COUNT
};

/* Returns the path of one of a benchmark's files, given the path of its runs file or its summary.
 * The caller frees it. */
char *store_path(const char *any_csv, enum result_file file);

/* Returns whether a file's name is that of a runs file or a summary. */
bool store_is_result_name(const char *name);

/* Returns a path for a runs file in `folder`, made unique by the time and a random number. The
 * caller frees it. */
char *store_fresh_path(const char *folder, const char *kind);

/* Checks that a set of that name could be written, and would replace nothing but an earlier set. It
 * changes no file. */
int store_probe(const char *runs_path);

/* Writes the three files, and deletes the other files of an earlier set of that name. If writing
 * fails, the earlier set stays as it was. */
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
