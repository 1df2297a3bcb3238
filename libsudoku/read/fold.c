#include "libsudoku/read/fold.h"

#include <stddef.h>
#include <string.h>

enum { ESCAPE = 0x1b, DOS_END_OF_FILE = 0x1a };

/* The ASCII character that does the job of this code point in a grid, or NO_TWIN. */
static char ascii_twin(unsigned code)
{
    /* The first range that holds the code wins. */
    static const struct {
        unsigned first, last;
        char twin;
    } ranges[] = {
        {0x00a0, 0x00a0, ' '},  {0x2000, 0x200f, ' '}, {0x202f, 0x202f, ' '}, /* spaces */
        {0x2060, 0x2060, ' '},  {0x3000, 0x3000, ' '}, {0xfeff, 0xfeff, ' '}, /* and the BOM */
        {0x2010, 0x2015, '-'},  {0x2212, 0x2212, '-'},                        /* dashes */
        {0x00b7, 0x00b7, '.'},  {0x2022, 0x2022, '.'}, {0x25a1, 0x25a1, '.'}, /* dots, a square */
        {0x2018, 0x201f, '\''},                                               /* quotes */
        {0x00d7, 0x00d7, 'x'},                                                /* times */
        {0x2502, 0x2503, '|'},  {0x2506, 0x2507, '|'}, {0x250a, 0x250b, '|'}, /* upright lines */
        {0x254e, 0x254f, '|'},  {0x2551, 0x2551, '|'}, {0x00a6, 0x00a6, '|'}, /* and more */
        {0x2500, 0x257f, '='},                                                /* other frames */
    };
    if (code >= 0xff01 && code <= 0xff5e) /* full-width forms */
        return (char)(code - 0xff01 + '!');
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].twin;
    return NO_TWIN;
}

/* Gives the length of the character at `text`. What is not UTF-8 is taken for Latin-1. */
static size_t decode_character(const char *text, unsigned *code)
{
    unsigned lead = (unsigned char)text[0];
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc2 ? 2 : 1;
    unsigned bits = lead & 0x7fU >> length;
    *code = lead;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 1;
        bits = bits << 6 | (text[i] & 0x3f);
    }
    if (length > 1 && bits >= 0x80)
        *code = bits;
    return length;
}

bool sudoku_fold_line(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        unsigned char byte = (unsigned char)*from;
        if ((byte >= ' ' && byte < 0x80) || byte == '\t') {
            *to++ = *from++;
        } else if (byte >= 0x80) {
            unsigned code;
            size_t length = decode_character(from, &code);
            char twin = ascii_twin(code);
            if (twin == NO_TWIN)
                to = (char *)memmove(to, from, length) + length;
            else
                *to++ = twin;
            from += length;
        } else if (byte == ESCAPE && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += *from != '\0';
        } else if (byte == '\f' || byte == '\v' || byte == ESCAPE || byte == DOS_END_OF_FILE) {
            *to++ = ' ';
            from++;
        } else {
            return false;
        }
    }
    *to = '\0';
    return true;
}
