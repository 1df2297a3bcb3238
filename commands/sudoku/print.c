#include "commands/sudoku/print.h"

#include <glib.h>
#include <stdio.h>

/* Adds a character to the phrase `into`, whose length is `used`, or prints it if `into` is NULL. */
static inline void put(struct phrase *into, size_t *used, char character)
{
    if (!into)
        putchar_unlocked(character);
    else if (*used + 1 < sizeof into->text)
        into->text[(*used)++] = character;
}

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

/* Returns the phrase's length. It is inlined so that no character pays for the test of `into`. */
__attribute__((always_inline)) static inline size_t fill(struct phrase *into, const char *format,
                                                         va_list arguments)
{
    size_t used = 0;
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            put(into, &used, *at);
            continue;
        }
        int longs = 0;
        while (*++at == 'l')
            longs++;
        char room[sizeof "-9223372036854775808"];
        room[sizeof room - 1] = '\0';
        const char *text = NULL;
        if (*at == 's')
            text = va_arg(arguments, const char *);
        else if (*at == 'd')
            text =
                write_decimal(room + sizeof room - 1, longs == 0   ? va_arg(arguments, int)
                                                      : longs == 1 ? va_arg(arguments, long)
                                                                   : va_arg(arguments, long long));
        else
            g_assert_not_reached();
        while (*text)
            put(into, &used, *text++);
    }
    return used;
}

void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(NULL, format, arguments);
    va_end(arguments);
}

struct phrase print_phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    result.text[fill(&result, format, arguments)] = '\0';
    va_end(arguments);
    return result;
}
