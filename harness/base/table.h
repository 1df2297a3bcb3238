/* A table that prints for a terminal, as Markdown or as HTML. */
#ifndef HARNESS_TABLE_H
#define HARNESS_TABLE_H

#include <stdio.h>

enum table_style { TABLE_TEXT, TABLE_MARKDOWN, TABLE_HTML };

/* The names of the styles that a user may ask for, ended by NULL. */
extern const char *const table_style_names[];

enum { TABLE_MOST_COLUMNS = 12 };

/* Start from {headers}, which NULL ends. A header that starts with '>' aligns its column right. */
struct table {
    const char *const *headers;
    struct table_row {
        char *title; /* of a section that starts here; such a row has no cells */
        char *cells[TABLE_MOST_COLUMNS];
    } * rows;
    int count;
};

/* Both copy their text. There is a cell for each header. */
void table_section(struct table *table, const char *title);
void table_row(struct table *table, const char *const *cells);

/* Prints the columns that are not empty, and frees its rows. */
void table_print(FILE *out, struct table *table, enum table_style style);

/* Writes text so that it stays text in that style. HTML gets the signs that a terminal spells out.
 */
void put_styled(FILE *out, const char *text, enum table_style style);

/* The same, as one line of a list. */
void put_list_item(FILE *out, const char *text, enum table_style style);

#endif
