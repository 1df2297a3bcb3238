/* Stage 2: a line is cut into pieces at its brackets, and a piece into words. */
#ifndef SUDOKU_READ_WORDS_H
#define SUDOKU_READ_WORDS_H

#include "libsudoku/read/row.h"

/* Not a string. A word of length 0 is an empty field. */
struct span {
    const char *text;
    int length;
};

static inline bool same_text(struct span a, struct span b)
{
    return a.length == b.length && !memcmp(a.text, b.text, (size_t)a.length);
}

/* The words of one piece, and the row that stage 3 makes of them. Start with `options` and `error`
 * set and the rest zero, and free `word` at the end. */
struct splitter {
    struct span *word;
    int count, capacity;
    int filled;       /* how many words are not empty fields */
    const char *line; /* the start of the line that they are in */
    struct row row;
    const struct sudoku_read_options *options;
    struct sudoku_read_error *error;
};

/* Takes the text from `*cursor` up to the next bracket, comment or line end, or, `in_list`, past
 * the next string of several cells or row that ends in a semicolon. Gives what ended it, else '\0'
 * at the end of the line. Comments, tags and matrix labels are overwritten with spaces. */
char sudoku_take_piece(char **cursor, bool in_list, const char *blank, struct span *piece);

/* Whether a # that is not the user's mark for a blank comments out the line. */
bool sudoku_is_comment(const char *line, const char *blank);

/* Empty fields are kept only where one separator stands between all the words. `blank` is the
 * user's mark or NULL, and never separates. */
enum sudoku_status sudoku_cut_words(struct splitter *s, struct span piece);

/* Finds field `index`, from 0, of a record, without its quotes. False if it has fewer. */
bool sudoku_find_field(const char *line, long index, struct span *field);

/* What a heading or a key says that it stands for. A later role is preferred to an earlier one. */
enum role { ROLE_SOLUTION, ROLE_OTHER, ROLE_PUZZLE, ROLES };

enum role sudoku_role_of(struct span heading);

#endif
