#include "support/table.h"

#include <stdlib.h>
#include <string.h>

#include "support/program.h"
#include "support/text.h"

/* On a terminal, each cell follows a gap, and a cell beneath its row is indented. */
enum { CELL_GAP = 2, OVERFLOW_INDENT = 6 };

const char *const table_style_names[] = {"text", "markdown", NULL};

static struct table_row *add_row(struct table *table)
{
    table->rows = g_renew(struct table_row, table->rows, (size_t)table->count + 1);
    table->rows[table->count] = (struct table_row){0};
    return &table->rows[table->count++];
}

void table_section(struct table *table, const char *title)
{
    add_row(table)->title = g_strdup(title);
}

void table_row(struct table *table, const char *const *cells)
{
    struct table_row *row = add_row(table);
    for (int column = 0; table->headers[column]; column++)
        row->cells[column] = g_strdup(cells[column]);
}

void put_styled(FILE *out, const char *text, enum table_style style)
{
    for (const char *start = text; *text; text++) {
        if (style == TABLE_HTML && is_micro_sign(start, text)) {
            fputs("µ", out);
        } else if (style == TABLE_HTML && strncmp(text, "+/-", 3) == 0) {
            fputs("±", out);
            text += 2;
        } else if (style == TABLE_HTML && strchr("<>&\"", *text)) {
            fprintf(out, "&#%d;", *text);
        } else if (style == TABLE_MARKDOWN && strchr("\\|*_`<[", *text)) {
            fprintf(out, "\\%c", *text);
        } else {
            putc(*text, out);
        }
    }
}

void put_paragraph(FILE *out, const char *text, enum table_style style)
{
    fputs(style == TABLE_HTML ? "<p class=\"aside\">" : "\n", out);
    if (style == TABLE_TEXT) {
        put_wrapped(out, text, 0, 0);
        return;
    }
    put_styled(out, text, style);
    fputs(style == TABLE_HTML ? "</p>\n" : "\n", out);
}

/* Writes HTML in which each option, such as --gap, is marked as code. A browser would otherwise
 * break a line between its hyphens. */
static void put_with_options_as_code(FILE *out, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    char *rest = copy;
    for (char *option; (option = strstr(rest, " --"));) {
        *option++ = '\0';
        put_styled(out, rest, TABLE_HTML);
        rest = option + strspn(option, "-=abcdefghijklmnopqrstuvwxyz");
        fprintf(out, " <code>%.*s</code>", (int)(rest - option), option);
    }
    put_styled(out, rest, TABLE_HTML);
}

void put_list_item(FILE *out, const char *text, enum table_style style)
{
    if (style == TABLE_TEXT) {
        int indent = fprintf(out, "  - ");
        put_wrapped(out, text, indent, indent);
        return;
    }
    fputs(style == TABLE_HTML ? "<li>" : "- ", out);
    if (style == TABLE_HTML)
        put_with_options_as_code(out, text);
    else
        put_styled(out, text, style);
    putc('\n', out);
}

/* How the columns of a table are printed, which is the same in all its sections. */
struct layout {
    enum table_style style;
    int columns; /* up to and including the last one that is used */
    int widths[TABLE_MOST_COLUMNS];
    bool right[TABLE_MOST_COLUMNS]; /* whether the column is aligned to the right */
    bool used[TABLE_MOST_COLUMNS];  /* whether any of its cells has text */
    const char *headers[TABLE_MOST_COLUMNS];
    int overflowing; /* the column whose long cells go beneath their rows, or 0 if none does */
};

/* Prints one row. `tag` is the HTML element for its cells: "th" or "td". */
static void print_cells(FILE *out, const struct layout *layout, const char *const *cells,
                        const char *tag)
{
    int columns = layout->columns;
    /* A line on a terminal should not end in spaces. */
    while (layout->style == TABLE_TEXT && columns > 1 && !*cells[columns - 1])
        columns--;
    fputs(layout->style == TABLE_HTML ? "<tr>" : "", out);
    for (int column = 0; column < columns; column++) {
        bool right = layout->right[column];
        if (!layout->used[column])
            continue;
        if (layout->style == TABLE_TEXT) {
            int width = right ? layout->widths[column] : -layout->widths[column];
            fprintf(out, "  %*s", column + 1 < columns || right ? width : 0, cells[column]);
        } else if (layout->style == TABLE_MARKDOWN) {
            fputs(column ? " " : "| ", out);
            put_styled(out, cells[column], TABLE_MARKDOWN);
            fputs(" |", out);
        } else {
            fprintf(out, "<%s%s>", tag, right ? " class=\"n\"" : "");
            put_styled(out, cells[column], TABLE_HTML);
            fprintf(out, "</%s>", tag);
        }
    }
    fputs(layout->style == TABLE_HTML ? "</tr>\n" : "\n", out);
}

/* Prints a row that is not a header. On a terminal, it gives lines of their own to the cells that
 * are wider than their columns. */
static void print_row(FILE *out, const struct layout *layout, const struct table_row *row)
{
    const char *cells[TABLE_MOST_COLUMNS], *beneath = NULL;
    memcpy(cells, row->cells, sizeof cells);
    int last = layout->overflowing;
    if (last && (int)strlen(cells[0]) > layout->widths[0]) {
        put_wrapped(out, cells[0], fprintf(out, "%*s", CELL_GAP, ""), OVERFLOW_INDENT);
        cells[0] = "";
    }
    if (last && (int)strlen(cells[last]) > layout->widths[last]) {
        beneath = cells[last];
        cells[last] = "";
    }
    print_cells(out, layout, cells, "td");
    if (beneath)
        put_wrapped(out, beneath, fprintf(out, "%*s", OVERFLOW_INDENT, ""), OVERFLOW_INDENT);
}

/* Prints the section that starts at `row`, and returns the index of the row that follows it. */
static int print_section(FILE *out, const struct table *table, const struct layout *layout, int row)
{
    static const char *const around_title[][2] = {[TABLE_TEXT] = {"", "\n"},
                                                  [TABLE_MARKDOWN] = {"**", "**\n\n"},
                                                  [TABLE_HTML] = {"<h3>", "</h3>\n"}};
    enum table_style style = layout->style;
    fputs(row > 0 ? "\n" : "", out);
    if (table->rows[row].title && layout->overflowing) {
        put_wrapped(out, table->rows[row++].title, 0, 0);
    } else if (table->rows[row].title) {
        fputs(around_title[style][0], out);
        put_styled(out, table->rows[row++].title, style);
        fputs(around_title[style][1], out);
    }
    fputs(style == TABLE_HTML ? "<div class=\"wide\"><table>\n" : "", out);
    print_cells(out, layout, layout->headers, "th");
    for (int column = 0; style == TABLE_MARKDOWN && column < layout->columns; column++)
        if (layout->used[column])
            fprintf(out, "|---%s%s", layout->right[column] ? ":" : "",
                    column + 1 < layout->columns ? "" : "|\n");
    for (; row < table->count && !table->rows[row].title; row++)
        print_row(out, layout, &table->rows[row]);
    fputs(style == TABLE_HTML ? "</table></div>\n" : "", out);
    return row;
}

/* Returns the length of the column's longest cell that is no longer than `most`, or 0. */
static int longest_cell_within(const struct table *table, int column, int most)
{
    int longest = 0;
    for (const struct table_row *row = table->rows; row < table->rows + table->count; row++) {
        int length = row->cells[column] ? (int)strlen(row->cells[column]) : 0;
        if (length <= most && length > longest)
            longest = length;
    }
    return longest;
}

/* Narrows the first column, and the column `last`, to the room that the others leave on a terminal.
 */
static void fit_terminal(const struct table *table, struct layout *layout, int last)
{
    int room = TERMINAL_WIDTH - CELL_GAP;
    for (int column = 1; column < last; column++)
        room -= layout->used[column] ? CELL_GAP + layout->widths[column] : 0;
    int first = longest_cell_within(table, 0, room), header = (int)strlen(layout->headers[0]);
    layout->widths[0] = first > header ? first : header;
    room -= layout->widths[0] + CELL_GAP;
    layout->widths[last] =
        room < (int)strlen(layout->headers[last]) ? 0 : longest_cell_within(table, last, room);
    if (!layout->widths[last])
        layout->headers[last] = "";
    layout->overflowing = last;
}

void table_print(FILE *out, struct table *table, enum table_style style)
{
    struct layout layout = {.style = style};
    int last = 0;
    for (int column = 0; table->headers[column]; column++) {
        last = column;
        layout.right[column] = table->headers[column][0] == '>';
        layout.headers[column] = table->headers[column] + layout.right[column];
        layout.widths[column] = (int)strlen(layout.headers[column]);
        for (int row = 0; row < table->count; row++) {
            const char *cell = table->rows[row].cells[column];
            if (cell && *cell) {
                layout.used[column] = true;
                layout.columns = column + 1;
            }
            if (cell && (int)strlen(cell) > layout.widths[column])
                layout.widths[column] = (int)strlen(cell);
        }
    }
    if (table->fits_terminal && style == TABLE_TEXT && last > 0)
        fit_terminal(table, &layout, last);
    for (int row = 0; row < table->count;)
        row = print_section(out, table, &layout, row);

    for (int row = 0; row < table->count; row++) {
        free(table->rows[row].title);
        for (int column = 0; table->headers[column]; column++)
            free(table->rows[row].cells[column]);
    }
    free(table->rows);
    *table = (struct table){.headers = table->headers, .fits_terminal = table->fits_terminal};
}
