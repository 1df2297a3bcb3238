#include "libsudoku/read/header.h"

#include <string.h>

enum { HEADER_DIGITS = 7 };

/* Takes up to HEADER_DIGITS digits; -1 if there are none or more. */
static int take_count(const char **at, const char *end)
{
    int value = 0, digits = 0;
    for (; *at < end && is_digit(**at); ++*at) {
        if (++digits > HEADER_DIGITS)
            return -1;
        value = value * 10 + (**at - '0');
    }
    return digits ? value : -1;
}

void sudoku_note_header(const struct splitter *s)
{
    int last = s->count - 1;
    while (last > 0 && !s->word[last].length)
        last--;
    const char *at = s->word[0].text, *end = s->word[last].text + s->word[last].length;
    int first = take_count(&at, end), second = 0, size = 1;
    bool crossed = false;
    if (at < end && !(*at == '.' && at + 1 == end)) {
        for (; at < end && strchr(" \t,;xX", *at); at++)
            crossed |= letter_rank(*at) >= 0;
        second = take_count(&at, end);
        size = at == end ? 2 : 0;
    }
    /* 12x4 and 1x2x are packed rows with blanks. */
    bool sides = first > 1 && second > 1 && (first == second || (first < 10 && second < 10));
    if (first < 0 || second < 0 || (crossed && !sides) || last > (crossed ? 2 : 1))
        return;
    if (crossed && s->word[0].length == 4)
        return;
    s->row->header_size = size;
    s->row->header[0] = first;
    s->row->header[1] = second;
    s->row->crossed = crossed && size;
}
