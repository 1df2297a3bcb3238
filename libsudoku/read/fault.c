#include "libsudoku/read/fault.h"

#include <stdarg.h>
#include <stdio.h>

enum sudoku_status sudoku_fault(struct sudoku_read_error *error, long line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->line = line;
    return SUDOKU_BAD_INPUT;
}
