/* Checks that a program prints the same as the baseline does. It disregards what varies among the
 * baseline's own runs, times, the number of threads, the order of lines, the last digits of
 * floating-point numbers, and lines that the user asks it to ignore. */
#ifndef PROFILER_OUTPUT_H
#define PROFILER_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What one run wrote to standard output. Start from {0}. */
struct output {
    GByteArray *start; /* its first bytes, or NULL if there were none */
    uint64_t size;
    uint64_t hash;               /* of its finished lines, in any order */
    uint64_t line_hash;          /* of the whole words of its unfinished line */
    char rest[sizeof(uint64_t)]; /* the bytes after those words, and then zeros */
    size_t rest_count;
};

/* Adds bytes to the end of an output, in bounded memory. */
void output_append(struct output *output, const char *bytes, size_t count);

/* The different outputs of one case's runs. Start from {0}. */
struct outputs {
    GArray *kept; /* of struct output */
    size_t bytes;
    int runs;
    bool has_more; /* there were others, for which there was no room */
};

/* Keeps an output if it is whole, and unless it has one like it. Either way, the caller must not
 * use it again. */
void outputs_add(struct outputs *outputs, struct output *output, bool is_whole);
void outputs_free(struct outputs *outputs);

enum output_verdict { OUTPUT_SAME, OUTPUT_UNCHECKED, OUTPUT_DIFFERS };

struct output_check {
    enum output_verdict verdict;
    const char *remark; /* optional: why nothing was checked, or why no lines can be shown */
    /* For a difference in text, one line of each side. Either may be NULL, if only the other side
     * has such a line. The caller frees both. */
    char *expected, *got;
    bool is_partial; /* It is the same only if some numbers or lines are disregarded. */
};

/* Compares each output of a case that had so many threads with the baseline's. `ignore` may be
 * NULL. */
struct output_check outputs_check(const struct outputs *baseline, const struct outputs *outputs,
                                  int threads, const GRegex *ignore);

#endif
