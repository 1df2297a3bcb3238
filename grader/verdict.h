/* Finds the verdict in what a validator printed. docs/grading.md gives the rules. */
#ifndef GRADER_VERDICT_H
#define GRADER_VERDICT_H

enum verdict { VERDICT_VALID, VERDICT_INVALID, VERDICT_UNCLEAR };

struct reading {
    enum verdict verdict;
    const char *line; /* the start of the line that decided; NULL if unclear */
};

struct reading read_verdict(const char *output);

#endif
