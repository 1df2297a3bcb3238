#include "libsudoku/read/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/fold.h"

enum {
    CHUNK = 128 << 10, /* few system calls, yet still in the cache when it is parsed */
    LINE_LIMIT = 1 << 20,
    JSON_LINE_LIMIT = 64 << 20, /* a check report can list every cell of 225x225 three times */
};

/* A mark settles it, and so does the zero half of an ASCII character. */
static enum encoding detect_encoding(const unsigned char *bytes)
{
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
        return ENCODING_UTF16_LE;
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]))
        return ENCODING_UTF16_BE;
    return ENCODING_BYTES;
}

/* Moves `end` over the bytes that can be decoded. UTF-16 is folded at once, so it shrinks in
 * place. */
static void decode(struct lines *lines)
{
    unsigned char *bytes = (unsigned char *)lines->buffer;
    if (lines->encoding == ENCODING_UNKNOWN && lines->filled >= 2)
        lines->encoding = detect_encoding(bytes);
    if (lines->encoding == ENCODING_BYTES) {
        lines->end = lines->filled;
        return;
    }
    size_t from = lines->end, high = lines->encoding == ENCODING_UTF16_LE;
    for (; from + 1 < lines->filled; from += 2) {
        char folded = sudoku_fold((unsigned)bytes[from + high] << 8 | bytes[from + 1 - high]);
        lines->buffer[lines->end++] = folded;
    }
    size_t odd = lines->filled - from;
    memmove(bytes + lines->end, bytes + from, odd);
    lines->filled = lines->end + odd;
}

static bool make_room(struct lines *lines)
{
    if (lines->start) {
        memmove(lines->buffer, lines->buffer + lines->start, lines->filled - lines->start);
        lines->end -= lines->start;
        lines->filled -= lines->start;
        lines->start = 0;
    }
    if (lines->capacity > lines->filled + CHUNK)
        return true;
    size_t capacity = 2 * (lines->filled + CHUNK);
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
    ssize_t got = read(lines->fd, lines->buffer + lines->filled, CHUNK);
    if (got > 0) {
        lines->filled += (size_t)got;
        decode(lines);
    } else if (got == 0) {
        lines->stop = SUDOKU_END;
        lines->end = lines->filled;
    } else if (errno != EINTR) {
        lines->stop = SUDOKU_BAD_INPUT;
        lines->read_errno = errno;
    }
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
            lines->buffer[lines->filled] = '\0'; /* make_room leaves a byte for it */
            length += strcspn(lines->buffer + lines->start + length, "\n\r");
            if (lines->start + length < lines->end)
                return length;
            length = lines->end - lines->start;
        }
        if (lines->stop || too_long(lines, length))
            return length;
    }
}

enum sudoku_status sudoku_lines_next(struct lines *lines, char **text,
                                     struct sudoku_read_error *error)
{
    size_t length = sudoku_lines_buffer(lines);
    if (too_long(lines, length))
        return sudoku_fault(error, lines->number + 1, "the line is longer than %d MB",
                            (length > JSON_LINE_LIMIT ? JSON_LINE_LIMIT : LINE_LIMIT) >> 20);
    bool ended = lines->start + length < lines->end;
    if (!ended && lines->stop == SUDOKU_BAD_INPUT)
        return sudoku_system_fault(error, lines->read_errno);
    if (!ended && (!length || lines->stop != SUDOKU_END))
        return lines->stop;

    char *line = lines->buffer + lines->start;
    bool binary = ended && line[length] == '\0';
    lines->after_cr = ended && line[length] == '\r';
    lines->start += length + ended;
    lines->number++;
    line[length] = '\0';
    if (binary || !sudoku_fold_line(line))
        return sudoku_fault(error, lines->number, "this is binary data, not text");
    *text = line;
    return SUDOKU_OK;
}

void sudoku_lines_free(struct lines *lines)
{
    free(lines->buffer);
}
