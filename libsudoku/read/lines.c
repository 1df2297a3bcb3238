#include "libsudoku/read/lines.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* Typographic characters are folded to ASCII, so that the later stages need to know only one
 * space, one dash and one bar. */

enum { NOT_ASCII = 0x7f }; /* This stands for a character that is no cell and no separator. */

enum { ESCAPE = 0x1b, DOS_END_OF_FILE = 0x1a };

/* Gives the ASCII character that does the job of this code point in a grid, or NOT_ASCII. */
static char to_ascii(unsigned code)
{
    /* The first range that holds the code wins. */
    static const struct {
        unsigned first, last;
        char ascii;
    } ranges[] = {
        {0x00a0, 0x00a0, ' '},  {0x2000, 0x200f, ' '}, {0x202f, 0x202f, ' '}, /* spaces */
        {0x2060, 0x2060, ' '},  {0x3000, 0x3000, ' '}, {0xfeff, 0xfeff, ' '}, /* and the BOM */
        {0x2010, 0x2015, '-'},  {0x2212, 0x2212, '-'},                        /* dashes */
        {0x00b7, 0x00b7, '.'},  {0x2022, 0x2022, '.'}, {0x25a1, 0x25a1, '.'}, /* dots, a square */
        {0x2018, 0x201f, '\''},                                               /* quotes */
        {0x00d7, 0x00d7, 'x'},                                                /* times */
        {0x2502, 0x2503, '|'},  {0x2506, 0x2507, '|'}, {0x250a, 0x250b, '|'}, /* upright lines */
        {0x254e, 0x254f, '|'},  {0x2551, 0x2551, '|'}, {0x00a6, 0x00a6, '|'}, /* more of those */
        {0x2500, 0x257f, '='},                                                /* other frames */
    };
    if (code >= 0xff01 && code <= 0xff5e) /* These are the full-width forms of ASCII. */
        return (char)(code - 0xff01 + '!');
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].ascii;
    return NOT_ASCII;
}

/* Decodes the character at `text`, and gives its length. What is not UTF-8 is taken for Latin-1. */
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
            char ascii = to_ascii(code);
            if (ascii == NOT_ASCII)
                to = (char *)memmove(to, from, length) + length;
            else
                *to++ = ascii;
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

enum {
    /* A read of this size needs few system calls, and is still in the cache when it is parsed. */
    CHUNK = 128 << 10,
    /* There must be room for a chunk, and for the UTF-8 that it may become. */
    ROOM = 3 * CHUNK,
    COPY_LIMIT = 256 << 10, /* The largest grid fits in this, written as numbers. */
    LINE_LIMIT = 1 << 20,
    /* A check report can list every cell of a 225x225 grid three times. */
    JSON_LINE_LIMIT = 64 << 20,
};

static void stop_reading(struct lines *lines, int number)
{
    lines->stop = number == ENOMEM ? SUDOKU_NO_MEMORY : SUDOKU_BAD_INPUT;
    lines->read_errno = number;
}

/* Opens a decoder if the first two bytes show UTF-16, by a byte order mark or by the zero half
 * of an ASCII character. The text is decoded as UCS-2, because glibc has that without loadable
 * modules, and no cell needs more. */
static void open_decoder(struct lines *lines)
{
    const unsigned char *bytes = (unsigned char *)lines->buffer;
    bool little = (bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]);
    bool big = (bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]);
    iconv_t decoder = little || big ? iconv_open("UTF-8", little ? "UCS-2LE" : "UCS-2BE") : NULL;
    if ((intptr_t)decoder == -1)
        stop_reading(lines, errno);
    else
        lines->decoder = decoder;
    lines->begun = true;
}

/* Turns the bytes after `end` into UTF-8, by way of the free part of the buffer. An odd byte waits
 * for the next read. */
static void decode(struct lines *lines)
{
    char *from = lines->buffer + lines->end, *text = lines->buffer + lines->filled, *to = text;
    size_t left = lines->filled - lines->end, room = lines->capacity - lines->filled;
    while (iconv(lines->decoder, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        *to++ = NOT_ASCII; /* This is half of a surrogate pair, such as an emoji. */
        from += 2;
        left -= 2;
    }
    size_t length = (size_t)(to - text);
    memcpy(to, from, left);
    memmove(lines->buffer + lines->end, text, length + left);
    lines->end += length;
    lines->filled = lines->end + left;
}

static bool make_room(struct lines *lines)
{
    if (lines->start) {
        memmove(lines->buffer, lines->buffer + lines->start, lines->filled - lines->start);
        lines->end -= lines->start;
        lines->filled -= lines->start;
        lines->start = 0;
    }
    if (lines->capacity >= lines->filled + ROOM)
        return true;
    size_t capacity = 2 * lines->filled + ROOM;
    char *buffer = realloc(lines->buffer, capacity);
    if (!buffer)
        return false;
    lines->buffer = buffer;
    lines->capacity = capacity;
    return true;
}

static void fill(struct lines *lines)
{
    if (!make_room(lines)) {
        lines->stop = SUDOKU_NO_MEMORY;
        return;
    }
    struct pollfd input = {.fd = lines->fd, .events = POLLIN};
    if (lines->before_wait && poll(&input, 1, 0) <= 0 && !lines->before_wait(lines->context)) {
        stop_reading(lines, ECANCELED);
        return;
    }
    ssize_t got = read(lines->fd, lines->buffer + lines->filled, CHUNK);
    if (got > 0) {
        lines->filled += (size_t)got;
        if (!lines->begun && lines->filled >= 2)
            open_decoder(lines);
        if (lines->decoder)
            decode(lines);
        else if (lines->begun && !lines->stop)
            lines->end = lines->filled;
    } else if (got == 0) {
        lines->stop = SUDOKU_END;
        lines->end = lines->filled;
    } else if (errno != EINTR) {
        stop_reading(lines, errno);
    }
    memset(lines->buffer + lines->filled, 0, LINES_SLACK);
}

static bool too_long(const struct lines *lines, size_t length)
{
    return length > LINE_LIMIT &&
           (length > JSON_LINE_LIMIT || memcmp(lines->buffer + lines->start, "{\"", 2) != 0);
}

size_t sudoku_lines_buffer(struct lines *lines)
{
    for (size_t length = 0;; fill(lines)) {
        if (lines->after_cr && lines->start < lines->end) {
            lines->start += lines->buffer[lines->start] == '\n';
            lines->after_cr = false;
        }
        if (lines->start + length < lines->end) {
            length += strcspn(lines->buffer + lines->start + length, "\n\r");
            if (lines->start + length < lines->end)
                return length;
            length = lines->end - lines->start;
        }
        if (lines->stop || too_long(lines, length))
            return length;
    }
}

static void copy_line(struct lines *lines, const char *line)
{
    size_t length = strlen(line);
    if (!lines->copy)
        lines->copy = malloc(COPY_LIMIT);
    lines->copying = lines->copy && lines->copied + length + 2 <= COPY_LIMIT;
    if (lines->copying)
        stpcpy(stpcpy(lines->copy + lines->copied, line), "\n");
    lines->copied += length + 1;
}

enum sudoku_status sudoku_lines_next(struct lines *lines, char **text,
                                     struct sudoku_read_error *error)
{
    size_t length = sudoku_lines_buffer(lines);
    if (too_long(lines, length))
        return sudoku_fail(error, lines->number + 1, "the line is longer than %d MB",
                           (length > JSON_LINE_LIMIT ? JSON_LINE_LIMIT : LINE_LIMIT) >> 20);
    bool ended = lines->start + length < lines->end;
    if (!ended && lines->stop == SUDOKU_BAD_INPUT)
        return sudoku_fail(error, 0, "cannot read: %s", strerror(lines->read_errno));
    if (!ended && (!length || lines->stop != SUDOKU_END))
        return lines->stop;

    char *line = lines->buffer + lines->start;
    bool binary = ended && line[length] == '\0';
    lines->after_cr = ended && line[length] == '\r';
    lines->start += length + ended;
    lines->number++;
    line[length] = '\0';
    if (binary || !sudoku_fold_line(line))
        return sudoku_fail(error, lines->number, "this is binary data, not text");
    if (lines->copying)
        copy_line(lines, line);
    *text = line;
    return SUDOKU_OK;
}

void sudoku_lines_free(struct lines *lines)
{
    if (lines->decoder)
        iconv_close(lines->decoder);
    free(lines->buffer);
    free(lines->copy);
}
