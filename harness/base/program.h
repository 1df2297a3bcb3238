/* What the three commands share: exit statuses, messages, and how they start and end.
 *
 * Above harness/runtime, a function that can fail says why with `fail`, once, and returns that exit
 * status; 0 is success. */
#ifndef HARNESS_PROGRAM_H
#define HARNESS_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum exit_status {
    EXIT_GOOD = 0,
    EXIT_BAD_ANSWER = 1, /* an invalid or unsolvable grid, a wrong answer, a regression */
    EXIT_USAGE = 2,      /* or unreadable input */
    EXIT_UNFINISHED = 3, /* a time-out, no more threads or memory, a failed write */
};

/* Makes a failed write an error that can be reported, not a fatal signal. */
void program_start(void);

/* Flushes standard output, and returns the status to exit with. */
int program_end(int status);

/* The status for a command in which both things happened. */
int worse_status(int a, int b);

/* Both print one line on standard error, after the program's name, with control codes escaped. */
__attribute__((format(printf, 2, 3))) int fail(int status, const char *format, ...);
__attribute__((format(printf, 1, 2))) void tell(const char *format, ...);

/* These end the program with EXIT_UNFINISHED when memory runs out. New memory from must_alloc is
 * zeroed. */
__attribute__((returns_nonnull)) void *must_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *must_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *must_format(const char *format, ...);
_Noreturn void out_of_memory(void);

/* Makes room for one more in an array of `count` items that only this function has allocated. */
__attribute__((returns_nonnull)) void *must_grow(void *items, size_t count, size_t size);

/* Whether `stream` is a terminal whose user has not turned colour off. */
bool wants_colour(FILE *stream);

/* A seed for a user who gave none; short enough to type again. */
uint64_t fresh_seed(void);

#endif
