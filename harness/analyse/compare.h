/* The table of verdicts on two builds. */
#ifndef HARNESS_COMPARE_H
#define HARNESS_COMPARE_H

#include "harness/base/table.h"
#include "harness/results/results.h"

struct judging {
    double threshold;    /* percent */
    int cases;           /* whose intervals must all hold at once */
    bool paired;         /* both sides' trials ran in the same rounds */
    bool repeated_looks; /* and went on until the verdict was clear */
    double drift;        /* if not paired: by what percent a time may move between invocations */
};

/* The last four fail a comparison. */
enum verdict {
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_INCONCLUSIVE,
    VERDICT_SLOWER,
    VERDICT_SLOWER_IN_TOTAL,
    VERDICT_WRONG,
    VERDICT_UNFINISHED,
    VERDICT_COUNT
};

struct judgement {
    enum verdict verdict;
    struct estimate ratio, total; /* of new to old: by medians, and by total time */
    bool approximate;             /* `ratio` has only a stretched 95% interval */
};

/* `old` is NULL for a case that only the new side has. */
struct judgement judge(const struct judging *how, const struct record *old,
                       const struct record *new);

/* Prints each case's ratio and verdict; it counts `how.cases` itself. Returns EXIT_BAD_ANSWER if
 * any is slower or wrong, EXIT_USAGE if the sides share no case, and EXIT_UNFINISHED if one no
 * longer has a time, or is new and failed. */
int comparison_print(const struct results *olds, const struct results *news, struct judging how,
                     enum table_style style);

/* For paired_builds, with a struct judging as the context. */
bool comparison_is_clear(const void *context, const struct record *old, const struct record *new,
                         int cases);

#endif
