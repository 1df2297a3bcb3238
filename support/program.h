/* What gen, sudoku and bench share: exit statuses, error messages, and the first and last steps of
 * main.
 *
 * All code above harness/runtime follows one convention for errors. A function that can fail
 * reports the cause once, by calling `fail`, and returns that exit status. It returns 0 for
 * success. Its callers pass the status on without another message. */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum exit_status {
    EXIT_GOOD = 0,
    EXIT_BAD_ANSWER = 1, /* an invalid or unsolvable grid, a wrong answer, or a regression */
    EXIT_USAGE = 2,      /* a wrong command line, or unreadable input */
    EXIT_UNFINISHED = 3, /* a time-out, a lack of threads or memory, or a failed write */
};

/* Call this first in main. It makes a write to a closed pipe, or past the limit on file size, an
 * error that can be reported instead of a fatal signal. It also makes GLib and Jansson call
 * out_of_memory when an allocation fails. */
void program_start(void);

/* Call this last in main. It flushes standard output and returns `status`, unless the output could
 * not be written. Then it reports that, and returns EXIT_UNFINISHED. */
int program_end(int status);

/* Returns the exit status for a command whose parts ended with `a` and `b`. EXIT_USAGE outranks all
 * others, and otherwise the higher number does. */
int worse_status(int a, int b);

/* What is printed for people to read is laid out for a terminal of this many columns. */
enum { TERMINAL_WIDTH = 100 };

/* Writes `text` and a line break, on a line that already has `column` characters. A text that is
 * too long for a terminal is broken between words, and its later lines are indented by `indent`. A
 * word, such as a path, is never broken. */
void put_wrapped(FILE *out, const char *text, int column, int indent);

/* Prints a message on standard error, after the program's name and with control codes escaped. It
 * is wrapped on a terminal, and is one line anywhere else, so that a script can read it. */
__attribute__((format(printf, 1, 2))) void tell(const char *format, ...);

/* Prints a message as `tell` does, and returns `status`. */
__attribute__((format(printf, 2, 3))) int fail(int status, const char *format, ...);

/* Reports that memory has run out, and ends the program with EXIT_UNFINISHED. */
_Noreturn void out_of_memory(void);

/* Returns whether `stream` is a terminal whose user has not turned colour off. */
bool wants_colour(FILE *stream);

/* Returns a new random seed for a user who gave none. It has 31 bits, so that it is short enough to
 * type again. */
uint64_t fresh_seed(void);

#endif
