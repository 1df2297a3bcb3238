/* Judges whether each case is slower in a new build than in an old one, and prints the table of
 * `bench compare`. */
#ifndef HARNESS_COMPARE_H
#define HARNESS_COMPARE_H

#include "harness/results/results.h"
#include "support/table.h"

/* Says how two builds were measured, and how they are to be judged. */
struct judging {
    double threshold;    /* the smallest change that counts, in percent */
    int cases;           /* the number of cases, whose intervals must all hold at once */
    bool paired;         /* whether the trials of both builds ran in the same rounds */
    bool repeated_looks; /* whether the rounds went on until the verdict was clear */
    bool is_strict;      /* whether a case that may be slower, but is not surely so, fails too */
    double drift; /* if not paired, by how many percent the machine's speed may have changed */
};

/* VERDICT_SLOWER and all the verdicts after it fail the comparison. */
enum verdict {
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_INCONCLUSIVE,
    VERDICT_SLOWER,
    VERDICT_SLOWER_IN_TOTAL, /* A typical run is not clearly slower, but stalls make the total so.
                              */
    VERDICT_WRONG,           /* The new build gave a wrong answer. */
    VERDICT_UNFINISHED,      /* The new build failed, or timed out where the old one did not. */
    VERDICT_COUNT
};

struct judgement {
    enum verdict verdict;
    struct estimate ratio; /* the new time over the old, for a typical run */
    struct estimate total; /* the same for total time */
};

/* Judges one case. `old` is NULL if only the new build has that case. */
struct judgement judge(const struct judging *how, const struct record *old,
                       const struct record *new);

/* The two sides of a comparison. */
struct comparison {
    struct results old, new;
    int *old_of; /* for each new case, the index of the same case among the old, or -1 */
};

/* Prints each case's ratio and verdict, and returns the exit status. It counts the cases itself, so
 * `how.cases` need not be set. The status is the first of these that applies:
 *
 *     EXIT_BAD_ANSWER  a case is slower or wrong
 *     EXIT_USAGE       the two builds have no case in common
 *     EXIT_UNFINISHED  a case is VERDICT_UNFINISHED, or `is_strict` is set and one may be slower
 *     EXIT_GOOD        none of those */
int comparison_print(const struct comparison *sides, struct judging how, enum table_style style);

/* Returns whether a case that is measured until its verdict is clear needs no more rounds. */
bool comparison_is_clear(const struct judging *how, const struct record *old,
                         const struct record *new);

#endif
