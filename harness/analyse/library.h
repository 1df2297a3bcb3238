/* The threading libraries that `bench advise` prefers, and the code that it gives for each. */
#ifndef HARNESS_LIBRARY_H
#define HARNESS_LIBRARY_H

#include <glib.h>

#include "harness/results/results.h"
#include "strategies/registry.h"

struct library {
    const struct strategy_entry *entry;
    enum strategy_schedule usual_schedule;
    bool finds_own_chunks; /* It sizes its chunks as it goes, so a fixed one is no use to it. */
    bool is_openmp;        /* OMP_PROC_BIND pins its threads. */
    /* Writes the statements that share `items` among `workers`. */
    void (*write)(GString *code, const struct record *record);
    const char *cpus;  /* an expression for the threads that it would use on another machine */
    const char *needs; /* the headers and the flag that its code needs */
};

/* The most common library comes first. The last row has no `entry` and no code, and stands for all
 * the other strategies. */
extern const struct library libraries[];

const struct library *library_of(const struct bench_case *asked);

/* Returns how many chunks the case has for each worker, or 0 if it has no chunk size. The code
 * keeps this number at any size, and so does the search for a break-even size. */
int chunks_a_worker(const struct record *record);

/* Returns lines of code that thread a loop as the case did, or NULL if a program could not do the
 * same through a library. The caller frees the text.
 *
 * The code calls the loop's own `run` and `finish`, on `state` and `items`. Its first line defines
 * `workers`, and it numbers them from 0. It stays sequential on fewer than `least_items`. */
char *library_code(const struct record *record, double least_items, bool has_finish);

#endif
