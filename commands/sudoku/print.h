/* Fills in the templates of reports. A report is hundreds of short pieces, and printf would spend
 * several times as long on them as it takes to check the grid. A template may hold only %s, and
 * %d with any number of `l`s, without flags or widths. For anything else, use printf. */
#ifndef COMMANDS_SUDOKU_PRINT_H
#define COMMANDS_SUDOKU_PRINT_H

#include "support/phrase.h"

/* Prints the result on standard output. Only the main thread may call this. */
__attribute__((format(printf, 1, 2))) void print(const char *format, ...);

/* Returns the result as a phrase. */
__attribute__((format(printf, 1, 2))) struct phrase print_phrase(const char *format, ...);

/* Writes a number's digits so that they end just before `end`, and returns where they start. */
static inline char *write_decimal(char *end, long long value)
{
    unsigned long long rest = value < 0 ? -(unsigned long long)value : (unsigned long long)value;
    do
        *--end = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--end = '-';
    return end;
}

#endif
