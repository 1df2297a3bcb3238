#include "libsudoku/read/lines.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* Typographic characters are folded to ASCII, so that the later stages need to know only one
 * space, one dash and one bar. They are matched as the bytes that they have in UTF-8. All other
 * bytes are left as they are, so a title or a comment may be in any encoding. */

enum { NOT_ASCII = 0x7f }; /* This stands for a character that is no cell and no separator. */

enum { ESCAPE = 0x1b, DOS_END_OF_FILE = 0x1a };

/* Moves past the typographic character at `*text`, and gives the ASCII one that does its job in a
 * grid. If there is none, it moves past one byte, and gives that. */
static char take_folded(const char **text)
{
    /* The first range that holds the character wins. The ends of a range differ only in their
     * last byte. The full-width forms of ASCII each have a character of their own. */
    static const struct {
        char first[4], last[4], ascii;
        bool full_width;
    } ranges[] = {
        /* clang-format off */
        /* spaces, and the byte-order mark */
        {u8"\u00a0", u8"\u00a0", ' '}, {u8"\u2000", u8"\u200f", ' '}, {u8"\u202f", u8"\u202f", ' '},
        {u8"\u2060", u8"\u2060", ' '}, {u8"\u3000", u8"\u3000", ' '}, {u8"\ufeff", u8"\ufeff", ' '},
        /* dashes and quotes */
        {u8"\u2010", u8"\u2015", '-'}, {u8"\u2212", u8"\u2212", '-'}, {u8"\u2018", u8"\u201f", '\''},
        /* dots and a square */
        {u8"\u00b7", u8"\u00b7", '.'}, {u8"\u2022", u8"\u2022", '.'}, {u8"\u25a1", u8"\u25a1", '.'},
        /* upright lines */
        {u8"\u2502", u8"\u2503", '|'}, {u8"\u2506", u8"\u2507", '|'}, {u8"\u250a", u8"\u250b", '|'},
        {u8"\u254e", u8"\u254f", '|'}, {u8"\u2551", u8"\u2551", '|'}, {u8"\u00a6", u8"\u00a6", '|'},
        /* the other parts of frames, and the sign for times */
        {u8"\u2500", u8"\u253f", '='}, {u8"\u2540", u8"\u257f", '='}, {u8"\u00d7", u8"\u00d7", 'x'},
        {u8"\uff01", u8"\uff3f", '!', true}, {u8"\uff40", u8"\uff5e", '`', true},
        /* clang-format on */
    };
    const char *at = *text;
    for (size_t i = 0; (*at & 0x80) && i < sizeof ranges / sizeof *ranges; i++) {
        const char *first = ranges[i].first;
        size_t length = strlen(first);
        if (strncmp(at, first, length) >= 0 && strncmp(at, ranges[i].last, length) <= 0) {
            *text += length;
            return (char)(ranges[i].ascii +
                          (ranges[i].full_width ? at[length - 1] - first[length - 1] : 0));
        }
    }
    return *(*text)++;
}

bool sudoku_fold_line(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        unsigned char byte = (unsigned char)*from;
        if (byte >= ' ' || byte == '\t') {
            *to++ = take_folded(&from);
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

/* Opens a decoder if the first two bytes are the byte-order mark of UTF-16. The text is decoded as
 * UCS-2, because glibc has that without loadable modules, and no cell needs more. */
static void open_decoder(struct lines *lines)
{
    bool little = !memcmp(lines->buffer, "\xff\xfe", 2),
         big = !memcmp(lines->buffer, "\xfe\xff", 2);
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
        return sudoku_fail(error, lines->number,
                           "this is binary data; if it is text, save it as UTF-8");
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
