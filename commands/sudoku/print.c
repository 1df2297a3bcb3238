#include "commands/sudoku/print.h"

#include <glib.h>
#include <stdio.h>

/* Adds a character at `at` in the phrase, and returns the place for the next. A phrase that is full
 * is printed and emptied if `prints` is true, and otherwise takes no more. */
static inline char *put(struct phrase *phrase, bool prints, char *at, char character)
{
    *at = character;
    if (at + 1 < phrase->text + sizeof phrase->text)
        return at + 1;
    if (prints)
        fwrite_unlocked(phrase->text, 1, sizeof phrase->text, stdout);
    return prints ? phrase->text : at;
}

/* Returns the end of the text in the phrase. */
static char *fill(struct phrase *phrase, bool prints, const char *format, va_list arguments)
{
    char *end = phrase->text;
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            end = put(phrase, prints, end, *at);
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
            end = put(phrase, prints, end, *text++);
    }
    return end;
}

void print(const char *format, ...)
{
    struct phrase rest;
    va_list arguments;
    va_start(arguments, format);
    fwrite_unlocked(rest.text, 1, (size_t)(fill(&rest, true, format, arguments) - rest.text),
                    stdout);
    va_end(arguments);
}

struct phrase print_phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    *fill(&result, false, format, arguments) = '\0';
    va_end(arguments);
    return result;
}
