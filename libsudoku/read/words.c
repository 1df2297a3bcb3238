#include "libsudoku/read/words.h"

static bool separates(char c, const char *blank)
{
    switch (c) {
    /* clang-format off */
    case ' ': case '\t': case ',': case ';': case '|': case '!': case ':': case '=':
    case '"': case '\'': case '`': case '(': case ')': case '[': case ']': case '{': case '}':
        /* clang-format on */
        return !is_blank_mark(c, blank);
    default:
        return false;
    }
}

/* Tells whether a text is what a spreadsheet saves for a failed formula, such as #N/A or
 * #DIV/0!. */
static bool is_formula_error(const char *at)
{
    size_t length = 1 + strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return !strncmp(at, "#N/A", 4) || (length > 3 && (at[length] == '!' || at[length] == '?'));
}

/* Tells whether a comment starts at `at`. None does at "#12", which numbers a puzzle, at "#,",
 * which heads a column, or at "://", which is part of an address. */
static bool starts_comment(const char *at, char before, const char *blank)
{
    if (*at == '/')
        return at[1] == '/' && before != ':' && !is_blank_mark('/', blank);
    if (*at != '#' || is_blank_mark('#', blank) || at[1] == ',' || is_formula_error(at))
        return false;
    size_t digits = strspn(at + 1, "0123456789");
    return !digits || digits > 7 || !separates(at[1 + digits], blank);
}

bool sudoku_is_comment(const char *line, const char *blank)
{
    return line[0] == '#' && !is_blank_mark('#', blank);
}

/* Gives the length of a subscript such as the [9] of board[9][9], or 0. */
static size_t subscript_length(const char *at, char before)
{
    if (*at != '[' || !(letter_rank(before) >= 0 || is_digit(before) || before == ']'))
        return 0;
    size_t length = 1 + strspn(at + 1, "0123456789");
    return at[length] == ']' ? length + 1 : 0;
}

/* Overwrites a C comment that opens at `at`. If it is not closed, it runs to the end of the
 * line. */
static void erase_comment(char *at, char before)
{
    if (at[0] != '/' || at[1] != '*' || !separates(before, NULL))
        return;
    const char *end = strstr(at + 2, "*/");
    memset(at, ' ', end ? (size_t)(end + 2 - at) : strlen(at));
}

/* Overwrites a label that R prints around a matrix: [,1] above a column, or [1,] before a row. */
static void erase_matrix_label(char *at)
{
    if (*at != '[')
        return;
    size_t digits = strspn(at + 1 + (at[1] == ','), "0123456789");
    if (digits && (at[1] == ',' || at[1 + digits] == ',') && at[2 + digits] == ']')
        memset(at, ' ', digits + 3);
}

/* Skips the three dots with which MATLAB continues a line after a row, if they are there. */
static char *after_matrix_row(char *at)
{
    char *dots = at + strspn(at, " ");
    return !strncmp(dots, "...", 3) && !dots[3 + strspn(dots + 3, " ")] ? dots + 3 : at;
}

char sudoku_take_piece(char **cursor, bool in_list, const char *blank, struct span *piece)
{
    char *at = *cursor, before = ' ';
    /* The line holds a whole grid, so any brackets after it are notes, except the brace that
     * closes a dictionary. */
    bool after_grid = false;
    piece->text = at;
    for (int run = 0, words = 0, semicolons = 0; *at; before = *at++) {
        /* A comment cannot start after the first few characters of a word. That is more likely a
         * damaged packed line, and the little that was left of it would pass for prose. */
        if ((!run || run >= SUDOKU_MIN_SIZE || at[1] == ' ') && starts_comment(at, before, blank))
            break;
        erase_comment(at, before);
        erase_matrix_label(at);
        size_t subscript = subscript_length(at, before);
        if (subscript) {
            at += subscript - 1;
            continue;
        }
        bool ends_string = in_list && (*at == '"' || *at == '\'') && run >= SUDOKU_MIN_SIZE;
        bool bracket = *at == '[' || *at == ']' || *at == '{' || *at == '}';
        bool ends_row = *at == ';' && in_list && !semicolons++ && words >= SUDOKU_MIN_SIZE;
        if (ends_string || ends_row || (bracket && (!after_grid || *at == '}'))) {
            piece->length = (int)(at - piece->text);
            *cursor = ends_row ? after_matrix_row(at + 1) : at + 1;
            return *at;
        }
        run = separates(*at, blank) ? 0 : run + 1;
        words += run == 1;
        after_grid |= !in_list && run > LONGEST_ALPHABET;
    }
    piece->length = (int)(at - piece->text);
    *cursor = NULL;
    return '\0';
}

/* Gives the most frequent of `candidates` outside quotes, or '\0' if there is none. The earlier
 * one wins a tie. */
static char main_separator(struct span text, const char *candidates)
{
    char best = '\0';
    for (int most = 0; *candidates; candidates++) {
        if (!memchr(text.text, *candidates, (size_t)text.length))
            continue;
        int count = 0;
        bool quoted = false;
        for (int i = 0; i < text.length; i++) {
            quoted ^= text.text[i] == '"';
            count += !quoted && text.text[i] == *candidates;
        }
        if (count > most) {
            most = count;
            best = *candidates;
        }
    }
    return best;
}

/* Drops the empty fields that a frame leaves: those outside the bars at both ends, and those
 * within a double bar. In a row with no spaces, such as |9|8|||||6|, they are kept as blanks if
 * that makes a square size. */
static void drop_frame(struct span piece, struct splitter *s)
{
    bool spaced = memchr(piece.text, ' ', (size_t)piece.length);
    const struct span *last = &s->word[s->count - 1];
    bool all_count = !spaced && square_side(s->count - 2) > 1;
    /* LaTeX's sudoku package ends each row with a full stop. */
    bool stop = last->length == 1 && square_side(s->count - 2) > 1 &&
                memchr(piece.text, '.', (size_t)piece.length) == last->text;
    if (s->word[0].length || (last->length && !stop) || (!spaced && square_side(s->count)))
        return;
    int kept = 0;
    for (int i = 1; i + 1 < s->count; i++)
        if (all_count || stop || s->word[i].length || s->word[i].text[-1] != '|')
            s->word[kept++] = s->word[i];
    s->count = kept;
}

enum sudoku_status sudoku_cut_words(struct splitter *s, struct span piece)
{
    const char *blank = s->options->blank;
    char separator = main_separator(piece, ",;\t|");
    const char *end = piece.text + piece.length;
    int in_field = 0, used_fields = 0;
    s->count = s->filled = 0;
    for (const char *at = piece.text; at <= end; at++) {
        const char *start = at;
        while (at < end && !separates(*at, blank))
            at++;
        in_field += at > start;
        used_fields += at > start && in_field == 1;
        bool ends_field = separator && (at == end || *at == separator);
        if (at > start || (ends_field && !in_field)) {
            if (!MAKE_ROOM(s->word, s->count, s->capacity))
                return SUDOKU_NO_MEMORY;
            s->word[s->count++] = (struct span){start, (int)(at - start)};
            s->filled += at > start;
        }
        if (ends_field)
            in_field = 0;
    }
    /* One field with two words is a typing error, which an empty field must not make up for. */
    bool grouped = s->filled > used_fields && s->filled * 2 >= used_fields * 3;
    for (int from = 0, to = 0; grouped && to < s->filled; from++)
        if (s->word[from].length)
            s->word[to++] = s->word[from];
    if (grouped)
        s->count = s->filled;
    else if (separator == '|')
        drop_frame(piece, s);
    return SUDOKU_OK;
}

bool sudoku_find_field(const char *line, long index, struct span *field)
{
    char separator = main_separator((struct span){line, (int)strlen(line)}, ",;\t|:");
    if (!separator)
        separator = ' ';
    for (const char *at = line;; at++) {
        at += strspn(at, " ");
        const char *start = at;
        for (bool quoted = false; *at && (quoted || *at != separator); at++)
            quoted ^= *at == '"';
        if (index-- == 0) {
            start += strspn(start, "\"");
            while (at > start && (at[-1] == ' ' || at[-1] == '"'))
                at--;
            *field = (struct span){start, (int)(at - start)};
            return true;
        }
        if (!*at)
            return false;
    }
}

enum role sudoku_role_of(struct span heading)
{
    /* The first word of this list that the heading contains decides its role. */
    static const struct {
        const char *word;
        enum role role;
    } names[] = {
        {"unsolved", ROLE_PUZZLE}, {"solution", ROLE_SOLUTION}, {"solved", ROLE_SOLUTION},
        {"answer", ROLE_SOLUTION}, {"puzzle", ROLE_PUZZLE},     {"quiz", ROLE_PUZZLE},
        {"question", ROLE_PUZZLE}, {"problem", ROLE_PUZZLE},    {"given", ROLE_PUZZLE},
        {"clue", ROLE_PUZZLE},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int length = (int)strlen(names[i].word);
        for (int at = 0; at + length <= heading.length; at++)
            if (!strncasecmp(heading.text + at, names[i].word, (size_t)length))
                return names[i].role;
    }
    return ROLE_OTHER;
}
