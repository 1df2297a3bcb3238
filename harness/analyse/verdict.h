/* Whether one case is slower in a new build than in an old one. */
#ifndef HARNESS_VERDICT_H
#define HARNESS_VERDICT_H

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
    FASTER,
    SAME,
    INCONCLUSIVE,
    SLOWER,
    SLOWER_IN_TOTAL,
    WRONG,
    UNFINISHED,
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

#endif
