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
    void (*write)(GString *code, const struct record *record);
    const char *needs; /* the header and the flag that its code needs */
};

/* The most common library comes first. The last row has no `entry` and no code, and stands for all
 * the other strategies. */
extern const struct library libraries[];

const struct library *library_of(const struct bench_case *asked);

/* Returns lines of code that thread a loop as the case did, or NULL if a program could not do the
 * same through a library. The caller frees the text.
 *
 * The code calls the loop's own `run` and `finish`, on `state` and `items`, and numbers the workers
 * from 0 to below the case's number of threads. */
char *library_code(const struct record *record, bool has_finish);

#endif
