#include "libsudoku/read/row.h"

#include <stdarg.h>
#include <stdio.h>

enum sudoku_status sudoku_fail(struct sudoku_read_error *error, long line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->line = line;
    return SUDOKU_BAD_INPUT;
}

void *sudoku_grow(void *array, int *capacity, size_t item_size)
{
    void *grown =
        *capacity < 1 << 29 ? reallocarray(array, 2 * (size_t)*capacity + 16, item_size) : NULL;
    *capacity = grown ? 2 * *capacity + 16 : *capacity;
    return grown ? grown : array;
}
