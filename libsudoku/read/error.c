/* Only with this does glibc give the strerror_r of POSIX, which is the one that musl has. */
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "libsudoku/read/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum sudoku_status sudoku_fault(struct sudoku_read_error *error, long line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->line = line;
    return SUDOKU_BAD_INPUT;
}

enum sudoku_status sudoku_system_fault(struct sudoku_read_error *error, int number)
{
    char cause[128];
    if (strerror_r(number, cause, sizeof cause) != 0)
        return sudoku_fault(error, 0, "cannot read: error %d", number);
    return sudoku_fault(error, 0, "cannot read: %s", cause);
}
