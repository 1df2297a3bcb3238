/* Stage 2 cuts a line into pieces at its brackets, and a piece into words. */
#ifndef SUDOKU_READ_WORDS_H
#define SUDOKU_READ_WORDS_H

#include "libsudoku/read/row.h"

/* A span is part of a line, and does not end in '\0'. A word of length 0 is an empty field. */
struct span {
    const char *text;
    int length;
};

static inline bool same_text(struct span a, struct span b)
{
    return a.length == b.length && !memcmp(a.text, b.text, (size_t)a.length);
}

/* Tells whether this character is the mark for a blank that the user gave, if any. */
static inline bool is_blank_mark(int c, const char *blank)
{
    return blank && blank[0] == c && !blank[1];
}

/* This holds the words of one piece, and the row that stage 3 makes of them. Start with
 * `options` and `error` set and the rest zero, and free `word` at the end. */
struct splitter {
    struct span *word;
    int count, capacity;
    int filled;       /* This many words are not empty fields. */
    const char *line; /* The line that they are in starts here. */
    struct row row;
    const struct sudoku_read_options *options;
    struct sudoku_read_error *error;
};

/* Takes the text from `*cursor` up to the next bracket, comment or line end. Within a list, a
 * piece also ends with a string of several cells, or with a row that ends in a semicolon. It
 * gives the character that ended the piece, or '\0' at the end of the line. C comments and
 * matrix labels are overwritten with spaces. */
char sudoku_take_piece(char **cursor, bool in_list, const char *blank, struct span *piece);

/* Tells whether a # that is not the user's mark for a blank comments out the line. */
bool sudoku_is_comment(const char *line, const char *blank);

/* Cuts a piece into words. Empty fields are kept only if the same separator stands between most
 * of the words. The user's mark for a blank never separates words. */
enum sudoku_status sudoku_cut_words(struct splitter *s, struct span piece);

/* Finds field `index` of a line, counted from 0, without its quotes. It gives false if the
 * line has too few fields. */
bool sudoku_find_field(const char *line, long index, struct span *field);

/* A role is what a heading or a key says that it holds. The reader prefers a later role to an
 * earlier one. */
enum role { ROLE_SOLUTION, ROLE_OTHER, ROLE_PUZZLE, ROLES };

enum role sudoku_role_of(struct span heading);

#endif
