/* JSON objects and XML elements are reduced to the lines of text that hold their cells. The later
 * stages read those lines as they read any others. */
#ifndef SUDOKU_READ_NESTED_H
#define SUDOKU_READ_NESTED_H

#include "libsudoku/read/lines.h"
#include "libsudoku/read/split.h"

/* A fragment is a cell or a longer text from a document. The first fragment of a line describes
 * that line. */
struct fragment {
    char *text;       /* The fragment owns it. It is NULL if dropped, or for a line break. */
    long line;        /* It stands on this line of the file. */
    int cells;        /* It seems to hold this many cells, which is 0 for prose. */
    int box_width;    /* A "box" member beside the grid gave this width, or it is 0. */
    bool starts_line; /* A line break comes before it. */
    bool starts_grid; /* Its line cannot continue the rows above. */
    bool whole;       /* Its line is known to be a whole grid. */

    /* These two are looked at only if the fragment is still there at the end of the document. */
    int position;      /* It grows with the row and the column that attributes give, or is 0. */
    const char *fault; /* This says why its cells would be misread, or is NULL. */
};

/* This is what is left of the last document. Start from {0}, and end with sudoku_nested_free. */
struct nested {
    struct fragment *fragments;
    int count, capacity, taken;
    bool xml;
    char *text; /* This is the line that was last taken. */
};

/* Tells whether `text` begins with "key": */
bool sudoku_starts_json_member(const char *text);

/* Tells whether a line holds tags of XML or HTML. */
bool sudoku_starts_xml(const char *line, const struct sudoku_read_options *options);

/* Reads from `*cursor` to the end of the JSON object that it is in or, if `nested->xml` is set, to
 * the end of the first line that leaves no element open. It takes more of `lines` as needed, and
 * leaves in `*cursor` the rest of the last one, or NULL. */
enum sudoku_status sudoku_nested_read(struct nested *nested, struct lines *lines, char **cursor,
                                      struct splitter *splitter);

/* Puts the next line in `nested->text`, which is NULL if memory runs out, and gives its first
 * fragment. It gives NULL when no line is left. */
struct fragment *sudoku_nested_next(struct nested *nested);

void sudoku_nested_free(struct nested *nested);

#endif
