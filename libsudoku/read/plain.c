#include "libsudoku/read/plain.h"

#include <string.h>

enum { CELLS = 81, LANES = 16 };

typedef uint8_t bytes __attribute__((vector_size(LANES)));
typedef uint64_t halves __attribute__((vector_size(LANES)));

/* Converts 16 characters, and gives all ones in each lane that held a digit or a dot. */
static inline bytes convert_lanes(const char *text, uint8_t *cells)
{
    bytes characters;
    memcpy(&characters, text, LANES);
    bytes values = characters - '0';
    bytes is_digit = (bytes)(values <= 9);
    values &= is_digit;
    memcpy(cells, &values, LANES);
    return is_digit | (bytes)(characters == '.');
}

static inline bool convert_line(const char *text, uint8_t *cells)
{
    /* The last vector overlaps the one before it, so nothing past the 81st cell is touched. */
    bytes good = convert_lanes(text + CELLS - LANES, cells + CELLS - LANES);
#pragma GCC unroll 5
    for (int at = 0; at + LANES <= CELLS; at += LANES)
        good &= convert_lanes(text + at, cells + at);
    return (((halves)good)[0] & ((halves)good)[1]) == UINT64_MAX;
}

size_t sudoku_plain_take(struct lines *lines, uint8_t *cells, size_t most)
{
    if (sudoku_lines_buffer(lines) != CELLS)
        return 0;
    const char *text = lines->buffer + lines->start, *end = lines->buffer + lines->end;
    size_t taken = 0;
    for (; taken < most && end - text > CELLS; taken++, cells += CELLS) {
        char ending = text[CELLS];
        if ((ending != '\n' && ending != '\r') || !convert_line(text, cells))
            break;
        text += CELLS + 1;
        if (ending == '\r' && text < end && *text == '\n')
            text++;
    }
    lines->after_cr = taken && text[-1] == '\r';
    lines->start = (size_t)(text - lines->buffer);
    lines->number += (long)taken;
    return taken;
}
