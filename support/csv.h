/* Writes CSV with the quoting of RFC 4180, and reads it in the dialects that spreadsheets and
 * people save. */
#ifndef SUPPORT_CSV_H
#define SUPPORT_CSV_H

#include <stdbool.h>
#include <stdio.h>

/* Writes a comma and then the text. The text is escaped, quoted if necessary, and protected from
 * being read as a formula by a spreadsheet. */
void csv_put_text(FILE *out, const char *text);

/* Writes a comma and then the number. The field is empty if the number is not finite. */
void csv_put_number(FILE *out, double value);

enum { CSV_MOST_FIELDS = 128 };

/* To start reading, set `stream` and leave the rest zero. */
struct csv_reader {
    FILE *stream;
    long line;       /* the line on which the last row began, counted from 1 */
    long lines_read; /* the number of line ends that have been read */
    char separator;  /* while this is 0, the next comma, semicolon or tab sets it */
    bool ended_line; /* whether the last row was followed by a line end */
    const char *error;
    int count;                     /* the number of fields in the last row */
    char *fields[CSV_MOST_FIELDS]; /* these point into `text` */
    char text[16384];
};

/* Reads the next row that is not blank, and drops the spaces around its fields. Returns false at
 * the end of the file, and also on an error, which it then describes in `error`. */
bool csv_read(struct csv_reader *reader);

/* Returns the field without the apostrophe that csv_put_text may have put before it. */
const char *csv_text(const char *field);

/* Reads a number that has a decimal point or a decimal comma. An empty field gives NAN. Returns
 * false for anything else, and for a number that is negative or infinite. */
bool csv_number(const char *field, double *value);

#endif
