#include "support/csv.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

/* Returns whether a spreadsheet would run the text as a formula. Such text is written with an
 * apostrophe in front. Apostrophes that the text already starts with are skipped here, so that it
 * gets one more and a reader can always remove exactly one. */
static bool looks_like_a_formula(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@", *text);
}

const char *csv_text(const char *field)
{
    return field + (*field == '\'' && looks_like_a_formula(field));
}

void csv_put_text(FILE *out, const char *text)
{
    char safe[4096];
    escape_text(safe, sizeof safe, text);
    bool quoted = strpbrk(safe, "\",;") || *safe == ' ' || (*safe && strchr(safe, '\0')[-1] == ' ');
    fputs(quoted ? ",\"" : ",", out);
    if (looks_like_a_formula(safe))
        putc('\'', out);
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            putc('"', out);
        putc(*at, out);
    }
    if (quoted)
        putc('"', out);
}

void csv_put_number(FILE *out, double value)
{
    putc(',', out);
    if (isfinite(value))
        fprintf(out, fabs(value) < 1e6 ? "%.7g" : "%.0f", value);
}

/* Returns the next character. It turns CR and CRLF into LF. */
static int next_char(struct csv_reader *reader)
{
    int c = getc_unlocked(reader->stream);
    if (c == '\r') {
        int after = getc_unlocked(reader->stream);
        if (after != '\n')
            ungetc(after, reader->stream);
        c = '\n';
    }
    reader->lines_read += c == '\n';
    return c;
}

static bool refuse(struct csv_reader *reader, const char *error)
{
    reader->error = error;
    return false;
}

/* Reads one row, which may be blank, and which may span lines inside quotes. */
static bool read_row(struct csv_reader *reader)
{
    static const char bom[] = "\xef\xbb\xbf";
    /* `used` counts the bytes in `text`. `kept` is the same without any spaces at the end, and is
     * where the current field is cut when it ends. */
    size_t used = 0, kept = 0;
    bool quoted = false;
    reader->line = reader->lines_read + 1;
    reader->fields[0] = reader->text;
    reader->count = 1;
    int c, last = 0;
    for (; (c = next_char(reader)) != EOF && (quoted || c != '\n'); last = c) {
        if (c == '\0' || used + 1 == sizeof reader->text || reader->count == CSV_MOST_FIELDS)
            return refuse(reader, "this is not a result file: the line is binary, or too long");
        if (!reader->separator && !quoted && strchr(",;\t", c))
            reader->separator = (char)c;
        if (c == '"') {
            if (!quoted && last == '"')
                reader->text[used++] = '"';
            quoted = !quoted;
        } else if (c == reader->separator && !quoted) {
            reader->text[kept] = '\0';
            used = kept + 1;
            reader->fields[reader->count++] = reader->text + used;
        } else if (quoted || !isblank(c) ||
                   reader->text + used > reader->fields[reader->count - 1]) {
            reader->text[used++] = (char)c;
        }
        if (quoted || !isblank(c) || c == reader->separator)
            kept = used;
        if (reader->line == 1 && used == strlen(bom) && memcmp(reader->text, bom, used) == 0)
            used = kept = 0;
    }
    reader->text[kept] = '\0';
    reader->ended_line = c == '\n';
    if (ferror(reader->stream))
        return refuse(reader, strerror(errno));
    if (quoted)
        return refuse(reader, "the file is cut short inside quotes");
    return reader->ended_line || used > 0;
}

bool csv_read(struct csv_reader *reader)
{
    while (read_row(reader))
        for (int i = 0; i < reader->count; i++)
            if (*reader->fields[i])
                return true;
    return false;
}

bool csv_number(const char *field, double *value)
{
    struct phrase copy = phrase("%s", field);
    char *comma = strchr(copy.text, ','), *end;
    if (comma)
        *comma = '.';
    *value = *field ? strtod(copy.text, &end) : NAN;
    return !*field || (!*end && isfinite(*value) && *value >= 0);
}
