/* CSV: written with the quoting of RFC 4180, and read as spreadsheets and people save it. */
#ifndef HARNESS_CSV_H
#define HARNESS_CSV_H

#include <stdbool.h>
#include <stdio.h>

/* Each writes a comma, and then the field: quoted, escaped and kept from being a formula if need
 * be, and empty for a number that is not finite. */
void csv_put_text(FILE *out, const char *text);
void csv_put_number(FILE *out, double value);

enum { CSV_MOST_FIELDS = 128 };

/* Start from {stream}. */
struct csv_reader {
    FILE *stream;
    long line, next_line; /* where the last record began, from 1 */
    char separator;       /* the first comma, semicolon or tab decides */
    bool ended_line;      /* the last record had its line end */
    const char *error;
    int count;
    char *fields[CSV_MOST_FIELDS];
    char text[16384];
};

/* Reads the next record that is not blank, without the spaces around its fields. False at the end,
 * or with `error` set. */
bool csv_read(struct csv_reader *reader);

/* The text that csv_put_text was given for a field. */
const char *csv_text(const char *field);

/* Reads a number, with a decimal point or comma. An empty field is NAN. */
bool csv_number(const char *field, double *value);

#endif
