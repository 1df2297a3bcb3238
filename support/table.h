/* Prints tables and lists for a terminal, as Markdown or as HTML. Text is marked up here so that it
 * stays text in each style, but the caller must already have escaped control codes (see text.h). */
#ifndef SUPPORT_TABLE_H
#define SUPPORT_TABLE_H

#include <stdbool.h>
#include <stdio.h>

enum table_style { TABLE_TEXT, TABLE_MARKDOWN, TABLE_HTML };

/* The names of the styles that a user may ask for, ended by NULL. */
extern const char *const table_style_names[];

enum { TABLE_MOST_COLUMNS = 12 };

/* To start a table, set `headers` and leave the rest zero. */
struct table {
    /* The list ends with NULL. A header that starts with '>' aligns its column to the right. */
    const char *const *headers;
    /* Set this to keep the table within a terminal's width. A first cell that is too long then gets
     * a line of its own above its row, and a last cell that is too long goes beneath its row. */
    bool fits_terminal;
    struct table_row {
        char *title; /* A row with a title starts a section, and has no cells. */
        char *cells[TABLE_MOST_COLUMNS];
    } * rows;
    int count;
};

/* Starts a section, which is printed with a copy of `title` and with the headers again. */
void table_section(struct table *table, const char *title);

/* Adds a row. `cells` must have a string for each header, and the table copies them. */
void table_row(struct table *table, const char *const *cells);

/* Prints the table, leaving out each column whose cells are all empty. It then frees the rows, so
 * the table is empty again. */
void table_print(FILE *out, struct table *table, enum table_style style);

/* Writes `text` so that none of it is taken for markup in `style`. In HTML, the "us" of a time and
 * "+/-" become the micro and plus-minus signs. */
void put_styled(FILE *out, const char *text, enum table_style style);

/* Writes `text` in the same way, as a paragraph that comments on a table. For a terminal, it wraps
 * long lines. */
void put_paragraph(FILE *out, const char *text, enum table_style style);

/* Writes `text` in the same way, as one item of a bulleted list. For a terminal, it wraps long
 * lines. In HTML, the caller writes the <ul> around the items. */
void put_list_item(FILE *out, const char *text, enum table_style style);

#endif
