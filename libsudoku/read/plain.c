#include "libsudoku/read/plain.h"

#include <stdlib.h>
#include <string.h>

enum { CELLS = 81, LANES = 16, MOST_DIGITS = 3 };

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

static inline bool has_twin(const char *text)
{
    uint8_t ignored[CELLS];
    return text[CELLS] == ',' && convert_line(text + CELLS + 1, ignored);
}

size_t sudoku_plain_take(struct lines *lines, uint8_t *cells, size_t most, bool *twins)
{
    ptrdiff_t length = (ptrdiff_t)sudoku_lines_buffer(lines);
    bool paired = *twins = length == 2 * CELLS + 1;
    if (length != CELLS && !paired)
        return 0;
    const char *text = lines->buffer + lines->start, *end = lines->buffer + lines->end;
    size_t taken = 0;
    for (; taken < most && end - text > length; taken++, cells += CELLS) {
        char ending = text[length];
        if ((ending != '\n' && ending != '\r') || !convert_line(text, cells) ||
            (paired && !has_twin(text)))
            break;
        text += length + 1;
        if (ending == '\r' && text < end && *text == '\n')
            text++;
    }
    lines->after_cr = taken && text[-1] == '\r';
    lines->start = (size_t)(text - lines->buffer);
    lines->number += (long)taken;
    return taken;
}

bool sudoku_plain_row(const char *text, bool minus_one_is_blank, struct row *row)
{
    struct cell cells[SUDOKU_MAX_SIZE];
    int count = 0;
    bool lone_digit = false; /* without one, the words might be packed boxes */
    for (; *text; text += *text == ' ') {
        bool negative = *text == '-';
        const char *start = text += negative;
        int value = 0;
        while (is_digit(*text) && text - start < MOST_DIGITS)
            value = value * 10 + (*text++ - '0');
        if (text == start || (*text && *text != ' ') || count == SUDOKU_MAX_SIZE)
            return false;
        lone_digit |= !negative && text - start == 1;
        bool blank = negative && value == 1 && minus_one_is_blank;
        cells[count++] = (struct cell){blank ? CELL_MARK : CELL_NUMBER, negative ? -value : value};
    }
    size_t size = (size_t)count * sizeof *cells;
    if (count < SUDOKU_MIN_SIZE || !lone_digit || !(row->cells = malloc(size)))
        return false;
    memcpy(row->cells, cells, size);
    row->count = count;
    return true;
}
