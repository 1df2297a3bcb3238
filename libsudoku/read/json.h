/* Stage 3 for a JSON object, which may span lines: one of its members becomes a whole grid. */
#ifndef SUDOKU_READ_JSON_H
#define SUDOKU_READ_JSON_H

#include "libsudoku/read/lines.h"
#include "libsudoku/read/row.h"

/* Whether `text` begins with "key": */
bool sudoku_starts_member(const char *text);

/* Reads from `*cursor`, inside an object, to its closing brace, taking more lines as needed. Fills
 * a row that holds only its line number; after a failure it has no cells. */
enum sudoku_status sudoku_read_object(struct lines *lines, char **cursor,
                                      const struct sudoku_read_options *options, struct row *row,
                                      struct sudoku_read_error *error);

#endif
